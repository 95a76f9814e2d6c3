"""Measures the range of the values in each layer of the networks, which quantising needs.

`python -m indexing.networks.graphs.calibration` rewrites ranges.json. The ranges are stored, and
not measured at set-up, so that every host builds the same graph.
"""

import json

import cv2
import numpy as np
import skimage.data
from numpy.typing import NDArray

from indexing.networks import runtime, store
from indexing.networks.graphs import writing
from indexing.networks.graphs.graph import Graph, Ranges


def measure_ranges() -> Ranges:
    return {**_ranges_of(store.DETECTOR), **_ranges_of(store.QUICK_BACKBONE)}


def _ranges_of(model: store.Model) -> Ranges:
    graph = Graph(writing.read_weights(model))
    writing.NETWORKS[model](graph)
    session = runtime.open_session(graph.serialise(list(graph.layers.values())))
    extremes = [
        [(each.min(), each.max()) for each in session.run(None, {"pixels": picture[None]})]
        for picture in _photographs()
    ]
    # The mean gives up the rarest values for finer steps among the rest.
    means = np.mean(extremes, axis=0).tolist()
    return {
        name: (round(min(low, 0), 4), round(high, 4))
        for name, (low, high) in zip(graph.layers, means, strict=True)
    }


def _photographs() -> list[NDArray]:
    """Those that come with scikit-image."""
    data = skimage.data
    grey = np.dstack([data.camera()] * 3)
    left = data.stereo_motorcycle()[0]
    photographs = data.astronaut(), grey, left, data.coffee(), data.chelsea(), data.rocket()
    return [cv2.resize(each, (256, 224), interpolation=cv2.INTER_AREA) for each in photographs]


if __name__ == "__main__":
    writing.RANGES.write_text(json.dumps(measure_ranges()) + "\n")
