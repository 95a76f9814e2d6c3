/** The dialogs that merge two subjects, and split one. */

import { attempt, send } from "../shared/api.js";
import { find, fromTemplate, say, showImage, slotsOf } from "../shared/dom.js";
import { leaveFor } from "../shared/leaving.js";
import { outbox } from "../shared/outbox.js";
import { asOption, listSubjects } from "./adding.js";
import { titleOf } from "./chronology.js";

/** @import { ChronologyEntry, Subject } from "#api" */

/**
 * Open a dialog whose form leads to a subject's page.
 * @param {HTMLDialogElement} dialog
 * @param {(fields: FormData) => Promise<Subject>} save
 */
function ask(dialog, save) {
  const [form, { error, close }] = [find("form", dialog), slotsOf(dialog)];
  form.reset();
  say(error, "");
  close.onclick = () => dialog.close();
  form.onsubmit = (event) => {
    event.preventDefault();
    const make = async () => {
      await outbox.flush();
      return (await save(new FormData(form))).page;
    };
    attempt(() => leaveFor(make), error);
  };
  dialog.showModal();
}

/**
 * @param {Subject} subject
 * @param {string} [other] The id of the one to suggest.
 */
export async function openMerge({ id }, other = "") {
  const dialog = find("dialog#merge-dialog");
  const { which, error } = slotsOf(dialog, { which: "select" });
  ask(dialog, (fields) => send("POST", `subjects/${id}/merge/`, Object.fromEntries(fields)));
  await attempt(async () => {
    const others = (await listSubjects()).filter((each) => each.id !== id);
    which.replaceChildren(new Option("Choose a subject", ""), ...others.map(asOption));
    which.value = other;
  }, error);
}

/**
 * @param {string} name Of the form's field.
 * @param {{id: number, crop: ?string}} item
 * @param {string} label
 */
function choice(name, { id, crop }, label) {
  const element = fromTemplate("#split-choice");
  Object.assign(find("input", element), { name, value: id });
  showImage(find("img", element), crop);
  say(find("span", element), label);
  return element;
}

/**
 * @param {Subject} subject
 * @param {ChronologyEntry[]} entries
 */
export function openSplit({ id, views }, entries) {
  const dialog = find("dialog#split-dialog");
  const slots = slotsOf(dialog);
  const rows = entries.map((entry) => choice("hits", entry, titleOf(entry)));
  slots.hits.replaceChildren(...rows);
  slots.views.replaceChildren(
    ...views.map((view, place) => {
      const row = choice("views", view, `View ${place + 1}`);
      row.onchange = () => {
        for (const own of rows.filter((_, at) => entries[at].view === view.id)) {
          find("input", own).checked = find("input", row).checked;
        }
      };
      return row;
    }),
  );
  ask(dialog, (fields) => {
    const chosen = { views: fields.getAll("views"), hits: fields.getAll("hits") };
    return send("POST", `subjects/${id}/split/`, { name: fields.get("name"), ...chosen });
  });
}
