"""The middle stages of an ImageNet ResNet-18, which describe the look of clothes and paintwork."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from indexing.networks import sessions, store

_PIXELS_AT_ONCE = 250_000  # larger batches are no quicker, and the runtime keeps their memory


def feature_maps(crops: NDArray[np.uint8] | Sequence[NDArray[np.uint8]]) -> list[NDArray]:
    """Stages 2 and 3 of RGB crops of one size: (n, 128, h/8, w/8) and (n, 256, h/16, w/16).

    Sizes are rounded up. A crop's maps do not depend on the others. Threads may share this.
    """
    batch = np.ascontiguousarray(crops)
    if not len(batch):
        return [np.empty((0, channels, 0, 0), np.float32) for channels in (128, 256)]
    session = sessions.session(store.BACKBONE)
    step = max(_PIXELS_AT_ONCE // (batch.shape[1] * batch.shape[2]), 1)
    parts = [session.run(None, {"pixels": batch[n : n + step]}) for n in range(0, len(batch), step)]
    return [np.concatenate(maps) for maps in zip(*parts, strict=True)]


def quick_features(crop: NDArray[np.uint8]) -> NDArray:
    """Stage 3 of one RGB crop, as (h/16, w/16, 256): rougher, in a third of the time."""
    (maps,) = sessions.session(store.QUICK_BACKBONE).run(None, {"pixels": crop[None]})
    return maps[0].transpose(1, 2, 0)
