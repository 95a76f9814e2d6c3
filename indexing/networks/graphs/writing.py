"""Turns a model's weights into its graph."""

import json
from pathlib import Path

import safetensors.numpy
from numpy.typing import NDArray

from indexing.networks import store
from indexing.networks.graphs import detr, resnet
from indexing.networks.graphs.graph import Graph

# Each writes itself into a graph, and names its outputs.
NETWORKS = {store.DETECTOR: detr.detections, store.BACKBONE: resnet.middle_stages}
RANGES = Path(__file__).with_name("ranges.json")


def write_graph(model: store.Model, quantised: bool = True) -> bytes:
    ranges = json.loads(RANGES.read_text())[model.repository] if quantised else None
    graph = Graph(read_weights(model), ranges)
    return graph.serialise(NETWORKS[model](graph))


def read_weights(model: store.Model) -> dict[str, NDArray]:
    path = store.sound_weights(model)
    if path is None:
        raise store.ModelsUnavailable(store.missing() or store.DAMAGED)
    return safetensors.numpy.load_file(path)
