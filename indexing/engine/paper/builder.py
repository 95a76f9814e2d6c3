"""Gathers a paper forest's patches, and grows its trees."""

import numpy as np

from indexing.engine.paper.patches import draw_patches, draw_tests, evaluate_tests
from indexing.engine.paper.trees import grow_tree
from indexing.engine.profiles import PaperProfile
from indexing.engine.samples import Sample
from indexing.engine.segment import PaperSegment, SegmentSamples

# A patch's 32 channels take 8 kB. Its responses to a pool of tests, drawn beforehand, take 1 kB.
_TESTS = 512
MAX_PATCHES = 120_000
_MAX_SAMPLES = 30_000  # a sample's number is stored in 16 bits


class PaperSegmentBuilder:
    def __init__(self, profile: PaperProfile) -> None:
        self.profile = profile
        self.tests = draw_tests(_TESTS, np.random.default_rng(profile.seed))
        self.responses: list[np.ndarray] = []
        self.patches: list[np.ndarray] = []  # sample, x, y, whether positive
        self.count = 0

    def has_room_for(self, sample: Sample) -> bool:
        return self.count < MAX_PATCHES and len(self.patches) < _MAX_SAMPLES

    def add(self, sample: Sample) -> bool:
        profile = self.profile
        # Seeded by the frame, so that its patches do not depend on where a slice begins.
        rng = np.random.default_rng([profile.seed, sample.frame])
        if outside := profile.outside_pictures:
            other = outside[sample.frame % len(outside)]
            # A threshold of -1 takes every patch.
            kept, rejected = (
                draw_patches(each, profile.patches, -1, rng)[0] for each in (sample.pixels, other)
            )
        else:
            other = sample.pixels
            kept, rejected = draw_patches(other, profile.patches, profile.threshold, rng)
        self.responses += [
            evaluate_tests(sample.pixels, kept, self.tests),
            evaluate_tests(other, rejected, self.tests),
        ]
        corners = np.r_[kept, rejected]
        numbers = np.full(len(corners), len(self.patches))
        self.patches.append(np.c_[numbers, corners, np.arange(len(corners)) < len(kept)])
        self.count += len(corners)
        return True

    def finish(self, timeline: SegmentSamples) -> PaperSegment:
        profile = self.profile
        responses, patches = np.concatenate(self.responses, axis=1), np.concatenate(self.patches)
        self.responses = []
        positive = patches[:, 3] > 0
        # The last word sets this stream apart from the one that drew the first frame's patches.
        rngs = np.random.default_rng([profile.seed, timeline.frames[0], 1]).spawn(profile.trees)
        grown = [grow_tree(responses, positive, profile.depth, rng) for rng in rngs]
        nodes, leaves = (np.stack(each) for each in zip(*grown, strict=True))
        positives, negatives = (
            np.stack([np.bincount(each[kind], minlength=nodes.shape[1]) for each in leaves])
            for kind in (positive, ~positive)
        )
        # Gall and Lempitsky's: a leaf's share of positives, with the two classes made equally
        # many, divided among its patches.
        balanced = negatives * positive.sum() / max((~positive).sum(), 1)
        weights = (positives > 0) / np.maximum(positives + balanced, 1)
        places = patches[:, :3].astype(np.uint16)
        return PaperSegment(
            *timeline,
            self.tests,
            nodes,
            weights.astype(np.float32),
            places[positive],
            np.ascontiguousarray(leaves[:, positive]),
            places[~positive],
        )
