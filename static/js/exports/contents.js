/** The list of what an export gives away. */

import { count } from "../shared/format.js";

/** @typedef {Record<"film" | "redact" | "notes" | "names", boolean>} Options */

/**
 * @param {HTMLElement} list
 * @param {Options & {search?: ?string, subject?: ?string}} asked
 * @param {{video: number, source: string, camera: string}[]} shown Its sightings and tracks.
 */
export function showContents(list, { film, redact, notes, names, search, subject }, shown) {
  const sources = new Map(
    shown.map(({ video, source, camera }) => [video, camera ? `${source} (${camera})` : source]),
  );
  const pictures = `${film ? "One film, with clips" : "Clips"}, frames and crops`;
  const query = redact ? "what is in the query's box" : "the query's whole picture";
  const lines = [
    `${pictures}. ${redact ? "Others are hidden unless revealed in the review" : "Everyone in view is shown"}, and there is no sound.`,
    `A report and tables, with the case's name${subject ? ", the subject's name" : ""}, times and verdicts.`,
    sources.size &&
      `The name and hash of ${count(sources.size, "source")}: ${[...sources.values()].join(", ")}.`,
    search &&
      `The search's settings, ${query} and the name of any video that it came from. Other sources only as totals.`,
    notes ? `Members' notes${subject ? ", and the subject's description" : ""}.` : "No notes.",
    names
      ? "The user names of those who searched, judged, followed and exported."
      : "No user names.",
  ];
  list.replaceChildren(
    ...lines
      .filter(Boolean)
      .map((line) => Object.assign(document.createElement("li"), { textContent: line })),
  );
}
