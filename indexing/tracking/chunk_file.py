"""A chunk as bytes, which pass from the job that watched it to the job that joins them all."""

import io

import numpy as np

from indexing.tracking.tracklets import Chunk, Portrait, Tracklet

_ARRAYS = "steps", "looks", "surroundings"


def chunk_to_bytes(chunk: Chunk) -> bytes:
    """A NumPy archive with no pickles. `untracked` is not kept."""
    arrays = {"span": np.array(chunk.span), "drift": chunk.drift, "moved": np.array(chunk.moved)}
    arrays["count"] = np.array(len(chunk.tracklets))
    for number, tracklet in enumerate(chunk.tracklets):
        for name in _ARRAYS:
            arrays[f"{number}.{name}"] = getattr(tracklet, name)
        for name in Portrait._fields:
            arrays[f"{number}.{name}"] = np.array([getattr(p, name) for p in tracklet.portraits])
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return file.getvalue()


def chunk_from_bytes(content: bytes) -> Chunk:
    with np.load(io.BytesIO(content)) as arrays:
        tracklets = []
        for number in range(arrays["count"]):
            steps, looks, surroundings = (arrays[f"{number}.{name}"] for name in _ARRAYS)
            portraits = map(Portrait, *(arrays[f"{number}.{name}"] for name in Portrait._fields))
            tracklets.append(Tracklet(steps, looks, surroundings, tuple(portraits)))
        span = tuple(arrays["span"].tolist())
        return Chunk(span, tracklets, arrays["drift"], [], float(arrays["moved"]))


def camera_moved(content: bytes) -> float | None:
    """Its `moved`, without unpacking the rest. None if the camera stayed."""
    with np.load(io.BytesIO(content)) as arrays:
        return float(arrays["moved"]) if np.isfinite(arrays["moved"]) else None
