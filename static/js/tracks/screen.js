/** The picture on a track's page, with the person's box and path over it. */

import { find, say, toggle } from "../shared/dom.js";
import { joined } from "../shared/format.js";
import { clamp } from "../viewer/geometry.js";
import { connectZoom, paint, Viewport } from "../viewer/viewport.js";
import { endFrames, stepsOf } from "./steps.js";
import { additionAt, creditOf, isUnsure } from "./wording.js";

/** @import { Track } from "#api" */
/** @import { Box } from "../viewer/geometry.js" */

/** Feet below the picture would take the path out of sight. A share of its height. */
const LOWEST = 0.99;
/** Points of the path that lie closer than this share of the picture's width are merged. */
const FINEST = 0.003;

/**
 * Where the person stood, as SVG commands. The pen lifts where they were not placed.
 * @param {Track} track
 */
function footsteps(track) {
  const [steps, { width, height }] = [stepsOf(track), track];
  /** @type {{frame: number, at: string, lifts: boolean}[]} */
  const points = [];
  let last = [0, 0];
  steps.forEach(([frame, , x, y, boxWidth, boxHeight], index) => {
    const feet = [x + boxWidth / 2, clamp(y + boxHeight, 0, LOWEST * height)];
    const lifts = steps[index - 1]?.[0] !== frame - 1;
    if (!lifts && Math.hypot(feet[0] - last[0], feet[1] - last[1]) < FINEST * width) return;
    last = feet;
    points.push({ frame, at: feet.map((part) => part.toFixed(1)).join(), lifts });
  });
  return points;
}

export class TrackScreen {
  viewport = new Viewport(find("#viewport"));
  onFrame = () => {};
  /** @type {?number} The frame on show, unless it is a preview or the video plays. */
  exactFrame = null;
  /** @type {(frame: ?number) => void} */
  onExactFrame = () => {};
  /** @type {?Track} */
  #track = null;
  /** @type {Map<number, Box>} By frame. */
  #boxes = new Map();
  /** @type {ReturnType<typeof footsteps>} */
  #path = [];
  /** The frame whose picture is on show, which lags the player's while one is fetched. */
  #frame = -1;

  constructor() {
    this.viewport.onZoom = connectZoom(
      document,
      () => this.viewport,
      () => this.#boxes.get(this.#frame) ?? null,
    );
    find("#show-path").addEventListener("click", () => {
      find("svg#path").toggleAttribute("hidden", !toggle(find("#show-path")));
    });
  }

  /** @param {Track} track Until it is done, only the box that it starts from is shown. */
  setTrack(track) {
    this.#track = track;
    this.#boxes = new Map(
      track.status === "done"
        ? stepsOf(track).map(([frame, , x, y, width, height]) => [frame, [x, y, width, height]])
        : [[track.frame, track.box]],
    );
    this.#path = footsteps(track);
    find("svg#path").setAttribute("viewBox", `0 0 ${track.width} ${track.height}`);
    this.#draw();
  }

  /**
   * @param {ImageBitmap} picture
   * @param {{frame: number}} source
   */
  show(picture, { frame }) {
    this.viewport.setSize(picture);
    this.viewport.tell("");
    this.showPreview(picture);
    this.onExactFrame((this.exactFrame = frame));
  }

  withhold() {
    this.onExactFrame((this.exactFrame = null));
  }

  /** @param {ImageBitmap} picture */
  showPreview(picture) {
    paint(find("#viewport canvas"), picture);
    picture.close();
  }

  /** @param {number} frame */
  showsFrame(frame) {
    this.#frame = frame;
    this.#draw();
    this.onFrame();
  }

  #draw() {
    const [track, frame] = [this.#track, this.#frame];
    if (!track || frame < 0) return;
    const [outline, box] = [find("#box"), this.#boxes.get(frame)];
    const time = stepsOf(track).find((step) => step[0] >= frame)?.[1] ?? Infinity;
    const unsure = isUnsure(track, time);
    outline.hidden = !box;
    outline.classList.toggle("unsure", unsure);
    outline.classList.toggle("added", Boolean(additionAt(track, frame)));
    if (box) {
      this.viewport.place(outline, box);
      this.viewport.reveal(box);
    }
    say(find("#placement"), track.status === "done" ? this.#caption(track, !!box, unsure) : "");

    const here = this.#path.findLastIndex((point) => point.frame <= frame);
    const parts = {
      past: this.#path.slice(0, here + 1),
      future: this.#path.slice(Math.max(here, 0)),
    };
    for (const [name, points] of Object.entries(parts)) {
      // A line of no length leaves a dot where a box stands alone.
      const commands = points.map(({ at, lifts }, index) =>
        lifts || !index ? `M${at}h0` : `L${at}`,
      );
      find(`#path .${name}`).setAttribute("d", commands.join(""));
    }
  }

  /**
   * @param {Track} track
   * @param {boolean} placed
   * @param {boolean} unsure
   */
  #caption(track, placed, unsure) {
    const { first, last } = endFrames(track);
    const addition = additionAt(track, this.#frame);
    const doubt = unsure && `Unsure here: check that it is the same ${track.kind}`;
    if (placed) return joined(addition && creditOf(addition), doubt);
    if (this.#frame < first) return "Before the track starts";
    return this.#frame > last ? "After the track ends" : "Not placed on this frame";
  }
}
