/** Sends what any player on the page has really shown to the viewing log, a batch at a time. */

import { Outbox } from "../shared/outbox.js";
import { joinPlayed } from "./played.js";

/** A batch goes this long after playing stops, and at least this often while it goes on. */
const [SETTLE_MS, LONGEST_MS] = [2500, 15_000];
/** Well within what the API takes in one call, and what a closing page may still send. */
const MOST_STRETCHES = 200;

/** Nothing waits for these, nor asks before the page closes: the next page sends what is left. */
export const viewingOutbox = new Outbox("viewing");

/** @type {Map<string, {video: number, revision: number, stretches: number[][]}>} */
const unsent = new Map();
/** The outbox keeps one change for each path, so this page's must differ from any other's. */
let batch = crypto.getRandomValues(new Uint32Array(1))[0];
let [timer, since] = [0, 0];

function sendAll() {
  clearTimeout(timer);

  for (const { video, revision, stretches: played } of unsent.values()) {
    const path = `videos/${video}/viewing/?batch=${batch}-${revision}`;
    const waiting = /** @type {number[][]} */ (viewingOutbox.waiting(path)?.stretches ?? []);
    const stretches = joinPlayed([...waiting, ...played]);
    viewingOutbox.put(path, { revision, stretches });
    if (stretches.length > MOST_STRETCHES) batch++;
  }
  unsent.clear();
}

document.addEventListener("watched", (event) => {
  const { video, revision, from, to, speed } = /** @type {CustomEvent} */ (event).detail;
  const key = `${video} ${revision}`;
  if (!unsent.size) since = performance.now();
  const stretches = [...(unsent.get(key)?.stretches ?? []), [from, to, speed]];
  unsent.set(key, { video, revision, stretches });
  clearTimeout(timer);
  if (document.hidden || performance.now() - since > LONGEST_MS) sendAll();
  else timer = setTimeout(sendAll, SETTLE_MS);
});
document.addEventListener("visibilitychange", sendAll);
addEventListener("pagehide", sendAll);
