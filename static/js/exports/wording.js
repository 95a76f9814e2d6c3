/** What the pages say about an export. */

import { clockTime, fileSize, joined } from "../shared/format.js";

/** @import { ExportSummary } from "#api" */

/**
 * @param {ExportSummary} job
 * @returns {[string, string]} Its state, and the tone.
 */
export function stateOf({ status, cancelled, stage, progress }) {
  if (cancelled) return ["Cancelled", "warning"];
  if (status === "failed") return ["Failed", "error"];
  if (status === "review") return ["Waiting for review", "warning"];
  if (status === "done") return ["Ready", "good"];
  if (status === "queued") return ["Queued", "busy"];
  const doing = stage === "planning" ? "Finding people" : "Writing";
  return [`${doing}: ${Math.floor(progress * 100)}%`, "busy"];
}

/** @param {ExportSummary} job */
export function factsOf({ created, created_by: maker, redact, file, size }) {
  const hidden = redact ? "redacted" : "not redacted";
  return joined(clockTime(created), maker ?? "", hidden, file ? fileSize(size ?? 0) : "");
}
