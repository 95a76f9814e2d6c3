/** A case's audit log, to read and to export. */

import { API } from "../shared/api.js";
import { dataOf, find, say, showList, slotsOf } from "../shared/dom.js";
import { clockTime, joined } from "../shared/format.js";
import { PagedList } from "../shared/paged-list.js";
import "../shared/shortcuts.js";

/** The first eight digits of an id are enough to tell it by. */
const ID_ENDING = /(?<=^\w+ [\da-f]{8})(-[\da-f]{4}){3}-[\da-f]{12}/;

const path = /** @type {const} */ (`cases/${dataOf("logged")}/log/`);
const filter = find("#log-filter");
const [search, action] = [find("input", filter), find("select", filter)];

const list = new PagedList(path, (entries) => {
  showList(find("#entries"), entries, "#entry", (row, entry) => {
    const slots = slotsOf(row);
    say(slots.time, clockTime(entry.time));
    say(slots.who, entry.username || "(no account)");
    say(slots.action, entry.action);
    say(slots.subject, joined(entry.subject.replace(ID_ENDING, ""), entry.name) || "–");
    slots.subject.title = entry.subject;
    say(slots.summary, entry.summary);
  });
  find("#no-entries").hidden = entries.length > 0;
  return null;
});

function wanted() {
  const fields = { search: search.value.trim(), action: action.value };
  find("a#export-log").href = `${API}${path}csv/?${new URLSearchParams(fields)}`;
  return fields;
}

search.value = list.parameters.get("search") ?? "";
action.value = list.parameters.get("action") ?? "";
filter.addEventListener("input", () => list.change({ ...wanted(), page: "" }));
filter.addEventListener("submit", (event) => event.preventDefault());
list.change(wanted());
