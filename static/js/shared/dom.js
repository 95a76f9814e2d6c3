/** Finding and filling elements. Text only ever enters the page through `textContent`. */

/** @import { Elements, Selected, Slots } from "./selectors.js" */

/**
 * The element that a template is known to hold. Name its tag to get its type: "input#days".
 * @template {string} S
 * @param {S} selector
 * @param {ParentNode} [root]
 */
export function find(selector, root = document) {
  const element = findOptional(selector, root);
  if (!element) throw new Error(`The page has no ${selector}.`);
  return element;
}

/**
 * @template {string} S
 * @param {S} selector
 * @param {ParentNode} [root]
 */
export function findOptional(selector, root = document) {
  return /** @type {?Selected<S>} */ (root.querySelector(selector));
}

/**
 * @template {string} S
 * @param {S} selector
 */
export function findAll(selector) {
  return /** @type {Selected<S>[]} */ ([...document.querySelectorAll(selector)]);
}

/** @param {string} name What the server wrote into the page, as a data attribute of #main. */
export function dataOf(name) {
  const value = find("#main").dataset[name];
  if (value === undefined) throw new Error(`The page has no data called ${name}.`);
  return value;
}

/**
 * The elements under `root` that carry `data-slot`, by that name.
 * @template {Record<string, keyof Elements>} [Tags=Record<never, never>]
 * @param {ParentNode} root
 * @param {Tags} [tags] Those of the slots whose own types are needed.
 */
export function slotsOf(root, tags) {
  const slots = [...root.querySelectorAll("[data-slot]")].map((slot) => {
    const name = slot.getAttribute("data-slot") ?? "";
    const tag = tags?.[name];
    if (tag && tag !== slot.localName) throw new Error(`The slot ${name} is no <${tag}>.`);
    return [name, slot];
  });
  return /** @type {Slots<Tags>} */ (Object.fromEntries(slots));
}

/** @param {string} selector A template with one root element. */
export function fromTemplate(selector) {
  const { content } = /** @type {HTMLTemplateElement} */ (find(selector));
  return document.importNode(find("*", content), true);
}

/**
 * Set an element's text, and hide the element when there is none.
 * @param {HTMLElement} element
 * @param {string | null | undefined} text
 * @param {string} [tone] Its colour: good, busy, warning or error.
 */
export function say(element, text, tone = "") {
  // Screen readers announce a live region each time that it is written to.
  if (element.textContent !== (text ?? "")) element.textContent = text ?? "";
  element.hidden = !text;
  element.dataset.tone = tone;
}

/**
 * Show a picture. One that is already showing is left alone, and a missing one stays hidden.
 * @param {HTMLImageElement} image
 * @param {?string} url
 */
export function showImage(image, url) {
  if (image.getAttribute("src") === url) return;
  image.hidden = !url;
  image.onerror = () => (image.hidden = true);
  if (url) image.src = url;
}

/**
 * Make a list show `items`, keeping the elements of those it already shows, so that an update
 * neither takes the keyboard focus nor loads pictures again.
 * @template {{id: number | string}} T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {string} template
 * @param {(row: HTMLElement, item: T) => void} fill
 */
export function showList(list, items, template, fill) {
  const wanted = new Set(items.map((item) => String(item.id)));
  /** @type {Map<string, HTMLElement>} */
  const kept = new Map();
  for (const child of [...list.children]) {
    const key = child.getAttribute("data-key") ?? "";
    if (wanted.has(key) && child instanceof HTMLElement) kept.set(key, child);
    else child.remove();
  }
  items.forEach((item, place) => {
    const element = kept.get(String(item.id)) ?? fromTemplate(template);
    element.dataset.key = String(item.id);
    fill(element, item);
    if (list.children[place] !== element) list.insertBefore(element, list.children[place] ?? null);
  });
  list.removeAttribute("aria-busy");
}

/**
 * Flip a toggle button.
 * @param {HTMLElement} button
 * @returns {boolean} Whether it is now pressed.
 */
export function toggle(button) {
  const pressed = button.getAttribute("aria-pressed") !== "true";
  button.setAttribute("aria-pressed", String(pressed));
  return pressed;
}

/**
 * Ask the question in a dialog whose form answers "yes".
 * @param {string} selector
 * @returns {Promise<boolean>}
 */
export function confirmWith(selector) {
  const question = /** @type {HTMLDialogElement} */ (find(selector));
  question.returnValue = "";
  question.showModal();
  return new Promise((resolve) => {
    question.onclose = () => resolve(question.returnValue === "yes");
  });
}
