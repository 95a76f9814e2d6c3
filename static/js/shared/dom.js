/** Finding and filling elements. Text only ever enters the page through `textContent`. */

/**
 * The element that a template is known to hold.
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {any}
 */
export function find(selector, root = document) {
  return root.querySelector(selector);
}

/**
 * The elements under `root` that carry `data-slot`, by that name.
 * @param {ParentNode} root
 * @returns {Record<string, any>}
 */
export function slotsOf(root) {
  const slots = [...root.querySelectorAll("[data-slot]")];
  return Object.fromEntries(slots.map((slot) => [slot.getAttribute("data-slot"), slot]));
}

/**
 * @param {string} selector A template with one root element.
 * @returns {HTMLElement}
 */
export function fromTemplate(selector) {
  return document.importNode(find(selector).content.firstElementChild, true);
}

/**
 * Set an element's text, and hide the element when there is none.
 * @param {HTMLElement} element
 * @param {?string} text
 * @param {string} [tone] Its colour: good, busy, warning or error.
 */
export function say(element, text, tone = "") {
  // Screen readers announce a live region each time that it is written to.
  if (element.textContent !== (text ?? "")) element.textContent = text;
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
 * @param {(slots: Record<string, any>, item: T) => void} fill
 */
export function showList(list, items, template, fill) {
  const wanted = new Set(items.map((item) => String(item.id)));
  const kept = new Map();
  for (const child of [...list.children]) {
    const key = child.getAttribute("data-key") ?? "";
    if (wanted.has(key)) kept.set(key, child);
    else child.remove();
  }
  items.forEach((item, place) => {
    const element = kept.get(String(item.id)) ?? fromTemplate(template);
    element.dataset.key = item.id;
    fill(slotsOf(element), item);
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
  const question = find(selector);
  question.returnValue = "";
  question.showModal();
  return new Promise((resolve) => {
    question.onclose = () => resolve(question.returnValue === "yes");
  });
}
