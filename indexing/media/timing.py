"""From a file's timestamps, which may be missing, repeated or wrong, to each frame's time."""

import numpy as np

_STRAY_SECONDS = 1.0
YEAR_SECONDS = 366 * 24 * 3600
_RESOLUTION = 1e-7
_FRAMES_AT_ONCE = 1 << 14


def usual_interval(stamps: np.ndarray) -> float | None:
    """The median seconds from frame to frame, or None if the stamps do not tell."""
    known = _trusted(stamps)
    steps = np.diff(stamps[known]) / np.diff(known)
    steps = steps[steps > 0]
    return float(np.median(steps)) if len(steps) else None


def frame_times(
    stamps: np.ndarray, interval: float, is_key: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Strictly rising seconds from the first frame, and the frames where the clock was reset.

    `stamps` are in the order of showing, NaN where missing. Frames with no stamp of their own are
    spaced evenly between their neighbours. A jump forward is kept, as recorders pause. After a
    jump back, or one of over a year, time carries on from the frame before. A small jump back
    counts only at a key frame, where recordings are joined: elsewhere it is damage, which must not
    move every later frame.
    """
    frames = np.arange(len(stamps))
    known = _trusted(stamps)
    if len(known) == 0:
        return frames * interval, known
    steps = np.diff(stamps[known])
    is_reset = (steps < -_STRAY_SECONDS) | (steps > YEAR_SECONDS)
    is_join = is_reset | ((steps < 0) & is_key[known[1:]])
    corrections = np.where(is_join, np.diff(known) * interval - steps, 0)
    known_times = stamps[known] + np.concatenate([[0], np.cumsum(corrections)])
    restarts = known[1:][is_reset]
    is_rising = np.diff(np.maximum.accumulate(known_times), prepend=-np.inf) > _RESOLUTION
    known, known_times = known[is_rising], known_times[is_rising]
    beyond_the_ends = frames - frames.clip(known[0], known[-1])
    times = np.interp(frames, known, known_times) + beyond_the_ends * interval
    return np.round(times - times[0], 9), restarts


def sampled_frames(times: np.ndarray, per_second: float | None) -> np.ndarray:
    """A mask of the first frame at or after each tick. With no rate, of every frame."""
    sampled = np.ones(len(times), bool)
    if per_second:
        for start in range(1, len(times), _FRAMES_AT_ONCE):
            stop = start + _FRAMES_AT_ONCE
            ticks_passed = np.floor(times[start - 1 : stop] * per_second + 1e-6)
            sampled[start:stop] = np.diff(ticks_passed) > 0
    return sampled


def _trusted(stamps: np.ndarray) -> np.ndarray:
    """The frames whose stamp is there, is not a repeat, and is not a lone stray."""
    known = np.flatnonzero(~np.isnan(stamps))
    known = known[np.diff(stamps[known], prepend=np.inf) != 0]
    before, own, after = stamps[known[:-2]], stamps[known[1:-1]], stamps[known[2:]]
    is_stray = (before < after) & ((own > after + _STRAY_SECONDS) | (own < before - _STRAY_SECONDS))
    return np.delete(known, 1 + np.flatnonzero(is_stray))


def clock(seconds: float) -> str:
    """A time in a video as a player shows it: 0:03.2, or 1:02:03.2."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{f'{hours}:{minutes:02}' if hours else minutes}:{tenths / 10:04.1f}"
