/** The speed and direction of playing. */

import { find, say } from "../shared/dom.js";

const [SLOWEST, FASTEST] = [0.25, 16];
/** @type {Record<number, string>} */
const FRACTIONS = { 0.25: "¼", 0.5: "½" };

/** @param {import("./camera-player.js").CameraPlayer} main */
export function connectSpeed(main) {
  const [slower, faster, reverse] = ["slower", "faster", "reverse"].map((id) =>
    find(`button#${id}`),
  );
  /** @param {number} factor */
  const change = (factor) => {
    const speed = main.speed * factor;
    const size = Math.abs(speed);
    if (size < SLOWEST || size > FASTEST) return;
    main.player.playback.changeSpeed(speed);
    say(find("#speed"), `${speed < 0 ? "−" : ""}${FRACTIONS[size] ?? size}×`);
    reverse.ariaPressed = String(speed < 0);
  };
  slower.addEventListener("click", () => change(1 / 2));
  faster.addEventListener("click", () => change(2));
  reverse.addEventListener("click", () => {
    change(-1);
    if (main.speed < 0 && !main.playing) main.player.resume();
  });
}
