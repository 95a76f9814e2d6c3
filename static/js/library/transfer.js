/** Sends one file by the tus protocol, carrying on from the last byte that the server has. */

import { API, ApiError, csrfToken, request } from "../shared/api.js";

/** Small enough for a proxy to pass, and to lose little when the connection drops. */
const CHUNK_BYTES = 16 * 2 ** 20;
const SMALL_BYTES = 2 ** 20;
/** About an hour in all, counted afresh after any progress. */
const RETRY_DELAYS_MS = [0, 1000, 2000, ...Array(720).fill(5000)];
/** No answer, the server still holding the dropped request, or a proxy that cannot reach it. */
const PASSING_STATUSES = [0, 409, 423, 502, 503, 504];

/** @param {tus.Failure} error */
const statusOf = (error) => error.originalResponse?.getStatus() ?? 0;

/** @param {tus.Failure} error */
function explained(error) {
  const response = error.originalResponse;
  const isJson = response?.getHeader("Content-Type")?.includes("json");
  return new ApiError(
    statusOf(error),
    response && isJson ? JSON.parse(response.getBody() || "null") : null,
  );
}

/**
 * @param {File} file
 * @param {object} options
 * @param {string | undefined} options.url That of an earlier attempt.
 * @param {AbortSignal} options.signal
 * @param {(url: string) => void} options.onBegun
 * @param {(bytes: number) => void} options.onProgress
 * @param {() => void} options.onDropped
 * @returns {Promise<string>} The upload's id.
 */
export function transfer(file, { url, signal, onBegun, onProgress, onDropped }) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const upload = new tus.Upload(file, {
      endpoint: new URL("uploads/", API).href,
      uploadUrl: url,
      metadata: { filename: file.name },
      headers: { "X-CSRFToken": csrfToken() },
      chunkSize: CHUNK_BYTES,
      retryDelays: RETRY_DELAYS_MS,
      // A still then takes one request. A large file needs its address first, to resume from.
      uploadDataDuringCreation: file.size < SMALL_BYTES,
      storeFingerprintForResuming: false,
      onUploadUrlAvailable: () => onBegun(upload.url),
      onProgress,
      onAfterResponse(sent, answer) {
        // The client would take any failed HEAD to mean that the upload is gone, and start again.
        if (sent.getMethod() === "HEAD" && answer.getStatus() >= 500) throw new ApiError(0);
      },
      onShouldRetry(error) {
        const passing = PASSING_STATUSES.includes(statusOf(error));
        if (passing) onDropped();
        return passing;
      },
      onError: (error) => reject(explained(error)),
      onSuccess: () => resolve(upload.url.split("/").findLast(Boolean) ?? ""),
    });
    signal.addEventListener("abort", () => {
      upload.abort();
      reject(signal.reason);
    });
    upload.start();
  });
}

/**
 * Free the server's disk of uploads that will not be finished.
 * @param {string[]} urls
 */
export async function discard(urls) {
  const options = { method: "DELETE", headers: { "Tus-Resumable": "1.0.0" } };
  // The server clears away by itself any that this fails to.
  for (const url of urls) await request(url, options).catch(() => null);
}
