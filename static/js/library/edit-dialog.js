/** Changing a source's camera, time and sampling rate, indexing it again, or deleting it. */

import { attempt, send } from "../shared/api.js";
import { copyText } from "../shared/clipboard.js";
import { askToDelete } from "../shared/deleting.js";
import { find, say, slotsOf } from "../shared/dom.js";
import { clockTime, count, fileSize, joined, samplingRate } from "../shared/format.js";
import { MomentField } from "../shared/moment.js";
import { correctedTime, timeOrigin } from "../shared/recording.js";
import { hashesOf } from "./hashes.js";

/** @import { Video } from "#api" */

const RATES = [2, 5, 10, 0];

const dialog = find("dialog#edit-dialog");
const slots = slotsOf(dialog, { camera: "input", rate: "select" });
const recorded = new MomentField(dialog, "recorded", { needsTime: true });
/** @type {?Video} */
let edited = null;
slots.cancel.addEventListener("click", () => dialog.close());
slots.copy.addEventListener("click", () => copyText(slots.hash.textContent, slots.copy));

/**
 * @param {Video} video
 * @param {() => void} onChanged
 */
export function editSource(video, onChanged) {
  const path = /** @type {const} */ (`videos/${video.id}/`);
  const { frame_count: frames, width, height, samples_per_second: rate } = video;
  const shape = video.kind === "video" && width && `${width} × ${height}`;
  say(slots.name, (slots.name.title = video.path));
  say(slots.zone, video.time_zone);
  say(slots.facts, joined(frames && count(frames, "frame"), shape, fileSize(video.size)));
  say(slots.hash, "");
  edited = video;
  attempt(async () => {
    const hashes = await hashesOf(video);
    // A large folder's come slowly, and must not pass for those of a source opened since.
    if (video === edited) say(slots.hash, hashes);
  }, slots.error);
  const corrected = correctedTime(video);
  say(slots.origin, joined(timeOrigin(video), corrected && `corrected to ${corrected}`));
  say(slots.error, "");
  slots.camera.value = video.camera;
  recorded.write(video.recorded, video.time_zone);
  slots.shift.hidden = video.kind !== "stills" || !video.recorded_in_file;
  const recordedBefore = recorded.read();
  const inFile = video.time_source === "user" && video.recorded_in_file;
  say(slots.restore, inFile ? `Use the file's time, ${clockTime(inFile, 0, video.time_zone)}` : "");
  slots.sampling.hidden = video.kind === "stills";
  slots.rate.replaceChildren(
    ...[...new Set([...RATES, rate])].map(
      (choice) => new Option(samplingRate(choice), String(choice), false, choice === rate),
    ),
  );
  slots.delete.hidden = !video.can_delete;

  /** @param {() => Promise<unknown>} action */
  const finish = async (action) => {
    if (await attempt(action, slots.error)) dialog.close();
    onChanged();
  };
  /** @param {boolean} reindex */
  const save = async (reindex) => {
    // What is untouched is left out, as a colleague may have changed it since.
    const time = recorded.read() === recordedBefore ? {} : { recorded: recorded.read() || null };
    const camera = slots.camera.value === video.camera ? {} : { camera: slots.camera.value };
    await send("PATCH", path, { ...camera, ...time });
    const chosen = Number(slots.rate.value);
    if (reindex || chosen !== rate)
      await send("POST", `${path}reindex/`, chosen === rate ? {} : { samples_per_second: chosen });
  };
  const form = find("form", dialog);
  form.onsubmit = (event) => {
    event.preventDefault();
    finish(() => save(false));
  };
  slots.restore.onclick = () => finish(() => send("PATCH", path, { recorded: inFile }));
  slots.reindex.onclick = () => form.reportValidity() && finish(() => save(true));
  slots.delete.onclick = () =>
    attempt(async () => {
      if (await askToDelete(path, "Delete this footage?")) dialog.close();
      onChanged();
    }, slots.error);
  dialog.showModal();
}
