"""Finds the range of each layer's values, which quantising needs, on scikit-image's photographs."""

from collections.abc import Callable, Mapping

import cv2
import numpy as np
import skimage.data
from numpy.typing import NDArray

from indexing.networks import runtime
from indexing.networks.graphs.graph import Graph, Ranges

Network = Callable[[Graph], list[str]]  # writes itself into a graph, and names its outputs


def measure_ranges(network: Network, weights: Mapping[str, NDArray]) -> Ranges:
    graph = Graph(weights)
    network(graph)
    session = runtime.open_session(graph.serialise(list(graph.layers.values())))
    extremes = [
        [(each.min(), each.max()) for each in session.run(None, {"pixels": picture[None]})]
        for picture in _photographs()
    ]
    # The mean gives up the rarest values for finer steps among the rest.
    means = np.mean(extremes, axis=0).tolist()
    return {
        name: (min(low, 0), high) for name, (low, high) in zip(graph.layers, means, strict=True)
    }


def _photographs() -> list[NDArray[np.uint8]]:
    """Those that come in its package, and so need no network."""
    data = skimage.data
    grey = np.dstack([data.camera()] * 3)
    left = data.stereo_motorcycle()[0]
    photographs = data.astronaut(), grey, left, data.coffee(), data.chelsea(), data.rocket()
    return [cv2.resize(each, (256, 224), interpolation=cv2.INTER_AREA) for each in photographs]
