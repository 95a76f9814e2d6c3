"""Turns a stream of samples into segments, in bounded memory."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from indexing.engine import grid
from indexing.engine.anchors import choose_anchors
from indexing.engine.codes import WORDS, pack
from indexing.engine.descriptor import COMMONNESS_STEPS, describe
from indexing.engine.kernels import kernel
from indexing.engine.profiles import DEFAULT, Profile
from indexing.engine.runs import Memory, new_memory, observe
from indexing.engine.samples import Sample
from indexing.engine.segment import Segment
from indexing.engine.selection import select_patches
from indexing.engine.trees import grow_tree

# A segment ends when it reaches any of these.
MAX_PATCHES = 1_500_000
MAX_RUNS = 4_000_000
MAX_SAMPLES = 30_000
_DESCRIBED_AT_ONCE = 16_384


class Patches(NamedTuple):
    codes: np.ndarray
    commonness: np.ndarray
    tones: np.ndarray
    places: np.ndarray


def train_segments(
    samples: Iterable[Sample], profile: Profile, *, stills: bool
) -> Iterator[Segment]:
    """Every sample ends up in exactly one segment. The same samples give the same segments."""
    draft = _Draft(profile, stills)
    for sample in samples:
        if not draft.has_room_for(sample):
            yield draft.finish()
            draft = _Draft(profile, stills)
        draft.add(sample)
    if draft.frames:
        yield draft.finish()


def warm_up() -> Segment:
    """Compile the kernels, or load them from the cache, by training on a little noise."""
    pixels = np.random.default_rng(0).integers(256, size=(96, 96, 3), dtype=np.uint8)
    return next(train_segments([Sample(n, n, pixels) for n in (0, 1)], DEFAULT, stills=False))


class _Draft:
    """A segment that is still taking samples."""

    def __init__(self, profile: Profile, stills: bool) -> None:
        self.profile, self.stills = profile, stills
        self.frames: list[int] = []
        self.times: list[float] = []
        self.sizes: list[tuple[int, int]] = []
        self.memory: Memory | None = None
        self.before: list[grid.Level] = []
        self.patch_count = 0
        empty = np.empty((0, WORDS), np.int16), np.empty(0, np.int8), np.empty((0, 6), np.int8)
        self.patches = [Patches(*empty, np.empty(0, np.uint32))]
        self.runs: list[np.ndarray] = []

    def has_room_for(self, sample: Sample) -> bool:
        return self.memory is None or (
            self.patch_count < MAX_PATCHES
            and self.memory.counts[1] < MAX_RUNS
            and len(self.frames) < MAX_SAMPLES
            and (self.stills or sample.pixels.shape[1::-1] == self.sizes[0])
        )

    def add(self, sample: Sample) -> None:
        height, width = sample.pixels.shape[:2]
        if self.stills or self.memory is None:
            # A still is never joined to another, so each starts with nothing remembered.
            self._close_runs()
            room = (0, 0) if self.stills else (MAX_PATCHES, MAX_RUNS)
            self.memory = memory = new_memory(grid.layout(height, width), *room)
        memory = self.memory
        levels = grid.pyramid(sample.pixels)
        for number, level in enumerate(levels):
            before = self.before[number] if self.before else None
            corners = observe(memory, len(self.frames), number, level, before, self.profile)
            places = memory.places[memory.counts[0] - len(corners) : memory.counts[0]]
            for start in range(0, len(corners), _DESCRIBED_AT_ONCE):
                batch = slice(start, start + _DESCRIBED_AT_ONCE)
                shapes, commonness, tones = describe(level, corners[batch])
                steps = np.rint(commonness * COMMONNESS_STEPS).clip(-127, 127).astype(np.int8)
                self.patches.append(Patches(_packed(shapes), steps, tones, places[batch].copy()))
            self.patch_count += len(corners)
        self.before = [] if self.stills else levels
        self.frames.append(sample.frame)
        self.times.append(sample.time)
        self.sizes.append((width, height))

    def _close_runs(self) -> None:
        if self.memory is not None:
            runs = self.memory.runs[: self.memory.counts[1]].copy()
            runs[:, 0] += self.patch_count - self.memory.counts[0]
            self.runs.append(runs)
            self.memory = None

    def finish(self) -> Segment:
        self._close_runs()
        patches = Patches(*map(np.concatenate, zip(*self.patches, strict=True)))
        runs, sizes = np.concatenate(self.runs), np.array(self.sizes, np.int32)
        self.patches, self.runs = [], []
        kept = select_patches(patches, runs, sizes, self.profile, self.stills)
        rng = np.random.default_rng(self.profile.seed)
        order, directions, thresholds = grow_tree(patches.codes[kept], self.profile.leaf_size, rng)
        kept = kept[order]
        renumbered = np.full(len(patches.codes), -1, np.int32)
        renumbered[kept] = np.arange(len(kept))
        runs[:, 0] = renumbered[runs[:, 0]]
        patches = Patches(*(array[kept] for array in patches))
        levels = grid.layout(*sizes.max(axis=0)[::-1].tolist())
        run_patches, run_spans, cell_runs = _sort_by_cell(
            runs[runs[:, 0] >= 0], patches.places, levels
        )
        return Segment(
            np.array(self.frames, np.int64),
            np.array(self.times, np.float64),
            sizes,
            *patches,
            choose_anchors(run_patches, run_spans, len(kept), np.ones(len(sizes), bool)),
            directions,
            thresholds,
            run_patches,
            run_spans,
            cell_runs,
            levels,
            self.stills,
        )


@kernel
def _packed(shapes: np.ndarray) -> np.ndarray:
    codes = np.empty((len(shapes), WORDS), np.int16)
    for row in range(len(shapes)):
        pack(shapes[row], codes[row])
    return codes


@kernel
def _sort_by_cell(
    runs: np.ndarray, places: np.ndarray, levels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A counting sort, which keeps each cell's runs in order of time."""
    cells = np.empty(len(runs), np.int32)
    starts = np.zeros(levels[-1, 2] + 2, np.uint32)
    for run in range(len(runs)):
        level, row, column = grid.split_place(places[runs[run, 0]])
        cells[run] = grid.cell_of(levels, level, row, column)
        starts[cells[run] + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    patches, spans = np.empty(len(runs), np.uint32), np.empty((len(runs), 2), np.uint16)
    for run, cell in enumerate(cells):
        at = starts[cell + 1]
        patches[at], spans[at, 0], spans[at, 1] = runs[run, 0], runs[run, 1], runs[run, 2]
        starts[cell + 1] += 1
    return patches, spans, starts[:-1]
