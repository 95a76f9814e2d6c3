import { get } from "../shared/api.js";

/** @import { Video } from "#api" */

/**
 * Hashes that can be checked against the user's own files. The one that the API gives for a
 * folder of stills is that of their list, so each still's is given instead, as sha256sum prints it.
 * @param {Video} video
 * @returns {Promise<string>}
 */
export async function hashesOf({ id, kind, sha256, archive_sha256 }) {
  if (archive_sha256) return archive_sha256;
  if (kind === "video") return sha256;
  const { stills } = await get(`videos/${id}/timeline/`);
  return stills.map((still) => `${still.sha256}  ${still.name}\n`).join("");
}
