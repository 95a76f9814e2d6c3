/** The exports of a case, newest first. */

import { find, say, showList, slotsOf } from "../shared/dom.js";
import { PagedList } from "../shared/paged-list.js";
import "../shared/shortcuts.js";
import { isRunning } from "../shared/status.js";
import { factsOf, stateOf } from "./wording.js";

/** @import { ExportSummary } from "#api" */

const POLL_MS = 1000;

/** @param {ExportSummary[]} jobs */
function showPage(jobs) {
  find("#no-exports").hidden = jobs.length > 0;
  showList(find("#exports"), jobs, "#listed-export", (row, job) => {
    const slots = slotsOf(row, { link: "a", file: "a" });
    slots.link.href = job.page;
    slots.file.href = job.file ?? "";
    slots.file.hidden = !job.file;
    say(slots.link, job.reference);
    say(slots.facts, factsOf(job));
    say(slots.state, ...stateOf(job));
  });
  return jobs.some(isRunning) ? POLL_MS : null;
}

new PagedList("exports/", showPage, { case: document.body.dataset.case }).refresh();
