/** The field in which members name a search. */

import { attempt, send } from "../shared/api.js";
import { find } from "../shared/dom.js";

/** @param {import("#api").SearchResult} search */
export function offerNaming({ id, name = "" }) {
  const field = find("input#search-name");
  const plainTitle = document.title;
  let saved = "";
  /** @param {string} known What the server now has. */
  const keep = (known) => {
    saved = known;
    document.title = known ? `${known} · ${plainTitle}` : plainTitle;
  };
  keep(name);
  field.value = name;
  field.disabled = false;
  // On leaving and not on change, so that a name that was not saved is tried again.
  const save = () => {
    const name = field.value.trim();
    if (name === saved) return;
    attempt(async () => {
      await send("PATCH", `searches/${id}/`, { name }, { keepalive: true });
      keep(name);
    }, find("#name-error"));
  };
  field.addEventListener("blur", save);
  addEventListener("pagehide", save);
  field.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault(); // it lies in the form that searches again
    if (event.key === "Escape") field.value = saved;
    field.blur();
  });
}
