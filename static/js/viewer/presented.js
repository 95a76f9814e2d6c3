/** Which frames a video element puts on screen. */

import { TOLERANCE } from "./timeline.js";

/** In seconds of playing. A busy Firefox may name a frame that it has decoded and not yet shown. */
const FIREFOX_AHEAD = 0.1;

/**
 * @param {HTMLVideoElement} video
 * @param {AbortSignal} signal
 * @param {(seconds: number) => void} onFrame Given the frame's time in the element's own file.
 */
export function followFrames(video, signal, onFrame) {
  // Chromium names the right frame, and it is its clock that may lag.
  const furthestAhead = "mozPaintedFrames" in video ? FIREFOX_AHEAD : Infinity;
  /** A frame that comes during a seek may be the one sought, or one from before. */
  let duringSeek = Number.NaN;
  /** @type {VideoFrameRequestCallback} */
  const follow = (_, { mediaTime }) => {
    if (signal.aborted) return;
    video.requestVideoFrameCallback(follow);
    const { currentTime, playbackRate, seeking, readyState } = video;
    const isEarly = mediaTime - currentTime > furthestAhead * Math.max(1, playbackRate);
    if (seeking || readyState < video.HAVE_CURRENT_DATA) duringSeek = mediaTime;
    else onFrame(isEarly ? currentTime : mediaTime);
  };
  video.requestVideoFrameCallback(follow);
  const finishSeek = () => {
    if (!video.seeking && Math.abs(video.currentTime - duringSeek) < 2 * TOLERANCE)
      onFrame(duringSeek);
    duringSeek = Number.NaN;
  };
  video.addEventListener("seeked", finishSeek, { signal });
}
