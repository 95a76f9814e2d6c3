/** Shows what a drop will become, and asks for each source's camera and recording time. */

import { attempt, send } from "../shared/api.js";
import { dataOf, find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { count, fileSize, joined, offset } from "../shared/format.js";
import { MomentField } from "../shared/moment.js";
import { followCase } from "./current-case.js";
import { totalSize } from "./files.js";
import { planSources } from "./planning.js";
import { keyOf, recall, wasAdded } from "./unfinished.js";

/** @import { Case } from "#api" */
/** @typedef {import("./uploads.js").Upload} Upload */
/** @typedef {Awaited<ReturnType<typeof sourceRow>>} SourceRow */

const dialog = find("dialog#add-dialog");
const slots = slotsOf(dialog, { camera: "input", skipped: "details" });
slots.cancel.addEventListener("click", () => dialog.close());

/**
 * @param {import("./planning.js").PlannedSource} source
 * @param {import("./planning.js").Chosen[]} found
 * @param {File[]} sidecars
 */
async function sourceRow({ name, stills, camera }, found, sidecars) {
  const element = fromTemplate("#planned-source");
  const row = slotsOf(element, { camera: "input" });
  const recorded = new MomentField(element, "recorded", { needsTime: true });
  const files = found.map(({ file }) => file);
  const folder = found[0].path.split("/").slice(0, -1).join("/");
  const key = await keyOf(folder, files);
  const earlier = recall(key);
  const amount = joined(
    stills && count(files.length, "still"),
    sidecars.length > 0 && count(sidecars.length, "sidecar"),
    fileSize(totalSize(files)),
  );
  say(row.name, (row.name.title = name));
  say(row.facts, joined(amount, earlier && "Carries on where it stopped", folder));
  row.facts.title = folder;
  row.camera.value = earlier?.camera ?? camera;
  if (earlier) recorded.restore(earlier.recorded);
  const fixed = { key, name, stills, files, sidecars, folder, found };
  const read = () => ({ ...fixed, camera: row.camera.value, recorded: recorded.read() });
  return { key, element, slots: row, recorded, read };
}

/**
 * @param {SourceRow[]} rows
 * @param {Case | undefined} into
 */
function noteCorrections(rows, into) {
  const corrections = Object.entries(into?.camera_corrections ?? {});
  for (const { slots: row } of rows) {
    const typed = row.camera.value.trim().toLowerCase();
    const found = corrections.find(([camera]) => camera.toLowerCase() === typed);
    say(row.correction, found && `This camera's clock is corrected by ${offset(found[1])}.`);
  }
}

/**
 * Have the server read the typed times now, and not after hours of sending.
 * @param {SourceRow[]} rows
 * @param {Case | undefined} into
 * @returns {Promise<Upload[]>} None if any time is refused.
 */
async function checked(rows, into) {
  const told = rows.map(({ read }) => read());
  const times = told.map(({ recorded }) => recorded).filter(Boolean);
  const answers = /** @type {{time: string, error: string}[]} */ (
    times.length ? await send("POST", dataOf("times"), { case: into?.id, times }) : []
  );
  const read = told.map(({ recorded }) => answers[times.indexOf(recorded)]);
  for (const [place, row] of rows.entries()) say(row.slots.refusal, read[place]?.error);
  const refused = rows.find((_, place) => read[place]?.error);
  refused?.recorded.time.focus();
  refused?.element.scrollIntoView({ block: "nearest" });
  if (refused) return [];
  return told.map((each, place) => ({ ...each, case: into?.id ?? 0, time: read[place]?.time }));
}

/** @param {import("./files.js").Found[]} found */
async function plan(found) {
  const readable = found.flatMap(({ path, file }) => (file ? [{ path, file }] : []));
  const { sources, skipped } = await planSources(readable);
  /** @type {SourceRow[]} */
  const rows = [];
  for (const source of sources) {
    const members = source.files.map((place) => readable[place]);
    const sidecars = source.sidecars.map((place) => readable[place].file);
    const row = await sourceRow(source, members, sidecars);
    if (!(await wasAdded(row.key))) rows.push(row);
  }
  const unreadable = found
    .filter(({ file }) => !file)
    .map(({ path }) => `${path} (cannot be opened)`);
  return { rows, finished: sources.length - rows.length, skipped: [...unreadable, ...skipped] };
}

/**
 * @param {import("./files.js").Found[]} found
 * @param {(upload: Upload) => void} onAdd
 */
export async function askToAdd(found, onAdd) {
  let into = await followCase();
  const { rows, finished, skipped } = await plan(found);
  const showCase = () => {
    const nothing = `There is no ${finished ? "new " : ""}footage in what you chose`;
    const title = into ? `Add footage to ${into.name}` : "Add footage to a case of your own";
    say(find("#add-title"), rows.length ? title : nothing);
    noteCorrections(rows, into);
  };
  showCase();
  slots.sources.replaceChildren(...rows.map(({ element }) => element));
  say(slots.add, rows.length ? `Add ${count(rows.length, "source")}` : "");
  say(slots.finished, finished ? `Added already, and left out: ${count(finished, "source")}.` : "");
  say(slots.error, "");
  slots.explanation.hidden = !rows.length;
  slots.all.hidden = rows.length < 2;
  slots.camera.value = "";
  slots.camera.oninput = () => {
    for (const row of rows) row.slots.camera.value = slots.camera.value;
  };
  slots.skipped.hidden = !skipped.length;
  slots.skipped.open = skipped.length <= 5;
  say(slots["skipped-count"], `${count(skipped.length, "file")} will be skipped`);
  say(slots["skipped-names"], skipped.join("\n"));

  const submit = async () => {
    const before = into;
    into = await followCase();
    if (into && (into.id !== before?.id || into.time_zone !== before.time_zone)) {
      showCase();
      const change = `This will now go to ${into.name}, whose times are in ${into.time_zone}.`;
      return say(slots.error, `${change} Check the times, and add it again.`);
    }
    const uploads = await checked(rows, into);
    if (!uploads.length || !dialog.open) return;
    dialog.close();
    for (const upload of uploads) onAdd(upload);
  };
  const form = find("form", dialog);
  form.oninput = () => noteCorrections(rows, into);
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(submit, slots.error);
  };
  dialog.showModal();
}
