/** Sends sources to the server one after another, showing the progress or outcome of each. */

import { ApiError, send } from "../shared/api.js";
import { copyText } from "../shared/clipboard.js";
import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { count, fileSize } from "../shared/format.js";
import { totalSize } from "./files.js";
import { hashesOf } from "./hashes.js";
import { videosAmong } from "./planning.js";
import { discard, transfer } from "./transfer.js";
import { fingerprint, finish, forget, recall, remember, unfinishedKeys } from "./unfinished.js";

/**
 * @typedef {object} Upload
 * @property {string} key
 * @property {number} case 0 for someone who has no case yet.
 * @property {string} name
 * @property {string} folder
 * @property {boolean} stills
 * @property {File[]} files
 * @property {import("./planning.js").Chosen[]} found The same, as they were chosen.
 * @property {File[]} sidecars Text files that give their times.
 * @property {string} camera
 * @property {string} recorded As it was typed.
 * @property {string} [time] The same, with its offset from UTC.
 */

class Row {
  element = fromTemplate("#upload");
  slots = slotsOf(this.element, { progress: "progress" });

  /** @param {string} name */
  constructor(name) {
    say(this.slots.name, (this.slots.name.title = name));
    find("#upload-list").append(this.element);
  }

  /**
   * @param {"sending" | "stopped" | "done"} stage
   * @param {string} text
   * @param {string} tone
   * @param {Record<string, (button: HTMLElement) => void>} actions At most two, by label.
   */
  show(stage, text, tone, actions = {}) {
    this.element.dataset.stage = stage;
    say(this.slots.state, text, tone);
    [this.slots.second, this.slots.first].forEach((button, place) => {
      const [label, action] = Object.entries(actions).reverse()[place] ?? [];
      say(button, label);
      button.onclick = () => action?.(button);
    });
  }
}

export class UploadQueue {
  #queue = Promise.resolve();
  /** @type {Map<string, Row>} */
  #rows = new Map();

  /**
   * @param {() => void} onAdded
   * @param {(upload: Upload) => void} onAmend Asks for its details again.
   */
  constructor(onAdded, onAmend) {
    this.onAdded = onAdded;
    this.onAmend = onAmend;
    find("#clear-uploads").addEventListener("click", () => {
      for (const key of this.#keysAt("done")) this.#drop(key);
    });
    window.addEventListener("beforeunload", (event) => {
      if (this.sending) event.preventDefault();
    });
    for (const key of unfinishedKeys()) this.#offerToResume(key);
    this.#summarise();
  }

  get sending() {
    return this.#keysAt("sending").length;
  }

  /** @param {string} stage */
  #keysAt(stage) {
    return [...this.#rows].flatMap(([key, row]) =>
      row.element.dataset.stage === stage ? key : [],
    );
  }

  /**
   * @param {string} key
   * @param {string} name
   */
  #newRow(key, name) {
    const row = new Row(name);
    this.#rows.get(key)?.element.remove();
    this.#rows.set(key, row);
    return row;
  }

  /** @param {string} key */
  #drop(key) {
    discard(Object.values(recall(key)?.urls ?? {}));
    forget(key);
    this.#rows.get(key)?.element.remove();
    this.#rows.delete(key);
    this.#summarise();
  }

  /**
   * A page may not open a file by itself, so the user has to choose it again.
   * @param {string} key
   */
  #offerToResume(key) {
    const { name, inFolder } = /** @type {import("./unfinished.js").Unfinished} */ (recall(key));
    const advice = `Interrupted. Choose the same ${inFolder ? "folder" : "files"} to carry on.`;
    this.#newRow(key, name).show("stopped", advice, "warning", {
      Discard: () => this.#drop(key),
      Resume: () => find(inFolder ? "#pick-folder" : "#pick-files").click(),
    });
  }

  /** @param {Upload} upload */
  add(upload) {
    const { key, name, folder, camera, recorded } = upload;
    if (this.#rows.get(key)?.element.dataset.stage === "sending") return;
    const urls = recall(key)?.urls ?? {};
    const unfinished = { case: upload.case, name, inFolder: !!folder, camera, recorded, urls };
    remember(key, unfinished);
    const row = this.#newRow(key, folder && !upload.stills ? `${folder}/${name}` : name);
    const pause = new AbortController();
    /** @type {(reason: string, tone: string, label: string, action?: () => void) => void} */
    const stop = (reason, tone, label, action = () => this.add(upload)) => {
      // Discard must not take Pause's place on the right, or a double click would lose the upload.
      const actions = { Discard: () => this.#drop(key), [label]: action };
      row.show("stopped", reason, tone, actions);
      this.#summarise();
    };
    row.show("sending", "Waiting", "", { Pause: () => pause.abort() });
    pause.signal.addEventListener("abort", () => stop("Paused", "", "Resume"));
    this.#summarise();
    this.#queue = this.#queue.then(async () => {
      try {
        const ids = await this.#sendFiles(upload, unfinished, row, pause.signal);
        await this.#store(upload, ids, row);
      } catch (error) {
        if (pause.signal.aborted) return;
        const { message } = /** @type {Error} */ (error);
        // What was sent is kept, so a refused detail can be mended without sending it again.
        if (error instanceof ApiError && error.status === 400)
          stop(message, "error", "Edit", () => this.onAmend(upload));
        else stop(message, "error", "Try again");
      }
    });
  }

  /**
   * @param {Upload} upload
   * @param {import("./unfinished.js").Unfinished} unfinished
   * @param {Row} row
   * @param {AbortSignal} signal
   */
  async #sendFiles({ key, files: footage, sidecars }, unfinished, { slots }, signal) {
    const files = [...footage, ...sidecars];
    const total = totalSize(files);
    const ids = [];
    let sent = 0;
    for (const file of files) {
      const known = await fingerprint(file);
      const id = await transfer(file, {
        url: unfinished.urls[known],
        signal,
        onBegun(url) {
          unfinished.urls[known] = url;
          if (!signal.aborted) remember(key, unfinished);
        },
        onProgress(bytes) {
          slots.progress.value = total ? (sent + bytes) / total : 1;
          say(slots.state, `${fileSize(sent + bytes)} of ${fileSize(total)}`);
        },
        onDropped: () => say(slots.state, "The connection dropped. Trying again…", "warning"),
      });
      ids.push(id);
      sent += file.size;
    }
    return ids;
  }

  /**
   * @param {Upload} upload
   * @param {string[]} sent The ids of its files, and then of its sidecars.
   * @param {Row} row
   */
  async #store({ key, case: into, name, stills, folder, camera, time, files }, sent, row) {
    const [ids, sidecars] = [sent.slice(0, files.length), sent.slice(files.length)];
    row.show("sending", "Storing and hashing…", "");
    const details = {
      folder,
      camera,
      ...(into && { case: into }),
      recorded: time,
    };
    const videos = stills ? await videosAmong(ids) : ids;
    const pictures = ids.filter((id) => !videos.includes(id));
    const sources = [
      ...videos.map((id) => ({ upload: [id] })),
      ...(pictures.length ? [{ upload: pictures, name }] : []),
    ];
    const added = [];
    for (const source of sources)
      added.push(
        await send("POST", "videos/", {
          ...details,
          ...source,
          sidecar_upload: source === sources.at(-1) ? sidecars : [],
        }),
      );
    const total = added.flatMap(({ sources }) => sources).length;
    const made = added.map(({ id }) => id);
    finish(key, made);
    if (added.every(({ duplicate }) => duplicate))
      say(row.slots.outcome, "Already here", "warning");
    else say(row.slots.outcome, total > 1 ? `Added as ${total} sources` : "Added", "good");
    const hashes = (await Promise.all(added.map(hashesOf))).join("\n");
    row.show("done", hashes, "", { "Copy SHA-256": (button) => copyText(hashes, button) });
    this.#summarise();
    this.onAdded();
  }

  #summarise() {
    const title = this.sending ? `Uploading ${count(this.sending, "source")}` : "Uploads";
    say(find("#uploads-title"), title);
    find("#clear-uploads").hidden = !this.#keysAt("done").length;
    find("#uploads").hidden = !this.#rows.size;
  }
}
