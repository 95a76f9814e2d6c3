/** The sidebar of a subject's page: its views, and the fields that are saved as they change. */

import { attempt, send } from "../shared/api.js";
import { confirmWith, find, findAll, say, showImage, showList, slotsOf } from "../shared/dom.js";

/** @import { Subject, SubjectView } from "#api" */

const TEXTS = /** @type {const} */ (["name", "reference", "description", "kind"]);

export class Details {
  /** @type {Set<string>} Fields that were changed here, and that the server does not yet have. */
  #unsaved = new Set();

  /**
   * @param {string} id The subject's.
   * @param {() => void} refresh
   */
  constructor(id, refresh) {
    this.id = id;
    this.refresh = refresh;
    for (const field of findAll("#details [name]")) {
      const input = /** @type {HTMLInputElement} */ (field);
      input.oninput = () => this.#unsaved.add(input.name);
      input.onchange = async () => {
        const value = input.type === "checkbox" ? input.checked : input.value;
        if (await this.save({ [input.name]: value })) this.#unsaved.delete(input.name);
      };
    }
    find("#forget-overlaps").onclick = () => this.save({ overlapping_cameras: [] });
  }

  /** @param {Partial<Subject>} fields */
  save(fields) {
    return this.#change(() => send("PATCH", `subjects/${this.id}/`, fields, { keepalive: true }));
  }

  /** @param {() => Promise<unknown>} call */
  async #change(call) {
    const isSaved = await attempt(call, find("#details-error"));
    this.refresh();
    return isSaved;
  }

  /** @param {Subject} subject */
  show(subject) {
    const fieldOf = (/** @type {string} */ name) =>
      /** @type {HTMLInputElement} */ (find(`#details [name=${name}]`));
    for (const name of TEXTS) if (!this.#unsaved.has(name)) fieldOf(name).value = subject[name];
    if (!this.#unsaved.has("watched")) fieldOf("watched").checked = subject.watched;
    find("fieldset#details").disabled = false;
    const pairs = subject.overlapping_cameras.map((pair) => pair.join(" and "));
    say(find("#overlaps span"), `Cameras that overlap: ${pairs.join("; ")}.`);
    find("#overlaps").hidden = !pairs.length;
    showList(find("#views"), subject.views, "#subject-view", (item, view) =>
      this.#fillView(item, view, subject.views.length > 1),
    );
  }

  /**
   * @param {HTMLElement} item
   * @param {SubjectView} view
   * @param {boolean} isRemovable
   */
  #fillView(item, view, isRemovable) {
    const slots = slotsOf(item, { link: "a", crop: "img" });
    slots.link.href = view.page;
    showImage(slots.crop, view.crop);
    const kind = view.as === "auto" ? "Searching…" : view.as;
    say(slots.kind, view.crop ? kind : "Footage deleted");
    slots.remove.hidden = !isRemovable;
    slots.remove.onclick = async () => {
      if (!(await confirmWith("#remove-view-dialog"))) return;
      this.#change(() => send("DELETE", `subjects/${this.id}/views/${view.id}/`));
    };
  }
}
