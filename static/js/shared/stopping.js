/** The buttons that cancel a piece of work, or try it again. */

import { attempt, send } from "./api.js";
import { isRunning } from "./status.js";

/**
 * Have a button post to an address, once at a time.
 * @param {HTMLButtonElement} button
 * @param {string} path
 * @param {() => void} onChanged Also called after a refusal, which means that the page is behind.
 */
export function postOnPress(button, path, onChanged) {
  button.onclick = async () => {
    button.disabled = true;
    await attempt(() => send("POST", path));
    button.disabled = false;
    onChanged();
  };
}

/**
 * Show whichever button applies.
 * @param {Record<"cancel" | "retry", HTMLButtonElement>} buttons
 * @param {string} path The work's address in the API.
 * @param {{status: string}} work
 * @param {() => void} onChanged
 */
export function offerStopping({ cancel, retry }, path, { status }, onChanged) {
  cancel.hidden = !isRunning({ status });
  retry.hidden = status !== "failed";
  postOnPress(cancel, `${path}cancel/`, onChanged);
  postOnPress(retry, `${path}retry/`, onChanged);
}
