/**
 * Keyboard shortcuts. A button declares its own in `aria-keyshortcuts`, and is pressed by them
 * while it is enabled and in view. Keys that have no button are bound with `bindKeys`.
 */

import { find, findOptional } from "./dom.js";

const KEY_NAMES = /** @type {Record<string, string>} */ ({ " ": "space", "+": "plus" });
const REPEATABLE = /^(arrow.*|plus|[-=,.jl6-9])$/;

/** @type {{owner: Element, actions: Record<string, () => void>}[]} */
const bindings = [];

/**
 * @param {Element} owner The keys work while it is in view and not behind a dialog.
 * @param {Record<string, () => void>} actions By lower-case key name.
 * @param {AbortSignal} [signal] Unbinds them.
 */
export function bindKeys(owner, actions, signal) {
  const binding = { owner, actions };
  bindings.push(binding);
  signal?.addEventListener("abort", () => bindings.splice(bindings.indexOf(binding), 1));
}

/**
 * Whether the focused control has a use of its own for the key.
 * @param {Element} control
 * @param {string} key
 */
function belongsTo(control, key) {
  if (control.matches("[type=range]")) return key.startsWith("arrow");
  if (control.matches("button, a, summary, [type=checkbox]"))
    return ["enter", "space"].includes(key);
  return control.matches("input, select, textarea");
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = KEY_NAMES[event.key] ?? event.key?.toLowerCase();
  // Not the event's target, which may have passed the key on by giving up the focus.
  const target = document.activeElement ?? document.body;
  // Holding a key moves or zooms. It must not give verdict after verdict on what nobody has seen.
  const isHeld = event.repeat && !REPEATABLE.test(key);
  if (isHeld && target.matches("button") && key === "enter") event.preventDefault();
  if (belongsTo(target, key)) return;

  const scope = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  const usable = (/** @type {Element} */ element) =>
    scope.contains(element) && element.checkVisibility();
  const button = [...scope.querySelectorAll("button")].find(
    (candidate) =>
      candidate.getAttribute("aria-keyshortcuts")?.toLowerCase().split(" ").includes(key) &&
      usable(candidate),
  );
  const bound = bindings.find(({ owner, actions }) => key in actions && usable(owner));
  if (!button && !bound) return;
  event.preventDefault();
  if (isHeld) return;
  if (button) button.click();
  else bound?.actions[key]();
});

// A tool that kept the focus after a click would take Space and Enter from Play and Search.
document.addEventListener("mousedown", (event) => {
  if (
    /** @type {Element} */ (event.target).closest(
      ":is(.tools, .transport, [data-keeps-keys]) button",
    )
  ) {
    event.preventDefault();
    findOptional("input:focus")?.blur();
  }
});

findOptional("#show-shortcuts")?.addEventListener("click", () =>
  find("dialog#shortcuts").showModal(),
);
