/** Shows what a drop will become, and asks for each source's camera and recording time. */

import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { count, fileSize, joined } from "../shared/format.js";
import { MomentField } from "../shared/moment.js";
import { totalSize } from "./files.js";
import { planSources } from "./planning.js";
import { keyOf, recall } from "./unfinished.js";

/** @typedef {import("./uploads.js").Upload} Upload */

const dialog = find("dialog#add-dialog");
const slots = slotsOf(dialog, { camera: "input", skipped: "details" });
slots.cancel.addEventListener("click", () => dialog.close());

/**
 * @param {{name: string, stills: boolean}} source
 * @param {{path: string, file: File}[]} found
 * @returns {Promise<{element: HTMLElement, camera: HTMLInputElement, read: () => Upload}>}
 */
async function sourceRow({ name, stills }, found) {
  const element = fromTemplate("#planned-source");
  const row = slotsOf(element, { camera: "input" });
  const recorded = new MomentField(element, "recorded");
  const files = found.map(({ file }) => file);
  const folder = found[0].path.split("/").slice(0, -1).join("/");
  const key = await keyOf(folder, files);
  const earlier = recall(key);
  const amount = joined(stills && count(files.length, "still"), fileSize(totalSize(files)));
  say(row.name, (row.name.title = name));
  say(row.facts, joined(amount, earlier && "Carries on where it stopped", folder));
  if (earlier) {
    const [date, time = ""] = earlier.recorded.split("T");
    row.camera.value = earlier.camera;
    recorded.time.value = time;
    recorded.setDate(date);
  }
  const fixed = { key, name, stills, files, folder };
  const read = () => ({ ...fixed, camera: row.camera.value, recorded: recorded.read() });
  return { element, camera: row.camera, read };
}

/**
 * @param {import("./files.js").Found[]} found
 * @param {(upload: Upload) => void} onAdd
 */
export async function askToAdd(found, onAdd) {
  const readable = found.flatMap(({ path, file }) => (file ? [{ path, file }] : []));
  const plan = await planSources(readable);
  /** @type {Awaited<ReturnType<typeof sourceRow>>[]} */
  const rows = [];
  for (const source of plan.sources) {
    const members = source.files.map((place) => readable[place]);
    rows.push(await sourceRow(source, members));
  }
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
  slots.camera.oninput = () => {
    for (const { camera } of rows) camera.value = slots.camera.value;
  };
  slots.skipped.hidden = !skipped.length;
  slots.skipped.open = skipped.length <= 5;
  say(slots["skipped-count"], `${count(skipped.length, "file")} will be skipped`);
  say(slots["skipped-names"], skipped.join("\n"));
  find("form", dialog).onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    for (const row of rows) onAdd(row.read());
  };
  dialog.showModal();
}
