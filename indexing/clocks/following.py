"""Follows a clock through a video, reading few frames: at intervals, and closer where it jumps."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np

from indexing.clocks.faces import Face

_INTERVAL = 60  # seconds of video between readings, while the clock keeps step
_FEWEST_INTERVALS = 4
_MOST_READINGS = 20_000
_SLACK = 0.35  # seconds by which a recorder may be late in drawing a tick
_SHARES = (0.47, 0.23, 0.79)  # of a span. Uneven, so that regular pauses do not pass for a rate.


@dataclass(frozen=True)
class SteadyClock:
    """Frames through which the clock ran evenly."""

    first_frame: int
    last_frame: int
    seen_frame: int  # the first in which it was read
    starts: dict[str, datetime]  # at the first frame, by each order that the date could have
    elapsed: float  # seconds by the clock, from the first frame to the last


def follow_clock(
    times: np.ndarray, key_frames: np.ndarray, read: Callable[[int], Face | None], found: Face
) -> list[SteadyClock]:
    """They cover every frame. There are none if the text does not behave as a clock does."""
    return _Follower(times, key_frames, read, found).stretches()


class _Follower:
    def __init__(
        self,
        times: np.ndarray,
        key_frames: np.ndarray,
        read: Callable[[int], Face | None],
        found: Face,
    ) -> None:
        self._times, self._key_frames, self._read, self._found = times, key_frames, read, found
        self._faces: dict[int, Face | None] = {}
        self._order = next(iter(found.times))
        self._tolerance = found.step + _SLACK
        # Seconds of the clock to one of video, each with how far out it may be.
        self._rates = [(1.0, 0.0)]

    def stretches(self) -> list[SteadyClock]:
        probes = self._probe()
        self._order = min(self._found.times, key=lambda order: self._misfit(order, probes))
        self._find_jumps()
        if len(self._rates) > 1:  # a pause may have made up for the wrong rate
            del self._rates[0]
            self._find_jumps()
        runs = self._trusted(self._runs(self._frames_read()))
        lines = [line for run in runs for line in self._lines(self._with_ticks(run))]
        if not lines:
            return []
        orders = [order for order in self._found.times if self._suits(order, runs)]
        firsts = [0, *(frames[0] for frames, _, _ in lines[1:]), len(self._times)]
        return [
            self._stretch(first, end - 1, orders, *line)
            for (first, end), line in zip(pairwise(firsts), lines, strict=True)
            if first < end
        ]

    def _find_jumps(self) -> None:
        pairs = deque(pairwise(self._frames_read()))
        while pairs and len(self._faces) < _MOST_READINGS:
            pairs.extend(self._look_between(*pairs.popleft()))

    def _frames_read(self) -> list[int]:
        return sorted(filter(self._is_read, self._faces))

    def _face(self, frame: int) -> Face | None:
        if frame not in self._faces:
            face = self._read(frame)
            self._faces[frame] = face if face and face.layout == self._found.layout else None
        return self._faces[frame]

    def _is_read(self, frame: int, order: str = "") -> bool:
        face = self._face(frame)
        return face is not None and (order or self._order) in face.times

    def _moment(self, frame: int, order: str = "") -> datetime:
        face = self._face(frame)
        assert face
        return face.times[order or self._order]

    def _value(self, frame: int, order: str = "") -> float:
        moment = self._moment(frame, order)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

    def _probe(self) -> list[int]:
        """Readable frames at intervals, and as near to each end as can be."""
        last = len(self._times) - 1
        running = np.diff(self._times).clip(max=_INTERVAL).sum()
        edges = np.linspace(0, last, max(_FEWEST_INTERVALS, int(running / _INTERVAL)) + 1)
        edges = edges.round().astype(int).tolist()
        inward = (0, 0.02, 0.1, 0.4)
        choices = [
            [round(share * edges[1]) for share in inward],
            *([self._frame_at(a, b, 0.5)] for a, b in zip(edges, edges[2:], strict=False)),
            [last - round(share * edges[1]) for share in inward],
        ]
        found = (next(filter(self._face, frames), None) for frames in choices)
        return sorted({frame for frame in found if frame is not None})

    def _frame_at(self, first: int, last: int, share: float) -> int:
        """A key frame if one is near, since it is the quickest to decode."""
        frame = min(max(round(first + share * (last - first)), first + 1), last - 1)
        key = int(self._key_frames[self._key_frames <= frame][-1])
        return max(key if frame - key < (last - first) / 8 else frame, first)

    def _misfit(self, order: str, frames: list[int]) -> tuple[int, float]:
        """Read in the wrong order, a date becomes impossible or leaps a month at midnight."""
        values = [self._value(frame, order) for frame in frames if self._is_read(frame, order)]
        return -len(values), max(values, default=0) - min(values, default=0)

    def _suits(self, order: str, runs: list[list[int]]) -> bool:
        return all(self._misfit(order, run) == self._misfit(self._order, run) for run in runs)

    def _keeps_step(self, first: int, last: int) -> bool:
        gained, seconds = self._value(last) - self._value(first), np.ptp(self._times[[first, last]])
        return any(
            abs(gained - rate * seconds) <= self._tolerance + error * seconds
            for rate, error in self._rates
        )

    def _look_between(self, first: int, last: int) -> list[tuple[int, int]]:
        """Reads more if the clock did not keep step, and gives the spans to look into next."""
        if last - first < 2 or self._keeps_step(first, last):
            return []
        frames = {first, last}
        for share in _SHARES:
            if self._is_read(frame := self._frame_at(first, last, share)):
                frames.add(frame)
                if any(self._keeps_step(*pair) for pair in pairwise(sorted(frames))):
                    break
        if len(frames) == len(_SHARES) + 2:
            rate, _, spread = self._best_line(sorted(frames))
            if spread <= self._tolerance:  # the rate is 0 where the picture has frozen
                self._rates.append((rate, self._tolerance / np.ptp(self._times[[first, last]])))
        return list(pairwise(sorted(frames))) if len(frames) > 2 else []

    def _runs(self, frames: list[int]) -> list[list[int]]:
        runs: list[list[int]] = []
        for frame in frames:
            if runs and self._keeps_step(runs[-1][-1], frame):
                runs[-1].append(frame)
            else:
                runs.append([frame])
        return runs

    def _trusted(self, runs: list[list[int]]) -> list[list[int]]:
        """Without misreadings, which do not tick, or which leave the clock's course and rejoin."""
        ticking = [at for at, run in enumerate(runs) if self._value(run[0]) < self._value(run[-1])]
        if not ticking:
            return runs if self._may_be_unticking(runs) else []
        kept: list[list[int]] = []
        for before, after in pairwise([*ticking, len(runs)]):
            run = runs[before]
            while len(kept) > 1 and self._keeps_step(kept[-2][-1], run[0]):
                run = [*kept[-2], *run]
                del kept[-2:]
            kept.append(run)
            if after < len(runs) and not self._keeps_step(run[-1], runs[after][0]):
                low, high = self._value(run[-1]), self._value(runs[after][0])
                kept += [r for r in runs[before + 1 : after] if low < self._value(r[0]) < high]
        return self._runs([frame for run in kept for frame in run])

    def _may_be_unticking(self, runs: list[list[int]]) -> bool:
        """The video is shorter than a tick, or is a series of snapshots."""
        if len(runs) == 1:
            return bool(self._times[-1] <= self._tolerance + 1)
        return len(runs) > 2 and all(
            self._value(a[0]) < self._value(b[0]) for a, b in pairwise(runs)
        )

    def _with_ticks(self, run: list[int]) -> list[int]:
        """Adds the frames round the first and last tick, where a reading alone is too coarse."""
        if self._found.step == 1 and self._line_at(1, run)[2] <= self._tolerance:
            return run
        frames = set(run)
        for ordered in (run, run[::-1]):
            value = self._value(ordered[0])
            changes = (pair for pair in pairwise(ordered) if self._value(pair[1]) != value)
            same, other = next(changes, (0, 0))
            while abs(other - same) > 1 and self._is_read(middle := (same + other) // 2):
                low, high = sorted((value, self._value(other)))
                if not low <= self._value(middle) <= high:
                    break
                frames.add(middle)
                same, other = (middle, other) if self._value(middle) == value else (same, middle)
        return sorted(frames)

    def _lines(self, run: list[int]) -> Iterator[tuple[list[int], float, float]]:
        """Frames, with the rate and the offset that turn their times into the clock's."""
        rate, offset, spread = self._line_at(1, run)
        if spread > self._tolerance:
            rate, offset, spread = self._best_line(run)
        if spread <= self._tolerance or len(run) < 3:
            yield run, rate, offset
        else:
            times, values = self._times[run], np.array([self._value(frame) for frame in run])
            chord = np.interp(times, times[[0, -1]], values[[0, -1]])
            bend = 1 + int(np.abs(values - chord)[1:-1].argmax())
            yield from self._lines(run[: bend + 1])
            yield from self._lines(run[bend:])

    def _line_at(self, rate: float, frames: list[int]) -> tuple[float, float, float]:
        """With its offset, and the spread of the readings about it. A clock rounds down."""
        offsets = np.array([self._value(frame) for frame in frames]) - rate * self._times[frames]
        return rate, float(offsets.max()), float(np.ptp(offsets))

    def _best_line(self, frames: list[int]) -> tuple[float, float, float]:
        times = self._times[frames] - self._times[frames[0]]
        values = np.array([self._value(frame) - self._value(frames[0]) for frame in frames])
        rates = (values[-1] + np.linspace(-1, 1, 201) * self._tolerance).clip(0) / times[-1]
        spreads = np.ptp(values - rates[:, None] * times, axis=1)
        return self._line_at(float(rates[spreads.argmin()]), frames)

    def _stretch(
        self, first: int, last: int, orders: list[str], run: list[int], rate: float, offset: float
    ) -> SteadyClock:
        ahead = timedelta(
            seconds=round(offset + rate * self._times[first] - self._value(run[0]), 3)
        )
        starts = {order: self._moment(run[0], order) + ahead for order in orders}
        return SteadyClock(
            first, last, run[0], starts, round(rate * float(np.ptp(self._times[[first, last]])), 6)
        )
