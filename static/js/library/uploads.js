/** Sends sources to the server one after another, showing the progress or failure of each. */

import { postForm } from "../shared/api.js";
import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { count } from "../shared/format.js";

/** @typedef {{name: string, stills: boolean, files: File[], camera: string, recorded: string}} Upload */

export class UploadQueue {
  #queue = Promise.resolve();
  #unfinished = 0;

  /** @param {() => void} onAdded */
  constructor(onAdded) {
    this.onAdded = onAdded;
    find("#clear-uploads").addEventListener("click", () => {
      find("#upload-list").replaceChildren();
      this.#summarise();
    });
    window.addEventListener("beforeunload", (event) => {
      if (this.#unfinished) event.preventDefault();
    });
  }

  /** @param {Upload} upload */
  add(upload) {
    const row = fromTemplate("#upload");
    const slots = slotsOf(row);
    const cancel = new AbortController();
    /** @param {string} reason */
    const offerRetry = (reason) => {
      row.dataset.tone = "error";
      say(slots.state, reason);
      say(slots.action, "Try again");
      slots.action.onclick = () => {
        row.remove();
        this.add(upload);
      };
    };
    say(slots.name, upload.name);
    say(slots.state, "Waiting");
    say(slots.action, "Cancel");
    slots.action.onclick = () => {
      cancel.abort();
      offerRetry("Cancelled");
    };
    find("#upload-list").append(row);

    this.#unfinished += 1;
    this.#summarise();
    this.#queue = this.#queue.then(async () => {
      try {
        cancel.signal.throwIfAborted();
        await this.#send(upload, row, cancel.signal);
      } catch (error) {
        if (!cancel.signal.aborted) offerRetry(/** @type {Error} */ (error).message);
      }
      this.#unfinished -= 1;
      this.#summarise();
    });
  }

  /**
   * @param {Upload} upload
   * @param {HTMLElement} row
   * @param {AbortSignal} signal
   */
  async #send({ name, stills, files, camera, recorded }, row, signal) {
    const { progress, state, action } = slotsOf(row);
    const fields = { file: files, camera, ...(stills && { name }), ...(recorded && { recorded }) };
    /** @param {number} fraction */
    const onProgress = (fraction) => {
      progress.value = fraction;
      say(state, fraction < 1 ? `${Math.floor(fraction * 100)}%` : "Storing…");
      // Once all of it is sent, the server keeps it whatever the browser does.
      action.hidden = fraction === 1;
    };
    const video = await postForm("videos/", fields, { onProgress, signal });
    if (video.duplicate) say(state, "Already in the library, so nothing was added", "warning");
    else row.remove();
    this.onAdded();
  }

  #summarise() {
    const title = this.#unfinished ? `Uploading ${count(this.#unfinished, "source")}` : "Not added";
    say(find("#uploads-title"), title);
    find("#clear-uploads").hidden = this.#unfinished > 0;
    find("#uploads").hidden = !find("#upload-list").children.length;
  }
}
