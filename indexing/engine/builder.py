"""Gathers a default forest's patches and runs, and grows its tree."""

from typing import NamedTuple

import numpy as np

from indexing.engine import grid
from indexing.engine.codes import WORDS
from indexing.engine.descriptor import describe, network
from indexing.engine.profiles import DefaultProfile
from indexing.engine.run_table import NO_ANCHOR, PATCH_ID, choose_anchors, patch_bits, tabulate_runs
from indexing.engine.runs import PATCHES, RUNS, Codebooks, new_codebooks, update_codebooks
from indexing.engine.samples import Sample
from indexing.engine.segment import DefaultSegment, SegmentSamples
from indexing.engine.selection import is_whole, select_runs
from indexing.engine.trees import KEY, grow_tree

# A segment ends when it reaches any of these.
MAX_PATCHES = 1_000_000
MAX_RUNS = 2_500_000
_DESCRIBED_AT_ONCE = 16_384  # patches, which bounds the memory that a huge picture takes


class _Patches(NamedTuple):
    codes: np.ndarray
    keys: np.ndarray
    traits: np.ndarray
    places: np.ndarray


class SegmentBuilder:
    """A segment that is still taking samples."""

    def __init__(self, profile: DefaultProfile, stills: bool) -> None:
        self.profile, self.stills = profile, stills
        self.count = 0
        self.last_time, self.last_shape = -np.inf, (0, 0)
        self.codebooks: Codebooks | None = None
        self.before: list[grid.Level] = []
        self.patch_count, self.largest = 0, (0, 0)
        empty = np.empty((0, WORDS), np.int16), np.empty((0, KEY), np.int8), np.empty(0, np.int32)
        self.patches = [_Patches(*empty, np.empty(0, np.uint32))]
        self.runs: list[np.ndarray] = []

    def has_room_for(self, sample: Sample) -> bool:
        levels = grid.layout(*map(max, self.largest, sample.pixels.shape))
        cells = int(levels[-1, grid.FIRST_CELL])
        return self.codebooks is None or (
            self.patch_count < MAX_PATCHES
            and self.codebooks.counts[RUNS] < MAX_RUNS
            and self.patch_count + cells <= 1 << patch_bits(self.count + 1)
            and cells * (self.count + 1) < NO_ANCHOR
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
        self.largest = max(self.largest[0], height), max(self.largest[1], width)
        return whole

    def _describe(self, level: grid.Level, corners: np.ndarray, places: np.ndarray) -> None:
        for start in range(0, len(corners), _DESCRIBED_AT_ONCE):
            batch = slice(start, start + _DESCRIBED_AT_ONCE)
            codes, _, keys, traits = describe(level, corners[batch], network())
            self.patches.append(_Patches(codes, keys, traits, places[batch].copy()))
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
        self.patches, self.runs = [], []
        levels = grid.layout(*self.largest)
        if not self.stills:
            described = patches.places, patches.traits
            runs = runs[select_runs(runs, timeline.whole, *described, levels, self.profile)]
        kept = np.flatnonzero(np.bincount(runs[:, PATCH_ID], minlength=len(patches.codes)))
        rng = np.random.default_rng(self.profile.seed)
        leaf_size = self.profile.stills_leaf_size if self.stills else self.profile.leaf_size
        order, directions, thresholds = grow_tree(patches.keys[kept], leaf_size, rng)
        kept = kept[order]
        renumbered = np.empty(len(patches.codes), np.int32)
        renumbered[kept] = np.arange(len(kept))
        runs[:, PATCH_ID] = renumbered[runs[:, PATCH_ID]]
        bits = patch_bits(self.count)
        table = tabulate_runs(runs, bits, patches.places[kept], levels)
        anchors = choose_anchors(*table, len(kept), np.ones(self.count, bool))
        stored = patches.codes[kept], patches.traits[kept], anchors
        return DefaultSegment(*timeline, *stored, directions, thresholds, *table, levels, bits)
