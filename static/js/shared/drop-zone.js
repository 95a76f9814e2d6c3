/**
 * Take files dropped anywhere on the page, showing its veil while they are held over it.
 * @param {(transfer: DataTransfer) => void} onDrop
 */
export function acceptDrops(onDrop) {
  const veil = find("#drop-veil");
  /** @param {DragEvent} event */
  const hover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (document.querySelector("dialog[open]")) event.dataTransfer.dropEffect = "none";
    else veil.hidden = false;
  };
  document.addEventListener("dragenter", hover);
  document.addEventListener("dragover", hover);
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) veil.hidden = true;
  });
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    veil.hidden = true;
    onDrop(event.dataTransfer);
  });
}

import { find } from "./dom.js";
/**
 * Take the files chosen in a picker, the same ones twice running too.
 * @param {HTMLInputElement} input
 * @param {(files: File[]) => void} onPick
 */
export function acceptPicks(input, onPick) {
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length) onPick(files);
  });
}
