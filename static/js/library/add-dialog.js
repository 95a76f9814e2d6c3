/** Shows what a drop will become, and asks for each source's camera and recording time. */

import { postForm, send } from "../shared/api.js";
import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { count, fileSize, joined } from "../shared/format.js";
import { MomentField } from "../shared/moment.js";
import { totalSize } from "./files.js";
import { keyOf, recall } from "./unfinished.js";

/** @typedef {import("./uploads.js").Upload} Upload */

const HEAD_BYTES = 2 ** 20;

const dialog = find("#add-dialog");
const slots = slotsOf(dialog);
slots.cancel.addEventListener("click", () => dialog.close());

/**
 * @param {{name: string, stills: boolean}} source
 * @param {{path: string, file: File}[]} found
 * @returns {Promise<{element: HTMLElement, camera: HTMLInputElement, read: () => Upload}>}
 */
async function sourceRow({ name, stills }, found) {
  const element = fromTemplate("#planned-source");
  const row = slotsOf(element);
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
  const fixed = { key, name, stills, files, inFolder: folder !== "" };
  const read = () => ({ ...fixed, camera: row.camera.value, recorded: recorded.read() });
  return { element, camera: row.camera, read };
}

/**
 * Recorders and their players both use suffixes of their own, so only the content tells.
 * @param {File} file
 * @param {boolean} nearPlayer
 */
async function isFootage(file, nearPlayer) {
  const fields = { head: file.slice(0, HEAD_BYTES), size: file.size, near_player: String(nearPlayer) };
  return (await postForm(find("#main").dataset.sample, fields)).footage;
}

/**
 * @param {import("./files.js").Found[]} found
 * @param {(upload: Upload) => void} onAdd
 */
export async function askToAdd(found, onAdd) {
  const readable = found.flatMap(({ path, file }) => (file ? [{ path, file }] : []));
  /**
   * @type {{skipped: string[], sources: {name: string, stills: boolean, files: number[],
   *   unsure: boolean, near_player: boolean}[]}}
   */
  const plan = await send("POST", find("#main").dataset.plan, {
    paths: readable.map(({ path }) => path),
  });
  const rows = [];
  for (const source of plan.sources) {
    const members = source.files.map((place) => readable[place]);
    const [{ path, file }] = members;
    if (source.unsure && !(await isFootage(file, source.near_player))) plan.skipped.push(path);
    else rows.push(await sourceRow(source, members));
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
