/** Offers the demo's suggested query to someone who has not searched yet. */

import { attempt, fetchPicture, framePage, get } from "../shared/api.js";
import { find, say, slotsOf } from "../shared/dom.js";
import { poll } from "../shared/polling.js";
import { startSearch } from "../shared/search-form.js";
import { pageCase } from "../shared/search-scope.js";
import { isRunning } from "../shared/status.js";
import { visitWork } from "../shared/visits.js";
import { paint } from "../viewer/viewport.js";

const POLL_MS = 1000;

export async function offerDemo() {
  const [demo, searches] = await Promise.all([get("demo/"), get("searches/?page_size=2")]);
  const { video, frame, box, person } = demo;
  // The demo's own subject has a search, which nobody made.
  const hasSearched = searches.results.some((search) => search.created_by);
  if (!video || frame === null || !box || hasSearched) return;

  const slots = slotsOf(find("#demo"), {
    open: "a",
    search: "button",
    person: "button",
    crop: "canvas",
  });
  const demoCase = (await get(`videos/${video}/`)).case;
  if (demoCase !== pageCase()) return;
  const query = { video, frame, box: box.join(), case: demoCase };
  slots.open.href = framePage(demo);
  slots.search.onclick = () => attempt(() => startSearch(query));
  slots.person.onclick = () =>
    attempt(() => startSearch({ ...query, box: String(person), as: "person" }));
  let isPainted = false;
  await poll(`videos/${video}/`, (source) => {
    const busy = isRunning(source);
    const ready =
      "Someone with this emblem on their bag passes the demo's cameras. See where and when.";
    say(
      slots.explanation,
      busy ? "The demo footage is being indexed, which takes a moment." : ready,
    );
    slots.search.disabled = busy;
    slots.person.hidden = !person || source.visits_status === "failed";
    slots.person.disabled = isRunning(visitWork(source));
    find("#demo").hidden = source.status === "failed";
    if (source.status === "ready" && !isPainted) {
      isPainted = true;
      attempt(async () =>
        paint(slots.crop, await fetchPicture(`videos/${video}/frames/${frame}/`), box),
      );
    }
    return [source, visitWork(source)].some(isRunning) ? POLL_MS : null;
  });
}
