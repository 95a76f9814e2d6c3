/** The controls that order and sift the cards. */

import { find, say } from "../shared/dom.js";
import { bindKeys } from "../shared/shortcuts.js";
import { keepArrangement, linkedArrangement } from "./address.js";
import { weakerMatches } from "./wording.js";

/** @import { ShownHit } from "./wording.js" */

export class CardTools {
  arrangement = linkedArrangement();
  #cameraMenu = find("select#camera-filter");
  /** @type {?string} */
  #listed = null;
  /** @type {(?string)[]} The camera of each option. */
  #cameras = [];

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    /** @param {Partial<import("./address.js").Arrangement>} change */
    const arrange = (change) => {
      this.change(change);
      find(".findings-body").scrollTo(0, 0);
    };
    const { arrangement: now } = this;
    find("#by-rank").addEventListener("click", () => arrange({ timed: false }));
    find("#by-time").addEventListener("click", () => arrange({ timed: true }));
    find("#only-strong").addEventListener("click", () => arrange({ strong: !now.strong }));
    find("#weaker").addEventListener("click", () => this.change({ weak: !now.weak }));
    bindKeys(find("#main"), { t: () => arrange({ timed: !now.timed }) });

    const menu = this.#cameraMenu;
    let byPointer = false;
    menu.addEventListener("pointerdown", () => (byPointer = true));
    menu.addEventListener("blur", () => (byPointer = false));
    menu.addEventListener("change", () => {
      if (byPointer) menu.blur(); // or it would take the keys that judge
      arrange({ camera: this.#cameras[menu.selectedIndex] });
    });
  }

  /** @param {Partial<import("./address.js").Arrangement>} change */
  change(change) {
    keepArrangement(Object.assign(this.arrangement, change));
    this.onChange();
  }

  /**
   * @param {ShownHit[]} hits All of them.
   * @param {ShownHit[]} wanted Those that pass the filters, with any that are folded away.
   */
  show(hits, wanted) {
    const { timed, strong, weak: unfolded } = this.arrangement;
    find("#card-tools").hidden = !hits.length;
    find("#by-rank").ariaPressed = String(!timed);
    find("#by-time").ariaPressed = String(timed);
    find("#only-strong").ariaPressed = String(strong);
    const hidden = hits.length - wanted.length;
    say(find("#hidden-count"), hidden ? `${hidden} hidden` : "");

    const weak = wanted.filter((hit) => hit.weak).length;
    const offer = `${unfolded ? "Hide" : "Show"} ${weakerMatches(weak)}`;
    say(find("#weaker"), weak ? offer : "");
    find("#weaker").ariaExpanded = String(unfolded);
    find("#only-weak").hidden = unfolded || !weak || weak < wanted.length;
    this.#listCameras(hits);
  }

  /** @param {ShownHit[]} hits */
  #listCameras(hits) {
    const { camera: chosen } = this.arrangement;
    /** @type {Map<string, number>} A link may name one that has no sighting left. */
    const counts = new Map(chosen === null ? [] : [[chosen, 0]]);
    for (const { camera } of hits) counts.set(camera, (counts.get(camera) ?? 0) + 1);
    const names = [...counts.keys()].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    const labels = names.map((name) => `${name || "No camera"} (${counts.get(name)})`);
    // Replacing the options would close the menu under someone who is choosing.
    if (String(labels) !== this.#listed) {
      this.#listed = String(labels);
      this.#cameras = [null, ...names];
      this.#cameraMenu.replaceChildren(...["All cameras", ...labels].map((it) => new Option(it)));
    }
    this.#cameraMenu.selectedIndex = this.#cameras.indexOf(chosen);
    this.#cameraMenu.hidden = names.length < 2 && chosen === null;
  }
}
