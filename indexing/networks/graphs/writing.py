"""Turns a model's weights into its graph."""

import json
from pathlib import Path

import safetensors.numpy
from numpy.typing import NDArray

from indexing.networks import store
from indexing.networks.graphs import detr, resnet
from indexing.networks.graphs.graph import Graph

# Each writes itself into a graph, and names its outputs.
NETWORKS = {
    store.DETECTOR: detr.detections,
    store.BACKBONE: resnet.middle_stages,
    store.QUICK_BACKBONE: resnet.third_stage,
}
RANGES = Path(__file__).with_name("ranges.json")


def write_graph(model: store.Model, exact: bool = False) -> bytes:
    """The backbone that describes visits is always exact: 8 bits blur the details of vehicles."""
    ranges = None if exact or model is store.BACKBONE else json.loads(RANGES.read_text())
    graph = Graph(read_weights(model), ranges)
    return graph.serialise(NETWORKS[model](graph))


def read_weights(model: store.Model) -> dict[str, NDArray]:
    path = store.sound_weights(model)
    if path is None:
        raise store.ModelsUnavailable(store.missing() or store.DAMAGED)
    return safetensors.numpy.load_file(path)
