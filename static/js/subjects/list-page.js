/** A case's subjects, or in the inbox those that have something to review. */

import { dataOf, find, say, showList, slotsOf } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { poll } from "../shared/polling.js";
import "../shared/shortcuts.js";
import { showViews } from "../shared/views.js";

/** @import { SubjectSummary } from "#api" */

const POLL_MS = 4000;
const MOST_VIEWS = 3;

const isInbox = Boolean(dataOf("inbox"));

/**
 * @param {HTMLElement} card
 * @param {SubjectSummary} subject
 */
function fill(card, { name, reference, page, views, inbox, watched, sighting_count: sightings }) {
  const slots = slotsOf(card, { link: "a" });
  slots.link.href = isInbox ? `${page}inbox/` : page;
  showViews(slots.views, views.flatMap(({ crop }) => crop ?? []).slice(0, MOST_VIEWS));
  say(slots.name, name);
  say(slots.reference, reference);
  say(slots.sightings, count(sightings, "confirmed sighting"));
  const onlyWeak = inbox.weak ? "Only weaker matches" : "";
  const waiting = inbox.count ? `${inbox.count} to review, ${inbox.likely} likely` : onlyWeak;
  say(slots.inbox, waiting, inbox.likely ? "good" : "");
  say(slots.unwatched, watched ? "" : "Not watched", "warning");
}

poll(`subjects/?case=${document.body.dataset.case}&page_size=1000`, ({ results }) => {
  const shown = results.filter(({ inbox }) => !isInbox || inbox.count || inbox.weak);
  shown.sort((a, b) => a.name.localeCompare(b.name));
  if (isInbox) shown.sort(({ inbox: a }, { inbox: b }) => b.likely - a.likely || b.count - a.count);
  showList(find("#subjects"), shown, "#listed-subject", fill);
  find("#no-subjects").hidden = shown.length > 0;
  return POLL_MS;
});
