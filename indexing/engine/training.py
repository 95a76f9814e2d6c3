"""Turns a stream of samples into segments of either profile, in bounded memory."""

from collections.abc import Iterable, Iterator

import numpy as np

from indexing.engine.builder import SegmentBuilder
from indexing.engine.paper.builder import PaperSegmentBuilder
from indexing.engine.profiles import DEFAULT, PaperProfile, Profile
from indexing.engine.samples import Sample
from indexing.engine.segment import AnySegment, SegmentSamples


def train_segments(
    samples: Iterable[Sample], profile: Profile, *, stills: bool
) -> Iterator[AnySegment]:
    """Every sample ends up in exactly one segment. The same samples give the same segments."""
    remaining = iter(samples)
    sample = next(remaining, None)
    while sample is not None:
        builder = (
            PaperSegmentBuilder(profile)
            if isinstance(profile, PaperProfile)
            else SegmentBuilder(profile, stills)
        )
        taken = []
        while sample is not None and builder.has_room_for(sample):
            taken.append(
                (sample.frame, sample.time, sample.pixels.shape[1::-1], builder.add(sample))
            )
            sample = next(remaining, None)
        columns = zip(zip(*taken, strict=True), (np.int64, np.float64, np.int32, bool), strict=True)
        frames, times, sizes, whole = (np.array(column, kind) for column, kind in columns)
        yield builder.finish(SegmentSamples(frames, times, sizes, whole, stills))


def noise() -> np.ndarray:
    return np.random.default_rng(0).integers(256, size=(96, 96, 3), dtype=np.uint8)


def warm_up(profile: Profile = DEFAULT) -> AnySegment:
    """Compile the kernels, or load them from the cache, by training on a little noise."""
    return next(train_segments([Sample(n, n / 2, noise()) for n in (0, 1)], profile, stills=False))
