/** Shows what a drop will become, and asks for each source's camera and recording time. */

import { send } from "../shared/api.js";
import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { count, fileSize, joined } from "../shared/format.js";
import { MomentField } from "../shared/moment.js";

/** @typedef {import("./uploads.js").Upload} Upload */

const dialog = find("#add-dialog");
const slots = slotsOf(dialog);
slots.cancel.addEventListener("click", () => dialog.close());

/**
 * @param {{name: string, stills: boolean, files: File[]}} source
 * @returns {{element: HTMLElement, camera: HTMLInputElement, read: () => Upload}}
 */
function sourceRow({ name, stills, files }) {
  const element = fromTemplate("#planned-source");
  const row = slotsOf(element);
  const recorded = new MomentField(element, "recorded");
  const size = fileSize(files.reduce((sum, file) => sum + file.size, 0));
  row.name.title = name;
  say(row.name, name);
  say(row.facts, joined(stills && count(files.length, "still"), size));
  const read = () => ({ name, stills, files, camera: row.camera.value, recorded: recorded.read() });
  return { element, camera: row.camera, read };
}

/**
 * @param {import("./files.js").Found[]} found
 * @param {(upload: Upload) => void} onAdd
 */
export async function askToAdd(found, onAdd) {
  const readable = found.flatMap(({ path, file }) => (file ? [{ path, file }] : []));
  /** @type {{sources: {name: string, stills: boolean, files: number[]}[], skipped: string[]}} */
  const plan = await send("POST", find("#main").dataset.plan, {
    paths: readable.map(({ path }) => path),
  });
  const rows = plan.sources.map((source) =>
    sourceRow({ ...source, files: source.files.map((place) => readable[place].file) }),
  );
  const unreadable = found
    .filter(({ file }) => !file)
    .map(({ path }) => `${path} (cannot be opened)`);
  const skipped = [...unreadable, ...plan.skipped];

  slots.sources.replaceChildren(...rows.map(({ element }) => element));
  say(find("#add-title"), rows.length ? "Add footage" : "There is no footage in what you chose");
  say(slots.add, rows.length ? `Add ${count(rows.length, "source")}` : "");
  slots.explanation.hidden = !rows.length;
  slots.all.hidden = rows.length < 2;
  slots.camera.value = "";
  slots.camera.oninput = () => rows.forEach(({ camera }) => (camera.value = slots.camera.value));
  slots.skipped.hidden = !skipped.length;
  slots.skipped.open = skipped.length <= 5;
  say(slots["skipped-count"], `${count(skipped.length, "file")} will be skipped`);
  say(slots["skipped-names"], skipped.join("\n"));
  find("form", dialog).onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    dialog.close();
    rows.forEach((row) => onAdd(row.read()));
  };
  dialog.showModal();
}
