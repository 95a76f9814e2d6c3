/** The notice, on every page, that nothing is there to index footage or to run searches. */

import { get } from "./api.js";
import { find, say } from "./dom.js";

const POLL_MS = 4000;

/** @param {{indexing: boolean, search: boolean}} alive */
function absence({ indexing, search }) {
  if (indexing && search) return "";
  if (search) return "No indexing worker is running, so footage is not being indexed.";
  if (indexing) return "No search worker is running, so searches will not start.";
  return "No worker is running, so footage is not being indexed and searches will not start.";
}

async function look() {
  // Each page reports a lost connection for itself.
  const alive = await get("workers/").catch(() => null);
  if (alive) {
    say(find("#no-workers strong"), absence(alive));
    find("#no-workers").hidden = !absence(alive);
    find("#disk-full").hidden = !alive.disk_full;
  }
  setTimeout(look, POLL_MS);
}

look();
