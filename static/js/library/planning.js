/** Asking the server which sources the chosen files make. It decides as `ingest` does. */

import { postForm, send } from "../shared/api.js";
import { dataOf } from "../shared/dom.js";

/** @typedef {{path: string, file: File}} Chosen */
/** @typedef {{file: number, near_player: boolean}} Unsure */
/** @typedef {{name: string, stills: boolean, files: number[], sidecars: number[], camera: string}} PlannedSource */
/** @typedef {{sources: PlannedSource[], skipped: string[], unsure: Unsure[]}} Plan */

/** Most files tell what they are at once. The rest send as much as the server ever reads. */
const HEAD_BYTES = [512, Number(dataOf("mostBytesRead"))];
const BYTES_AT_ONCE = 8 * 2 ** 20;
const FILES_AT_ONCE = 200;

/**
 * @param {Chosen[]} chosen
 * @returns {Promise<Plan>} It gives files by their places in `chosen`.
 */
export async function planSources(chosen) {
  const paths = chosen.map(({ path }) => path);
  /** @type {(?string)[]} */
  const kinds = paths.map(() => null);
  const plan = async () =>
    /** @type {Plan} */ (await send("POST", dataOf("plan"), { paths, kinds }));
  const byName = await plan();
  for (const length of HEAD_BYTES) {
    const unsure = byName.unsure.filter(({ file }) => !kinds[file]);
    const most = Math.min(FILES_AT_ONCE, Math.floor(BYTES_AT_ONCE / length));
    while (unsure.length) {
      const batch = unsure.splice(0, most);
      const told = await kindsOf(batch, chosen, length);
      for (const [at, { file }] of batch.entries()) kinds[file] = told[at];
    }
  }
  return byName.unsure.length ? plan() : byName;
}

/**
 * @param {Unsure[]} batch
 * @param {Chosen[]} chosen
 * @param {number} length How much of each to send.
 */
async function kindsOf(batch, chosen, length) {
  const files = batch.map(({ file }) => chosen[file].file);
  const answer = await postForm(dataOf("sample"), {
    name: files.map(({ name }) => name),
    size: files.map(({ size }) => String(size)),
    head: await Promise.all(files.map((file) => headOf(file, length))),
    near_player: batch.map(({ near_player }) => String(near_player)),
  });
  return /** @type {(?string)[]} */ (answer);
}

/**
 * A file that cannot be opened gives nothing, which leaves its kind unknown and has it skipped.
 * @param {File} file
 * @param {number} length
 */
async function headOf(file, length) {
  const head = file.slice(0, length).arrayBuffer();
  return new Blob([await head.catch(() => "")]);
}

/**
 * Files that are named as pictures are sent unread, so that a large folder starts at once.
 * @param {string[]} uploads The ids of such files.
 * @returns {Promise<string[]>} Those that turned out to be videos.
 */
export async function videosAmong(uploads) {
  return /** @type {string[]} */ (await send("POST", dataOf("videos"), { upload: uploads }));
}
