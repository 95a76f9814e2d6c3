"""Gathers a default forest's patches and runs, and grows its tree."""

from typing import NamedTuple

import numpy as np

from indexing.engine import grid
from indexing.engine.codes import TONES, WORDS, pack_all
from indexing.engine.descriptor import COMMONNESS_STEPS, describe
from indexing.engine.profiles import DefaultProfile
from indexing.engine.run_table import PATCH_ID, choose_anchors, tabulate_runs
from indexing.engine.runs import PATCHES, RUNS, Codebooks, new_codebooks, update_codebooks
from indexing.engine.samples import Sample
from indexing.engine.segment import DefaultSegment, SegmentSamples
from indexing.engine.selection import is_whole, select_runs
from indexing.engine.trees import grow_tree

# A segment ends when it reaches any of these.
MAX_PATCHES = 1_000_000
MAX_RUNS = 2_500_000
MAX_SAMPLES = 30_000  # a sample's number is stored in 16 bits
_DESCRIBED_AT_ONCE = 16_384  # patches, which bounds the memory that a huge picture takes
_INT8_MAX = 127


class _Patches(NamedTuple):
    codes: np.ndarray
    commonness: np.ndarray
    tones: np.ndarray
    places: np.ndarray


class SegmentBuilder:
    """A segment that is still taking samples."""

    def __init__(self, profile: DefaultProfile, stills: bool) -> None:
        self.profile, self.stills = profile, stills
        self.count = 0
        self.last_time, self.last_shape = -np.inf, (0, 0)
        self.codebooks: Codebooks | None = None
        self.before: list[grid.Level] = []
        self.patch_count = 0
        empty = np.empty((0, WORDS), np.int16), np.empty(0, np.int8), np.empty((0, TONES), np.int8)
        self.patches = [_Patches(*empty, np.empty(0, np.uint32))]
        self.runs: list[np.ndarray] = []

    def has_room_for(self, sample: Sample) -> bool:
        return self.codebooks is None or (
            self.patch_count < MAX_PATCHES
            and self.codebooks.counts[RUNS] < MAX_RUNS
            and self.count < MAX_SAMPLES
            and (self.stills or sample.pixels.shape[:2] == self.last_shape)
        )

    def add(self, sample: Sample) -> bool:
        """Returns whether the sample is stored whole."""
        height, width = sample.pixels.shape[:2]
        if self.stills or self.codebooks is None:
            # A still is never joined to another, so each starts with empty codebooks.
            self._close_runs()
            capacity = None if self.stills else (MAX_PATCHES, MAX_RUNS)
            self.codebooks = new_codebooks(grid.layout(height, width), capacity)
        whole = self.stills or is_whole(sample.time, self.last_time, self.profile)
        levels = grid.pyramid(sample.pixels)
        lighting = grid.lighting(levels)
        for number, level in enumerate(levels):
            corners, places = update_codebooks(
                self.codebooks,
                self.count,
                number,
                level,
                self.before[number] if self.before else None,
                lighting,
                self.profile.min_contrast,
                self.profile.change,
                admit_new=whole or number == 0,
            )
            self._describe(level, corners, places)
        self.before = [] if self.stills else levels
        self.count, self.last_time, self.last_shape = self.count + 1, sample.time, (height, width)
        return whole

    def _describe(self, level: grid.Level, corners: np.ndarray, places: np.ndarray) -> None:
        for start in range(0, len(corners), _DESCRIBED_AT_ONCE):
            batch = slice(start, start + _DESCRIBED_AT_ONCE)
            descriptors, commonness, tones = describe(level, corners[batch])
            steps = np.rint(commonness * COMMONNESS_STEPS).clip(-_INT8_MAX, _INT8_MAX)
            stored = pack_all(descriptors), steps.astype(np.int8), tones, places[batch].copy()
            self.patches.append(_Patches(*stored))
        self.patch_count += len(corners)

    def _close_runs(self) -> None:
        if self.codebooks is not None:
            runs = self.codebooks.runs[: self.codebooks.counts[RUNS]].copy()
            runs[:, PATCH_ID] += self.patch_count - self.codebooks.counts[PATCHES]
            self.runs.append(runs)
            self.codebooks = None

    def finish(self, timeline: SegmentSamples) -> DefaultSegment:
        self._close_runs()
        patches = _Patches(*map(np.concatenate, zip(*self.patches, strict=True)))
        runs = np.concatenate(self.runs)
        sizes, whole = timeline.sizes, timeline.whole
        self.patches, self.runs = [], []
        levels = grid.layout(*sizes.max(axis=0)[::-1].tolist())
        if not whole.all():
            _, commonness, tones, places = patches
            runs = runs[select_runs(runs, whole, places, commonness, tones, levels, self.profile)]
        kept = np.flatnonzero(np.bincount(runs[:, PATCH_ID], minlength=len(patches.codes)))
        rng = np.random.default_rng(self.profile.seed)
        order, directions, thresholds = grow_tree(patches.codes[kept], self.profile.leaf_size, rng)
        kept = kept[order]
        renumbered = np.empty(len(patches.codes), np.int32)
        renumbered[kept] = np.arange(len(kept))
        runs[:, PATCH_ID] = renumbered[runs[:, PATCH_ID]]
        patches = _Patches(*(array[kept] for array in patches))
        words, lasts, cell_runs = tabulate_runs(runs, patches.places, levels)
        anchors = choose_anchors(words, lasts, len(kept), np.ones(len(whole), bool))
        return DefaultSegment(
            *timeline, *patches, anchors, directions, thresholds, words, lasts, cell_runs, levels
        )
