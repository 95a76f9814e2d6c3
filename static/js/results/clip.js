/** The video of a sighting, played from just before it to just after. */

import { get } from "../shared/api.js";
import { find, slotsOf } from "../shared/dom.js";
import { position } from "../shared/format.js";
import { Playback } from "../viewer/playback.js";
import { Viewport } from "../viewer/viewport.js";

/** @import { Hit, Timeline } from "#api" */
/** @import { Box } from "../viewer/geometry.js" */

/**
 * @typedef {Pick<Hit, "kind" | "video" | "width" | "height" | "time" | "box" | "start" | "end"
 *   | "path"> & Partial<Hit>} Playable
 */

const LEAD_SECONDS = 2;
/** The box shows for this long before and after its path, which may be a single moment. */
const BOX_SECONDS = 0.3;
/** Someone leafing through sightings should not set the server converting each one's video. */
const SETTLE_MS = 250;

/**
 * Where the pattern is at a time, between the places at which it was seen.
 * @param {Playable} hit
 * @param {number} time
 * @returns {?Box} Null while it is out of view.
 */
function boxAt(hit, time) {
  const path = hit.path.length ? hit.path : [[hit.time, ...hit.box]];
  const before = path.findLast(([seen]) => seen <= time) ?? path[0];
  const after = path.find(([seen]) => seen > time) ?? before;
  if (before === after && Math.abs(time - before[0]) > BOX_SECONDS) return null;
  const part = before === after ? 0 : (time - before[0]) / (after[0] - before[0]);
  const [, x, y, width, height] = before.map((value, at) => value + part * (after[at] - value));
  return [x, y, width, height];
}

export class Clip {
  /** Told when it has played to just after the sighting, or to the video's end. */
  onFinish = () => {};
  /** @type {?Playable} */
  #hit = null;
  #time = 0;
  #stopAt = Infinity;
  #settling = 0;
  /** @type {Map<number, Timeline["pieces"]>} */
  #piecesByVideo = new Map();

  /**
   * @param {HTMLElement} element Its buttons and position are optional.
   * @param {number} [lead] The seconds to play before and after.
   */
  constructor(element, lead = LEAD_SECONDS) {
    this.element = element;
    this.lead = lead;
    this.slots = slotsOf(element, { play: "button", replay: "button" });
    this.viewport = new Viewport(find(".viewport", element));
    this.playback = new Playback(this.viewport, this.slots.play, {
      onTime: (time) => this.#follow(time),
      onEnd: () => {
        this.playback.pause();
        this.#time = this.#leadIn;
        if (this.#stopAt < Infinity) this.onFinish();
      },
    });
    this.slots.replay?.addEventListener("click", () => this.replay());
    this.slots.play?.addEventListener("click", () => {
      if (this.playback.playing) this.playback.pause();
      else this.playback.play(this.#time);
    });
  }

  get #leadIn() {
    return Math.max(0, (this.#hit?.start ?? 0) - this.lead);
  }

  /** @param {?Playable} hit */
  show(hit) {
    this.#hit = hit;
    clearTimeout(this.#settling);
    this.playback.pause();
    this.playback.video.hidden = find(".box", this.element).hidden = true;
    this.#enable(false);
    this.slots.position?.replaceChildren();
    this.element.hidden = hit?.kind !== "video";
    if (hit?.kind === "video") this.#settling = setTimeout(() => this.#load(hit), SETTLE_MS);
  }

  /** @param {Playable} hit */
  async #load(hit) {
    this.viewport.tell("Preparing the video…", { busy: true });
    let pieces = this.#piecesByVideo.get(hit.video);
    try {
      pieces ??= (await get(`videos/${hit.video}/timeline/?count=0`)).pieces;
    } catch (error) {
      if (hit === this.#hit) this.viewport.tell(/** @type {Error} */ (error).message);
    }
    if (!pieces || hit !== this.#hit) return;
    this.#piecesByVideo.set(hit.video, pieces);
    this.playback.load(hit.video, { pieces });
    this.#enable(true);
    this.viewport.present(hit, hit.box);
    this.replay();
  }

  /** @param {boolean} enabled */
  #enable(enabled) {
    for (const button of [this.slots.play, this.slots.replay])
      button?.toggleAttribute("disabled", !enabled);
  }

  replay() {
    this.#time = this.#leadIn;
    this.#stopAt = (this.#hit?.end ?? 0) + this.lead;
    this.playback.play(this.#time);
  }

  /** @param {number} time */
  #follow(time) {
    this.#time = time;
    this.playback.video.hidden = false;
    this.slots.position?.replaceChildren(position(time, 1));
    const [outline, box] = [find(".box", this.element), this.#hit && boxAt(this.#hit, time)];
    outline.hidden = !box;
    if (box) {
      this.viewport.place(outline, box);
      this.viewport.reveal(box);
    }
    if (time < this.#stopAt) return;
    // Pressing play again carries on, to see what happened next.
    this.#stopAt = Infinity;
    this.playback.pause();
    this.onFinish();
  }
}
