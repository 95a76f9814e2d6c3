/** Deleting something, once the server has said what would go with it. */

import { attempt, get, send } from "./api.js";
import { find, say, slotsOf } from "./dom.js";

/**
 * @param {HTMLElement} section
 * @param {string[]} lines
 */
function showLines(section, lines) {
  const items = lines.map((textContent) =>
    Object.assign(document.createElement("li"), { textContent }),
  );
  find("ul", section).replaceChildren(...items);
  section.hidden = !lines.length;
}

/**
 * @param {`videos/${number}/` | `${"searches" | "subjects" | "zones"}/${string}/`} path
 * @param {string} question
 * @returns {Promise<boolean>} Whether it was deleted.
 */
export async function askToDelete(path, question) {
  const dialog = find("dialog#delete-dialog");
  const slots = slotsOf(dialog, { yes: "button", no: "button" });
  const { refusal, goes, stays } = await get(`${path}deletion/`);
  say(slots.question, question);
  showLines(slots.goes, refusal ? [] : goes);
  showLines(slots.stays, refusal ? [] : stays);
  say(slots.error, refusal);
  slots.yes.hidden = Boolean(refusal);
  slots.yes.disabled = false;
  slots.no.onclick = () => dialog.close();
  dialog.showModal();
  return new Promise((resolve) => {
    let deleting = Promise.resolve(false);
    slots.yes.onclick = async () => {
      slots.yes.disabled = true;
      deleting = attempt(() => send("DELETE", path), slots.error);
      const isDeleted = await deleting;
      slots.yes.disabled = false;
      if (isDeleted) dialog.close();
    };
    dialog.onclose = () => resolve(deleting);
  });
}
