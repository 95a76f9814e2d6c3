/** Starting to follow someone. */

import { attempt, postForm } from "../shared/api.js";
import { leaveFor } from "../shared/leaving.js";

/**
 * Start a track, once at a time, and go to its page.
 * @param {Parameters<typeof postForm>[1]} fields A sighting, or a video, frame and box.
 * @param {HTMLElement} [notice] Where a refusal goes.
 */
export async function startTrack(fields, notice) {
  await attempt(() => leaveFor(async () => (await postForm("tracks/", fields)).page), notice);
}
