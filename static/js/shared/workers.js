/** The notice, on every page, that nothing is there to index footage, search or follow people. */

import { get } from "./api.js";
import { find, findOptional, say } from "./dom.js";

const POLL_MS = 4000;

/** What goes undone without each queue's worker. */
const STALLED = {
  indexing: "footage is not being indexed",
  search: "searches will not start",
  tracking: "nobody is being followed",
  exports: "exhibits are not being made",
  visits: "people and vehicles are not being indexed",
};

/** @param {Record<string, boolean | string>} alive By queue. */
function absence(alive) {
  const idle = Object.entries(STALLED).filter(([queue]) => alive[queue] === false);
  if (!idle.length) return "";
  const queues = idle.map(([queue]) => queue);
  const which = idle.length < Object.keys(STALLED).length ? `${queues.join(" or ")} ` : "";
  const effects = new Intl.ListFormat("en-GB").format(idle.map(([, effect]) => effect));
  return `No ${which}worker is running, so ${effects}.`;
}

/** @param {string} missing Said only on the page that has a place for it. */
function showMissingModels(missing) {
  const notice = findOptional("#no-models");
  if (!notice) return;
  say(find("span", notice), missing);
  notice.hidden = !missing;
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
    showMissingModels(alive.models);
  }
  setTimeout(look, POLL_MS);
}

look();
