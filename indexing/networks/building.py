"""Turns the hub's weights into the graphs that are run."""

import hashlib
from pathlib import Path

import safetensors.numpy
from numpy.typing import NDArray

from indexing.atomic_write import atomic_write
from indexing.networks import store
from indexing.networks.graphs import detr, resnet
from indexing.networks.graphs.calibration import measure_ranges
from indexing.networks.graphs.graph import Graph
from indexing.networks.store import Model, ModelsUnavailable

_NETWORKS = {store.DETECTOR: detr.detections, store.BACKBONE: resnet.middle_stages}


def build(model: Model) -> Path:
    path = store.folder() / model.graph
    with atomic_write(path) as partial:
        partial.write_bytes(write_graph(model, quantised=True))
    return path


def write_graph(model: Model, quantised: bool) -> bytes:
    network, weights = _NETWORKS[model], _read_weights(model)
    graph = Graph(weights, measure_ranges(network, weights) if quantised else None)
    return graph.serialise(network(graph))


def _read_weights(model: Model) -> dict[str, NDArray]:
    path = store.weights_path(model)
    if path is None:
        raise ModelsUnavailable(store.missing())
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != model.sha256:
            raise ModelsUnavailable(f"{path} is damaged.")
    return safetensors.numpy.load_file(path)
