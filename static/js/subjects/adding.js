/** Making a subject of something, or adding it to one. Any page can call `addToSubject`. */

import { attempt, get, postForm } from "../shared/api.js";
import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { joined } from "../shared/format.js";
import { leaveFor } from "../shared/leaving.js";
import { outbox } from "../shared/outbox.js";

/** @import { SubjectSummary } from "#api" */

/**
 * @typedef {Parameters<typeof postForm>[1]} Origin As for a search: a `video` with a `frame` and
 *   a `box`, an `image` with a `box`, or the id of a `hit`, `visit`, `track` or `search`.
 */

/** @param {Origin} origin Whether it is itself a sighting, and not only something to search for. */
const isFootage = (origin) => ["video", "hit", "visit"].some((name) => name in origin);

/** The subjects of the page's case, by name. */
export async function listSubjects() {
  const { results } = await get(`subjects/?case=${document.body.dataset.case}&page_size=1000`);
  return results.sort((a, b) => a.name.localeCompare(b.name));
}

/** @param {SubjectSummary} subject */
export const asOption = ({ id, name, reference }) => new Option(joined(name, reference), id);

/**
 * Ask whose it is. A new subject's page opens, and after an addition this page stays.
 * @param {Origin} origin
 */
export async function addToSubject(origin) {
  const dialog = /** @type {HTMLDialogElement} */ (fromTemplate("#subject-dialog"));
  const slots = slotsOf(dialog, {
    which: "select",
    fields: "fieldset",
    name: "input",
    reference: "input",
    search: "input",
    save: "button",
    open: "a",
  });
  /** @type {SubjectSummary[]} */
  let subjects = [];
  const chosen = () => subjects.find(({ id }) => id === slots.which.value);
  const showChoice = () => {
    slots.fields.hidden = slots.fields.disabled = Boolean(chosen());
    slots.also.hidden = !chosen() || !isFootage(origin);
    const what = isFootage(origin) ? "Confirm and add" : "Add as a view";
    say(slots.save, chosen() ? what : "Make the subject");
  };
  const save = async () => {
    await outbox.flush(); // or it would not know of the last verdicts
    const subject = chosen();
    if (!subject) return leaveFor(() => make(origin, slots.name.value, slots.reference.value));
    const isView = !isFootage(origin) || slots.search.checked;
    await postForm(`subjects/${subject.id}/${isView ? "views" : "hits"}/`, origin);
    slots.question.hidden = slots.save.hidden = true;
    say(slots.added, `Added to ${subject.name}.`);
    say(slots.open, "Open the subject");
    slots.open.href = subject.page;
    say(slots.close, "Close");
    slots.close.focus();
  };

  slots.which.onchange = showChoice;
  slots.close.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  addEventListener("pagehide", () => dialog.close(), { once: true }); // or Back would bring it back
  let isSaving = false;
  find("form", dialog).onsubmit = async (event) => {
    event.preventDefault();
    if (isSaving) return;
    isSaving = true;
    await attempt(save, slots.error);
    isSaving = false;
  };
  document.body.append(dialog);
  dialog.showModal();
  await attempt(async () => (subjects = await listSubjects()), slots.error);
  slots.which.append(...subjects.map(asOption));
  slots.choice.hidden = !subjects.length;
}

/**
 * @param {Origin} origin
 * @param {string} name
 * @param {string} reference
 */
async function make(origin, name, reference) {
  // Anything but a picture says for itself which case it is of.
  const inCase = "image" in origin ? document.body.dataset.case : "";
  const fields = { ...origin, ...(inCase && { case: inCase }), name, reference };
  return (await postForm("subjects/", fields)).page;
}
