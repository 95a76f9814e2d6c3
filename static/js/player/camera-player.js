/** The main picture of the video page. It plays a camera, and so goes from file to file. */

import { ApiError, attempt, get } from "../shared/api.js";
import { clockTime, duration } from "../shared/format.js";
import { Player } from "../viewer/player.js";
import { frameAt } from "../viewer/timeline.js";
import { momentOf } from "./clock.js";
import { firstFootage, footageNear, loadFootage } from "./footage.js";
import { note } from "./note.js";

/** @import { FootagePlace } from "#api" */
/** @import { Camera, Footage } from "./footage.js" */

/**
 * @typedef {object} Destination
 * @property {number} video
 * @property {number} [seconds]
 * @property {number} [frame] In place of `seconds`.
 * @property {number} [gap] The seconds of clock that lie between, if it follows on.
 * @property {string} [note] What to say on arriving.
 */

/** Files that are no further apart than this run on as one. */
const SEAM_SECONDS = 2;
/** The next file is fetched when this much playing is left. */
const AHEAD_SECONDS = 3;

/** Its events are "open", when it has another source, and "move". */
export class CameraPlayer extends EventTarget {
  /** @type {Camera[]} The other cameras on show. One takes over where this has no footage. */
  others = [];
  /** Counts moves that were asked for, so that a slow one cannot undo a later one. */
  #requests = 0;
  #pending = -1;
  /** @type {?{way: number, place: Promise<?FootagePlace>}} The file that playing will reach. */
  #ahead = null;
  /** @type {Set<number>} */
  #unplayable = new Set();

  /**
   * @param {import("../viewer/pane.js").Screen} screen
   * @param {Footage} footage
   */
  constructor(screen, footage) {
    super();
    this.screen = screen;
    this.player = this.#open(footage);
  }

  get video() {
    return this.player.video;
  }

  get playing() {
    return this.player.playback.playing;
  }

  get speed() {
    return this.player.playback.speed;
  }

  /** Whether it is on its way somewhere else. */
  get isBusy() {
    return this.#pending === this.#requests;
  }

  /** The corrected time, if there is one. */
  get moment() {
    return this.video.kind === "video" ? momentOf(this.video, this.player.time) : null;
  }

  /**
   * @param {"open" | "move"} type
   * @param {() => void} listener It is also called at once.
   */
  on(type, listener) {
    this.addEventListener(type, listener);
    listener();
  }

  /**
   * Go somewhere that takes time to find, unless anything else is asked for meanwhile.
   * @param {() => Promise<?Destination> | Destination} find
   * @param {{playing?: boolean, notice?: HTMLElement}} [options]
   * @returns {Promise<boolean>} False after a failure, which pauses and is put in the notice.
   */
  async go(find, { playing = this.playing, notice } = {}) {
    const request = (this.#pending = ++this.#requests);
    const succeeded = await attempt(async () => {
      const place = await find();
      if (!place || request !== this.#requests) return;
      const footage = place.video === this.video.id ? null : await this.#load(place.video);
      if (request === this.#requests) this.#arrive(place, footage, playing);
    }, notice);
    if (request !== this.#requests) return succeeded;
    this.#pending = -1;
    if (!succeeded) this.pause();
    return succeeded;
  }

  pause() {
    if (this.playing) this.player.show(this.player.frame);
  }

  /**
   * Go to a corrected time or, if no camera on show has it, to the nearest footage.
   * @param {string} time
   * @param {Parameters<CameraPlayer["go"]>[1]} [options]
   */
  goToTime(time, options) {
    return this.go(async () => {
      const cameras = [{ query: `video=${this.video.id}` }, ...this.others];
      const found = await Promise.all(cameras.map((camera) => footageNear(camera, time)));
      const held = found.find(({ at }) => at)?.at;
      if (held) return { video: held.video, seconds: held.seconds };
      const [near] = found
        .flatMap(({ previous, next }) => [next ?? [], previous ?? []].flat())
        .sort((a, b) => a.gap - b.gap);
      if (!near) throw new Error("This footage has no recording time.");
      const note = `There is no footage at that time. This is the nearest, ${duration(near.gap)} away.`;
      return { video: near.video, seconds: near.seconds, note };
    }, options);
  }

  /** @param {number} way 1 for the camera's next file, or -1 for the one before. */
  goToFile(way) {
    return this.go(async () => {
      const place = await this.neighbour(way);
      if (!place) note(`This camera has no ${way > 0 ? "later" : "earlier"} file.`);
      return place && { video: place.video, seconds: this.speed < 0 ? Infinity : 0 };
    });
  }

  /** @param {Footage} footage */
  #open({ video, timeline }) {
    const player = new Player(this.screen, video, timeline);
    this.#ahead = null;
    player.onSeek = () => (this.#requests += 1);
    player.onSlowed = () =>
      note(`This computer cannot keep up, so it plays at ${player.playback.rate}× for now.`);
    player.onMove = () => {
      this.#lookAhead();
      this.dispatchEvent(new Event("move"));
    };
    player.onRunOut = (gap) => this.isBusy || this.#carryOn(gap, () => player.passOver(gap));
    player.onPlayAtEnd = () => this.#carryOn(undefined, () => player.replay());
    return player;
  }

  /**
   * @param {Destination} place
   * @param {?Footage} footage If it is not the one that is open.
   * @param {boolean} playing
   */
  #arrive(place, footage, playing) {
    const { speed } = this;
    if (footage) {
      this.player.close();
      // The last file's picture must not be seen under this one's name and time.
      if (Math.abs(place.gap ?? Infinity) > SEAM_SECONDS)
        this.screen.viewport.content.hidden = true;
      this.player = this.#open(footage);
      this.player.playback.changeSpeed(speed);
      this.dispatchEvent(new Event("open"));
    }
    const { player } = this;
    const frame = place.frame ?? frameAt(player.timeline, place.seconds ?? 0);
    if (place.note || place.gap === undefined) note(place.note ?? "");
    if (playing && !document.hidden && player.video.kind === "video") player.play(frame);
    else player.show(frame);
  }

  /** @param {number} id */
  async #load(id) {
    return loadFootage(id).catch((error) => {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      this.#unplayable.add(id);
      this.#ahead = null;
      throw new ApiError(409, { detail: `${error.message} Press again to pass over that file.` });
    });
  }

  /**
   * The camera's next file that way, but for any that the user has been told cannot be shown.
   * @param {number} way
   * @param {{active?: boolean}} [options] Whether to pass over those known to be quiet.
   * @returns {Promise<?FootagePlace>}
   */
  async neighbour(way, { active = false } = {}, from = this.video.id) {
    const { previous, next } = await get(`videos/${from}/neighbours/?active=${active}`);
    const place = way > 0 ? next : previous;
    if (!place || !this.#unplayable.has(place.video)) return place;
    const beyond = await this.neighbour(way, { active }, place.video);
    const skipped = beyond ? Math.abs(Date.parse(beyond.time) - Date.parse(place.time)) / 1000 : 0;
    return beyond && { ...beyond, gap: place.gap + skipped };
  }

  /** So that the picture does not stop between files. A failure is met again at the file's end. */
  #lookAhead() {
    const { speed, player } = this;
    const [way, left] = speed > 0 ? [1, this.video.duration - player.time] : [-1, player.time];
    if (!this.playing || left > AHEAD_SECONDS * Math.abs(speed)) this.#ahead = null;
    else if (this.#ahead?.way !== way) {
      this.#ahead = { way, place: this.neighbour(way) };
      this.#ahead.place.then((place) => place && loadFootage(place.video)).catch(() => {});
    }
  }

  /**
   * Play on from an end of this file, or from a gap in it, with whichever footage comes first.
   * @param {number[] | undefined} gap
   * @param {() => void} otherwise If there is no other file to go to.
   */
  #carryOn(gap, otherwise) {
    const { video, player } = this;
    const way = Math.sign(this.speed);
    const edges = gap ?? [video.duration, 0];
    const [left, reached] = way > 0 ? edges : edges.toReversed();
    const request = this.#requests + 1;
    const find = async () => {
      const ahead = this.#ahead?.way === way ? this.#ahead.place.catch(() => null) : null;
      const file = gap ? null : ((await ahead) ?? (await this.neighbour(way)));
      const wait = gap ? Math.abs(reached - left) : (file?.gap ?? Infinity);
      const moment = wait > SEAM_SECONDS ? momentOf(video, left) : null;
      const other = moment !== null && (await firstFootage(this.others, moment, way));
      const place = other && other.gap < wait - SEAM_SECONDS ? other : file;
      if (place) return { ...place, note: gapNote(place) };
      if (request !== this.#requests) return null;
      otherwise();
      if (gap) note(`Passed over ${duration(wait)} without footage.`);
      else if (!player.playback.playing && video.camera && video.corrected)
        note(`This camera has no ${way > 0 ? "later" : "earlier"} footage.`);
      return null;
    };
    this.go(find, { playing: true });
  }
}

/** @param {FootagePlace} place */
function gapNote({ gap, time }) {
  if (gap > SEAM_SECONDS)
    return `Passed over ${duration(gap)} without footage, to ${clockTime(time)}.`;
  return gap < -SEAM_SECONDS ? `This file overlaps the last by ${duration(-gap)}.` : "";
}
