/** Names the footage of which a list of visits cannot tell everything. */

import { ROOT } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { count, joined } from "../shared/format.js";

/** @import { BrowsingCaveat } from "#api" */

/** @type {Record<BrowsingCaveat["reason"], (where: string) => string>} */
const WORDING = {
  not_ready: (where) => `Not listed: people and vehicles have not been indexed in ${where}.`,
  partly_ready: (where) => `Partly listed: some of ${where} could not be indexed.`,
  undated: (where) => `No time is known in ${where}. Those visits come last, whatever the dates.`,
  no_attributes: (where) =>
    `Colours, bags and directions await new indexing in ${where}. Those visits are kept.`,
  no_colour: (where) => `There is no colour in ${where}, as at night. Anyone there could match.`,
  stills: (where) => `Stills show no direction or length of stay. Those in ${where} are kept.`,
};
const NAMED_IN_LINE = 2;

/** @param {BrowsingCaveat[]} caveats */
export function showCaveats(caveats) {
  const items = caveats.map((caveat) => ({ ...caveat, id: caveat.reason }));
  showList(find("#caveats"), items, "#caveat", (row, { reason, count: total, sources }) => {
    const slots = slotsOf(row);
    const names = sources.map(({ name }) => name).join(" and ");
    say(slots.what, WORDING[reason](total > NAMED_IN_LINE ? count(total, "source") : names));
    showList(slots.sources, sources, "#caveat-source", (item, { id, name, camera }) => {
      const link = find("a", item);
      say(link, joined(name, camera));
      link.href = `${ROOT}videos/${id}/`;
    });
    const more = total - sources.length;
    say(slots.more, more ? `And ${count(more, "other")}. Choose a camera to see its own.` : "");
  });
}
