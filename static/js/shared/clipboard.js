const CONFIRMATION_MS = 2000;

/**
 * Copy text, and say so for a moment in the label of the button that did it.
 * @param {string} text
 * @param {HTMLElement} button
 */
export function copyText(text, button) {
  // navigator.clipboard exists only over HTTPS, which a closed network often lacks.
  const fill = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);

  const label = button.querySelector("span") ?? button;
  const usual = (label.dataset.usual ??= label.textContent ?? "");
  label.textContent = copied ? "Copied" : "Not copied";
  setTimeout(() => (label.textContent = usual), CONFIRMATION_MS);
}
