/** Keeps the library in step with its case, which a colleague can change or add the user to. */

import { get } from "../shared/api.js";
import { find, findAll, say } from "../shared/dom.js";
import { setPageZone } from "../shared/format.js";
import { pageCase } from "../shared/search-scope.js";

/** @returns {Promise<import("#api").Case | undefined>} Undefined for someone who is in none. */
export async function followCase() {
  const id = pageCase();
  const current = id ? await get(`cases/${id}/`) : (await get("cases/")).results[0];
  if (!current) return undefined;
  document.body.dataset.case = String(current.id);
  setPageZone(current.time_zone);
  for (const label of findAll("span[data-case-name]")) say(label, current.name);
  find("#edit-case").hidden = false;
  find("#no-case").hidden = true;
  // A camera is corrected and searched by its name, so help to spell it the same way each time.
  const cameras = find("#cameras");
  if (cameras.textContent !== current.cameras.join(""))
    cameras.replaceChildren(...current.cameras.map((name) => new Option(name)));
  return current;
}
