"""Reading a surveyed video: samples for the index, and single frames for people."""

import threading
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np

from indexing.engine.samples import Sample
from indexing.media.errors import UnreadableMedia
from indexing.media.frames import Decoded, decode_frames, key_frame_for
from indexing.media.survey import Survey
from indexing.media.timing import sampled_frames

_SAMPLES_AHEAD = 3
_OPEN_CURSORS = 4  # as many as the cameras that a member can step through together
_KEPT_FRAMES = 16  # by each cursor, for stepping back
_KEPT_PIXELS = 25_000_000


def read_samples(
    path: Path,
    survey: Survey,
    frames: range,
    per_second: float | None,
    on_lost: Callable[[range], None],
) -> Generator[Sample, None, None]:
    """The first frame at or after each tick within `frames`, or all of them if there is no rate.

    `on_lost` is called, on the caller's thread, with each run of frames that are absent or damaged.
    The next whole frame is sampled in place of a lost one, and so is whatever remains of the lost
    one. Reading a video in slices gives the same samples as reading it whole.
    """
    with (
        closing(_samples_and_losses(path, survey, frames, per_second)) as source,
        ThreadPoolExecutor(1, "decode") as thread,
    ):
        # The file is opened on this thread. A long video's table of contents is large, and malloc
        # would go on holding room for one in the arena of each thread that had ever read it.
        item = next(source, None)
        ahead = deque(thread.submit(next, source, None) for _ in range(_SAMPLES_AHEAD))
        while item is not None:
            if isinstance(item, range):
                on_lost(item)
            else:
                yield item
            item = ahead.popleft().result()
            ahead.append(thread.submit(next, source, None))


def _samples_and_losses(
    path: Path, survey: Survey, frames: range, per_second: float | None
) -> Generator[Sample | range, None, None]:
    if not frames:
        return
    wanted = sampled_frames(survey.times, per_second)
    # If the last tick before this slice found no whole frame, its stand-in is in this one.
    last_tick = int(np.flatnonzero(wanted[: frames.start + 1])[-1])
    is_owed = False
    lost_since = None
    with closing(decode_frames(path, survey, range(last_tick, frames.stop), wanted)) as run:
        for decoded in run:
            frame = decoded.frame
            is_due = wanted[frame] or (is_owed and decoded.is_whole)
            is_owed = (is_owed or wanted[frame]) and not decoded.is_whole
            if frame < frames.start:
                continue
            if decoded.is_whole and lost_since is not None:
                yield range(lost_since, frame)
                lost_since = None
            elif not decoded.is_whole and lost_since is None:
                lost_since = frame
            if is_due and decoded.picture is not None:
                yield Sample(
                    frame, float(survey.times[frame]), survey.display.pixels(decoded.picture)
                )
    if lost_since is not None:
        yield range(lost_since, frames.stop)


class _Cursor:
    """A decoder left open at a frame, so that the next few cost only their own decoding.

    It holds on to the last few as well. `with_earlier` has it decode all of those at once.
    """

    def __init__(self, path: Path, survey: Survey, frame: int, with_earlier: bool) -> None:
        self._path = path
        self._survey = survey
        kept = min(_KEPT_FRAMES, max(1, _KEPT_PIXELS // (survey.width * survey.height)))
        first = max(frame - kept + 1, key_frame_for(survey, frame)) if with_earlier else frame
        wanted = np.zeros(survey.frame_count, bool)
        wanted[first:] = True
        self._run = decode_frames(path, survey, range(first, survey.frame_count), wanted)
        self._recent = deque([next(self._run)], maxlen=kept)

    def is_near(self, path: Path, survey: Survey, frame: int) -> bool:
        return (
            path == self._path
            and self._recent[0].frame <= frame
            and key_frame_for(survey, frame) - 1 <= self._recent[-1].frame
            and np.array_equal(survey.packets["checksum"], self._survey.packets["checksum"])
        )

    def is_just_past(self, path: Path, frame: int) -> bool:
        return path == self._path and 0 < self._recent[0].frame - frame <= _KEPT_FRAMES

    def fetch(self, frame: int) -> Decoded:
        while self._recent[-1].frame < frame:
            self._recent.append(next(self._run))
        return self._recent[frame - self._recent[0].frame]


_cursors: deque[_Cursor] = deque(maxlen=_OPEN_CURSORS)  # a cursor that drops out closes its file
_cursors_lock = threading.Lock()


def read_frame(path: Path, survey: Survey, frame: int) -> np.ndarray:
    """The pixels that `read_samples` gives for this frame.

    Raises IndexError if there is no such frame, and UnreadableMedia if it was lost to damage.
    """
    if not 0 <= frame < survey.frame_count:
        raise IndexError(f"The video has frames 0 to {survey.frame_count - 1}, not {frame}.")
    with _cursors_lock:
        cursor = next((each for each in _cursors if each.is_near(path, survey, frame)), None)
        if cursor is not None:
            _cursors.remove(cursor)
        is_stepping_back = any(each.is_just_past(path, frame) for each in _cursors)
    cursor = cursor or _Cursor(path, survey, frame, with_earlier=is_stepping_back)
    picture = cursor.fetch(frame).picture
    pixels = None if picture is None else survey.display.pixels(picture)
    with _cursors_lock:
        _cursors.appendleft(cursor)
    if pixels is None:
        raise UnreadableMedia(f"Frame {frame} is damaged and cannot be decoded.")
    return pixels
