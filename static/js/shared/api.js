/** Talking to the server. Every failure becomes an ApiError whose message suits the user. */

import { find, findOptional, say } from "./dom.js";

/** @import { Box } from "../viewer/geometry.js" */
/** @import { Answer } from "./routes.js" */

/** The address of the library, under which every other page lies. */
export const ROOT = /** @type {string} */ (document.body.dataset.root);
export const API = new URL(`${ROOT}api/v1/`, location.href);
const UNREACHABLE = "The server cannot be reached. Check the connection.";
/** A browser has taken its own copy of a file by then. */
const DOWNLOAD_MS = 60_000;

export class ApiError extends Error {
  /**
   * @param {number} status The HTTP status, or 0 when there was no answer.
   * @param {?Record<string, string | string[] | Record<string, string[]>>} [body] By field.
   */
  constructor(status, body = null) {
    const messages = Object.values(body ?? {}).flatMap((field) =>
      typeof field === "string" ? field : Object.values(field).flat(),
    );
    if (status === 0) super(UNREACHABLE);
    else if (status === 401) super("You are signed out. Reload the page to sign in again.");
    else super(messages.join(" ") || `The server could not do this (error ${status}).`);
    this.status = status;
  }
}

/** Empty on a shared page, which only reads. */
export const csrfToken = () => findOptional("input[name=csrfmiddlewaretoken]")?.value ?? "";

/** @param {Record<string, string | number | Blob | (string | Blob)[]>} fields Arrays repeat. */
function formData(fields) {
  const data = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) {
      data.append(name, value instanceof Blob ? value : String(value));
    }
  }
  return data;
}

/**
 * The connection can fail before an answer, or part of the way through one.
 * @returns {never}
 */
function unreachable() {
  throw new ApiError(0);
}

/**
 * @param {string} path Relative to the API's root, or a whole address.
 * @param {RequestInit} [options]
 */
export async function request(path, options = {}) {
  const headers = { "X-CSRFToken": csrfToken(), ...options.headers };
  const response = await fetch(new URL(path, API), { ...options, headers }).catch(unreachable);
  if (response.redirected) throw new ApiError(401);
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => null));
  return response;
}

/**
 * @template {string} Path
 * @param {Path} path
 * @returns {Promise<Answer<"GET", Path>>}
 */
export async function get(path) {
  return (await request(path)).json().catch(unreachable);
}

/** @param {object} fields */
function asJson(fields) {
  return { headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) };
}

/**
 * @template {"POST" | "PATCH" | "DELETE"} Method
 * @template {string} Path
 * @param {Method} method
 * @param {Path} path
 * @param {object} [fields] Sent as JSON.
 * @param {RequestInit} [options]
 * @returns {Promise<Answer<Method, Path>>}
 */
export async function send(method, path, fields = {}, options = {}) {
  const response = await request(path, { method, ...asJson(fields), ...options });
  const answer = response.status === 204 ? null : await response.json().catch(unreachable);
  return answer;
}

/**
 * Post for a file, and give it to the browser to save.
 * @param {string} path
 * @param {object} fields
 * @returns {Promise<string>} Its name.
 */
export async function download(path, fields) {
  const response = await request(path, { method: "POST", ...asJson(fields) });
  const disposition = response.headers.get("Content-Disposition") ?? "";
  const [, plain, encoded] = disposition.match(/filename(?:="(.*)"|\*=utf-8''(.*))/) ?? [];
  const link = document.createElement("a");
  link.download = plain ?? decodeURIComponent(encoded);
  link.href = URL.createObjectURL(await response.blob().catch(unreachable));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
  return link.download;
}

/**
 * @param {string} path
 * @param {Parameters<typeof formData>[0]} [fields] Posted, when given.
 * @param {AbortSignal} [signal]
 * @returns {Promise<ImageBitmap>} The picture's pixels, just as the server sent them.
 */
export async function fetchPicture(path, fields, signal) {
  const sent = fields && { method: "POST", body: formData(fields) };
  const response = await request(path, { ...sent, signal });
  const file = await response.blob().catch(unreachable);
  return createImageBitmap(file, { colorSpaceConversion: "none" });
}

/**
 * @template {string} Path
 * @param {Path} path
 * @param {Parameters<typeof formData>[0]} fields They may hold files.
 * @returns {Promise<Answer<"POST", Path>>}
 */
export async function postForm(path, fields) {
  return (await request(path, { method: "POST", body: formData(fields) }))
    .json()
    .catch(unreachable);
}

/**
 * Run an action and put its failure, if it fails, into a notice.
 * @param {() => Promise<unknown>} action
 * @param {HTMLElement} [notice]
 * @returns {Promise<boolean>} Whether it succeeded.
 */
export async function attempt(action, notice = find("#page-error")) {
  say(notice, "");
  try {
    await action();
    return true;
  } catch (error) {
    // Throwing would leave the caller's button disabled, and the user with no word of it.
    if (!(error instanceof ApiError)) reportError(error);
    say(notice, /** @type {Error} */ (error).message);
    return false;
  }
}

/**
 * The address of the query page, opened at a frame with a box drawn.
 * @param {{video: ?number, frame: ?number, box: ?Box}} place
 */
export function framePage({ video, frame, box }) {
  return `${ROOT}videos/${video}/?frame=${frame}${box ? `&box=${box.map(Math.round)}` : ""}`;
}
