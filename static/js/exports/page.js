/** An export's page: its progress, the review of who is hidden, and then its film and its zip. */

import { API, attempt, ROOT, send } from "../shared/api.js";
import { confirmWith, dataOf, find, say } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { Poller } from "../shared/polling.js";
import "../shared/shortcuts.js";
import { isRunning } from "../shared/status.js";
import { offerStopping } from "../shared/stopping.js";
import { showContents } from "./contents.js";
import { Reviewing } from "./reviewing.js";
import { factsOf, stateOf } from "./wording.js";

/** @import { Export } from "#api" */

const POLL_MS = 500;
const IDLE_POLL_MS = 10_000; // a colleague may approve it, or delete its footage

const path = /** @type {const} */ (`exports/${dataOf("export")}/`);
const poller = new Poller();
const reviewing = new Reviewing(path);
const approve = find("button#approve");
const stopping = { cancel: find("button#cancel-export"), retry: find("button#retry-export") };

/** @param {Export} job */
function showFiles({ file, film, sha256 }) {
  const download = find("a#download");
  const player = find("video#film");
  download.href = file ?? "";
  download.hidden = !file;
  player.hidden = !file || !film;
  if (!player.hidden && !player.src) player.src = new URL(`${path}film/`, API).href;
  say(find("#zip-hash"), file && `The zip's SHA-256 is ${sha256}`);
}

/** @param {Export} job */
function show(job) {
  const inReview = job.status === "review";
  say(find("#export-state"), ...stateOf(job));
  say(find("#export-facts"), factsOf(job));
  say(find("#export-error"), job.cancelled ? "" : job.error);
  find("progress#export-progress").value = job.progress;
  find("#export-progress").hidden = find("#may-leave").hidden = !isRunning(job);
  find("#reviewing").hidden = find("#stretches").hidden = approve.hidden = !inReview;
  find("#outcome").hidden = inReview || !job.items.length;
  offerStopping(stopping, path, job, follow);
  stopping.retry.hidden ||= !job.items.length;
  showContents(find("#contents"), job, job.items);
  showFiles(job);
  if (inReview) reviewing.start(job.items);
  return isRunning(job) ? POLL_MS : IDLE_POLL_MS;
}

function follow() {
  poller.start(path, show);
}

async function mayApprove() {
  if (!(await reviewing.save())) return false;
  const unseen = count(reviewing.unseen, "stretch", "stretches");
  say(find("#unseen-title"), `You have not opened ${unseen}. Export anyway?`);
  return !reviewing.unseen || confirmWith("#unseen-dialog");
}

approve.onclick = async () => {
  approve.disabled = true;
  if (await mayApprove()) {
    await attempt(() => send("POST", `${path}approve/`, { edit_count: reviewing.editCount }));
    follow();
  }
  approve.disabled = false;
};
find("#delete-export").onclick = async () => {
  if (!(await confirmWith("#delete-dialog"))) return;
  if (await attempt(() => send("DELETE", path))) location.replace(`${ROOT}exports/`);
};
follow();
