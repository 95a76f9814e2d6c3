/** Remembers unfinished uploads in this browser, so that they can carry on after a reload. */

import { get } from "../shared/api.js";
import { pageCase } from "../shared/search-scope.js";

/**
 * @typedef {object} Unfinished
 * @property {number} case 0 for someone who had no case yet.
 * @property {string} name
 * @property {boolean} inFolder Whether it was chosen as part of a folder.
 * @property {string} camera
 * @property {string} recorded
 * @property {Record<string, string>} urls Each begun file's address, by its fingerprint.
 */

const PREFIX = `upload/${document.body.dataset.user}/`;
const FINISHED = `finished/${PREFIX}`;
const SAMPLE_BYTES = 2 ** 16;

/**
 * What a file is known by when it is chosen again. Its first bytes count too, as recorders write
 * files of one name, size and date for each of their cameras.
 * @param {File} file
 */
export async function fingerprint(file) {
  const sample = new Uint8Array(await file.slice(0, SAMPLE_BYTES).arrayBuffer());
  const checksum = sample.reduce((sum, byte) => (Math.imul(sum, 31) + byte) | 0, 0);
  return [file.name, file.size, file.lastModified, checksum].join("/");
}

/**
 * @param {string} folder
 * @param {File[]} files Those of one source.
 */
export async function keyOf(folder, files) {
  return `${PREFIX}${folder}/${files.length}/${await fingerprint(files[0])}`;
}

export function unfinishedKeys() {
  return Object.keys(localStorage).filter(
    (key) => key.startsWith(PREFIX) && [0, pageCase()].includes(recall(key)?.case ?? 0),
  );
}

/**
 * @param {string} key
 * @returns {?Unfinished}
 */
export function recall(key) {
  return JSON.parse(localStorage.getItem(key) ?? "null");
}

/**
 * @param {string} key
 * @param {Unfinished} upload
 */
export function remember(key, upload) {
  store(key, upload);
}

/**
 * @param {string} key
 * @param {object} value
 */
function store(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // A large folder can fill the storage. Resuming then sends again what was not remembered.
  }
}

/** @param {string} key */
export function forget(key) {
  localStorage.removeItem(key);
  const keys = Object.keys(localStorage);
  if (keys.some((each) => each.startsWith(PREFIX))) return;
  for (const each of keys) if (each.startsWith(FINISHED)) localStorage.removeItem(each);
}

/**
 * It is remembered while any other is unfinished, as its folder will be chosen again.
 * @param {string} key
 * @param {number[]} videos The ids of the sources that it became.
 */
export function finish(key, videos) {
  store(FINISHED + key, videos);
  forget(key);
}

/**
 * Whether it was finished, and is still in this case.
 * @param {string} key
 */
export async function wasAdded(key) {
  const ids = /** @type {number[]} */ (JSON.parse(localStorage.getItem(FINISHED + key) ?? "[]"));
  const videos = await Promise.all(ids.map((id) => get(`videos/${id}/`).catch(() => null)));
  return ids.length > 0 && videos.every((video) => video?.case === pageCase());
}
