/** Up to four cameras, kept in step by corrected time. Playing goes at the pace of the slowest. */

import { attempt, get } from "../shared/api.js";
import { find, findOptional, say, showList, slotsOf } from "../shared/dom.js";
import { wallClock } from "../shared/format.js";
import { Companion, IN_STEP_MS } from "./companion.js";
import { cameraNamed, cameraOf, footageNear } from "./footage.js";
import { note } from "./note.js";

/** @import { Camera } from "./footage.js" */

const MOST_CAMERAS = 4;
const TICK_MS = 40;

export class Cameras {
  onChange = () => {};
  /** @type {Camera[]} In the order of their panes, with the main one among them. */
  #all = [];
  /** @type {Map<string, Companion>} By the camera's query. */
  #companions = new Map();
  #mainQuery = "";
  #ticking = 0;
  #dialog = find("dialog#cameras-dialog");

  /**
   * @param {import("./camera-player.js").CameraPlayer} main
   * @param {string[]} names The cameras to begin with.
   */
  constructor(main, names) {
    this.main = main;
    this.#all = [...new Set(names)].filter(Boolean).map(cameraNamed);
    main.on("open", () => this.#arrange());
    main.addEventListener("move", () => this.#keepInStep());
    findOptional("#choose-cameras")?.addEventListener("click", () => attempt(() => this.#choose()));
  }

  /** Those of the cameras on show, if there are several. */
  get names() {
    const named = this.#all.filter(({ query }) => query.startsWith("camera="));
    return this.#all.length > 1 ? named.map(({ name }) => name) : [];
  }

  /** Each camera keeps its place when another becomes the main one. */
  #arrange() {
    const own = cameraOf(this.main.video);
    if (!this.#all.some(({ query }) => query === own.query)) {
      const place = this.#all.findIndex(({ query }) => query === this.#mainQuery);
      this.#all.splice(Math.max(place, 0), place < 0 ? 0 : 1, own);
    }
    this.#mainQuery = own.query;
    const others = this.#all.filter(({ query }) => query !== own.query);
    this.main.others = this.main.moment === null ? [] : others.slice(0, MOST_CAMERAS - 1);
    this.#all = this.#all.filter(
      (each) => !others.includes(each) || this.main.others.includes(each),
    );

    for (const [query, companion] of this.#companions) {
      if (this.main.others.some((camera) => camera.query === query)) continue;
      companion.close();
      this.#companions.delete(query);
    }
    this.#all.forEach((camera, place) => {
      const pane = camera.query === own.query ? find("#main-pane") : this.#paneOf(camera);
      const slots = slotsOf(find("header", pane));
      pane.style.order = String(place);
      say(slots.name, camera.name);
      say(slots.key, String(place + 1));
      slots.lead?.setAttribute("aria-keyshortcuts", String(place + 1));
    });
    find("#panes").dataset.count = String(this.#all.length);
    clearInterval(this.#ticking);
    if (this.#companions.size) this.#ticking = setInterval(() => this.#keepInStep(), TICK_MS);
    else this.main.player.playback.hold(false);
    this.onChange();
  }

  /** @param {Camera} camera */
  #paneOf(camera) {
    let companion = this.#companions.get(camera.query);
    if (!companion) {
      companion = new Companion(camera);
      companion.slots.lead.addEventListener("click", () => this.#makeMain(camera));
      this.#companions.set(camera.query, companion);
      find("#panes").append(companion.element);
    }
    return companion.element;
  }

  /** @param {Camera} camera */
  #makeMain(camera) {
    this.main.go(async () => {
      const { at } = await footageNear(camera, this.main.moment ?? 0);
      if (!at) note(`${camera.name} has no footage at this time.`);
      return at && { video: at.video, seconds: at.seconds };
    });
  }

  #keepInStep() {
    const { moment, playing, speed, player, isBusy } = this.main;
    if (!this.#companions.size) return;
    if (moment === null) return this.#arrange();
    say(find('#main-pane [data-slot="time"]'), wallClock(moment).time);
    const [{ isDragged }, { isLoading }] = [player, player.playback];
    const lead = { moment, speed: playing ? speed : 0, isDragged, isLoading };
    const behind = Math.max(...[...this.#companions.values()].map((each) => each.follow(lead)));
    if (behind > IN_STEP_MS) player.playback.hold(true);
    else if (behind <= IN_STEP_MS / 2 && !isBusy) player.playback.hold(false);
  }

  async #choose() {
    if (this.main.moment === null)
      return note("This video has no recording time, so no other camera can keep step with it.");
    const { cameras } = await get(`cases/${this.main.video.case}/`);
    const every = [...this.#all, ...cameras.filter(Boolean).map(cameraNamed)];
    const listed = new Map(every.map((camera) => [camera.query, { ...camera, id: camera.query }]));
    const fill = () =>
      showList(find("ul", this.#dialog), [...listed.values()], "#camera-choice", (row, camera) => {
        const { tick, name } = slotsOf(row, { tick: "input" });
        say(name, camera.name);
        tick.checked = this.#all.some(({ query }) => query === camera.query);
        tick.disabled = tick.checked
          ? camera.query === this.#mainQuery
          : this.#all.length >= MOST_CAMERAS;
        tick.onchange = () => {
          this.#all = this.#all.filter(({ query }) => query !== camera.query);
          if (tick.checked) this.#all.push(camera);
          this.#arrange();
          fill();
        };
      });
    fill();
    this.#dialog.showModal();
  }
}
