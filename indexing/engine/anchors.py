"""Chooses the one sample to which a long-lived patch sends its votes."""

import numpy as np

from indexing.engine.kernels import kernel

NO_ANCHOR = 0xFFFF


def choose_anchors(
    run_patches: np.ndarray, run_spans: np.ndarray, patches: int, wanted: np.ndarray
) -> np.ndarray:
    """For each patch the roundest `wanted` sample that shows it, or NO_ANCHOR.

    The patches of a thing that stands still start and end at slightly different samples. Their
    roundest samples, those divisible by the highest power of two, agree, so their votes meet.
    """
    samples = np.arange(len(wanted) + 1)
    next_wanted = np.minimum.accumulate(np.where(np.r_[wanted, True], samples, len(wanted))[::-1])
    anchors = np.full(patches, NO_ANCHOR, np.uint16)
    _choose(run_patches, run_spans, next_wanted[::-1].copy(), anchors)
    return anchors


@kernel
def _choose(
    run_patches: np.ndarray, run_spans: np.ndarray, next_wanted: np.ndarray, anchors: np.ndarray
) -> None:
    for run, patch in enumerate(run_patches):
        best = np.int64(anchors[patch])
        sample = next_wanted[run_spans[run, 0]]
        while sample <= run_spans[run, 1]:
            roundness = (sample + 1) & -(sample + 1)
            if best == NO_ANCHOR or roundness > (best + 1) & -(best + 1):
                best = sample
            sample = next_wanted[min(sample + roundness, len(next_wanted) - 1)]
        anchors[patch] = best
