/** The video page's address. A reload, Back or a copied link comes to the same frame and box. */

import { ROOT } from "../shared/api.js";
import { frameAt } from "../viewer/timeline.js";

/** @import { CameraPlayer } from "../player/camera-player.js" */
/** @import { BoxEditor } from "../viewer/box-editor.js" */

/** Browsers refuse a page that changes its address many times a second. */
const WRITE_MS = 350;

export class VideoAddress {
  #fields = new URLSearchParams(location.search);
  #update = () => {};
  #isLeaving = false;

  get cameras() {
    return this.#fields.getAll("camera");
  }

  /**
   * Go where it says: to a `frame`, to `t` seconds, or to the corrected time `at`.
   * @param {CameraPlayer} main
   * @param {BoxEditor} editor
   */
  async visit(main, editor) {
    const [frame, seconds, time, box, play] = ["frame", "t", "at", "box", "play"].map((name) =>
      this.#fields.get(name),
    );
    const { player, video } = main;
    const isVideo = video.kind === "video";
    const playing = isVideo && play === "1";
    // A plus sign that was not escaped arrives as a space.
    if (time && (await main.goToTime(time.replace(/ (?=\d\d:\d\d$)(?<=T.*)/, "+"), { playing })))
      return;
    const first = seconds && isVideo ? frameAt(player.timeline, Number(seconds)) : Number(frame);
    await player.show(first);
    if (main.player !== player) return;
    if (box?.split(",").length === 4) editor.set(box.split(",").map(Number));
    if (playing && !document.hidden) player.resume();
  }

  /**
   * @param {CameraPlayer} main
   * @param {BoxEditor} editor
   * @param {import("../player/cameras.js").Cameras} cameras
   * @returns {() => void} To be called when the box or the cameras change.
   */
  keep(main, editor, cameras) {
    const fields = this.#fields;
    let [waiting, written] = [0, ""];
    this.#update = () => {
      for (const name of ["t", "at", "play", "box", "camera"]) fields.delete(name);
      fields.set("frame", String(main.player.frame));
      if (editor.box) fields.set("box", editor.box.join());
      for (const name of cameras.names) fields.append("camera", name);
    };
    const write = () => {
      waiting = 0;
      if (this.#isLeaving) return;
      this.#update();
      const wanted = `${ROOT}videos/${main.video.id}/?${fields}`.replaceAll("%2C", ",");
      if (wanted === written) return;
      history.replaceState(null, "", (written = wanted));
      waiting = setTimeout(write, WRITE_MS);
    };
    const onChange = () => waiting || write();
    main.addEventListener("move", onChange);
    for (const leaving of ["submit", "click", "beforeunload"]) addEventListener(leaving, write);
    return onChange;
  }

  /** After a correction of rate or shape, the frames, times and box here are of the old form. */
  reopen() {
    this.#update();
    this.#isLeaving = true;
    this.#fields.delete("box");
    this.#fields.delete("search");
    location.replace(`?${this.#fields}`);
    return null;
  }
}
