"""Sorting by small whole numbers, which takes a fraction of the time of comparing."""

import numpy as np

from indexing.engine.kernels import kernel


@kernel
def counting_argsort(keys: np.ndarray, order: np.ndarray, key_count: int) -> np.ndarray:
    """`order`, stably sorted by `keys`, which are below `key_count`."""
    starts, result = np.zeros(key_count + 1, np.int32), np.empty_like(order)
    for key in keys:
        starts[key + 1] += 1
    for key in range(key_count):
        starts[key + 1] += starts[key]
    for item in order:
        result[starts[keys[item]]] = item
        starts[keys[item]] += 1
    return result
