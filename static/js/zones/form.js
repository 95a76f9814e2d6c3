/** The tools and the name of a zone that is being drawn. */

import { attempt } from "../shared/api.js";
import { find, say, slotsOf } from "../shared/dom.js";

const PROMPTS = {
  area: "Drag a box, or click each corner.",
  line: "Drag a line across the way, or click its two ends.",
};

export class ZoneForm {
  element = find("form#zone-form");
  #slots = slotsOf(this.element, { name: "input", save: "button", corner: "button" });
  #isSaving = false;

  /**
   * @param {import("./editor.js").OutlineEditor} editor
   * @param {{save: (name: string) => Promise<void>, cancel: () => void}} actions
   */
  constructor(editor, { save, cancel }) {
    const slots = this.#slots;
    this.editor = editor;
    editor.onChange = () => this.#update();
    for (const shape of ["area", "line"]) {
      slots[shape].addEventListener("click", (click) => {
        editor.chooseShape(shape === "line");
        if (!click.detail) editor.takeHold(); // it came from the keyboard
      });
    }
    slots.corner.addEventListener("click", () => editor.addCorner());
    slots.clear.addEventListener("click", () => editor.set([]));
    slots.cancel.addEventListener("click", cancel);
    this.element.addEventListener("submit", async (event) => {
      event.preventDefault();
      this.#isSaving = true;
      this.#update();
      await attempt(() => save(slots.name.value), slots.error);
      this.#isSaving = false;
      slots.save.disabled = !editor.isWhole;
    });
  }

  /** @param {string} name */
  open(name) {
    this.element.hidden = false;
    this.#slots.name.value = name;
    this.#update();
  }

  #update() {
    const { area, line, corner, prompt, save, error } = this.#slots;
    const { isLine, isWhole, takesCorner } = this.editor;
    area.ariaPressed = String(!isLine);
    line.ariaPressed = String(isLine);
    corner.disabled = !takesCorner;
    save.disabled = !isWhole || this.#isSaving;
    say(prompt, PROMPTS[isLine ? "line" : "area"]);
    say(error, "");
  }
}
