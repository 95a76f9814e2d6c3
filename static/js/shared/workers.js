/** The notice, on every page, that nothing is there to index footage, search or follow people. */

import { get } from "./api.js";
import { find, say } from "./dom.js";

const POLL_MS = 4000;

/** What goes undone without each queue's worker. */
const STALLED = {
  indexing: "footage is not being indexed",
  search: "searches will not start",
  tracking: "nobody is being followed",
};

/** @param {Record<string, boolean>} alive By queue. */
function absence(alive) {
  const idle = Object.entries(STALLED).filter(([queue]) => alive[queue] === false);
  if (!idle.length) return "";
  const queues = idle.map(([queue]) => queue);
  const which = idle.length < Object.keys(STALLED).length ? `${queues.join(" or ")} ` : "";
  const effects = new Intl.ListFormat("en-GB").format(idle.map(([, effect]) => effect));
  return `No ${which}worker is running, so ${effects}.`;
}

async function look() {
  // Each page reports a lost connection for itself.
  const alive = await get("workers/").catch(() => null);
  if (alive) {
    const absent = absence(alive.starting ? { ...alive, search: true } : alive);
    say(find("#no-workers strong"), absent);
    find("#no-workers").hidden = !absent;
    find("#starting").hidden = !alive.starting;
    find("#disk-full").hidden = !alive.disk_full;
  }
  setTimeout(look, POLL_MS);
}

look();
