/** The count, in every page's header, of the sightings that watching has found. */

import { ApiError, get } from "../shared/api.js";
import { find, say } from "../shared/dom.js";
import { count } from "../shared/format.js";

const POLL_MS = 5000;

let timer = 0;

export async function refreshInboxCount() {
  // Each page reports a lost connection for itself.
  const inbox = await get(`inbox/?case=${document.body.dataset.case}`).catch(
    (/** @type {ApiError} */ error) => error,
  );
  if (!(inbox instanceof ApiError)) {
    const badge = find("#inbox-count");
    say(badge, inbox.count ? inbox.count.toLocaleString("en-GB") : "", inbox.likely ? "good" : "");
    badge.title = `${count(inbox.count, "sighting")} to review, ${inbox.likely} likely`;
  } else if (inbox.status === 404) return;
  clearTimeout(timer);
  timer = setTimeout(refreshInboxCount, POLL_MS);
}

if (document.body.dataset.case) refreshInboxCount();
