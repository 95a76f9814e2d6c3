"""DETR (Carion and others, 2020), for one picture of any size, from the weights on the hub."""

import numpy as np
from onnx import TensorProto

from indexing.networks.graphs import resnet
from indexing.networks.graphs.graph import RUNTIME, Graph

WIDTH = 256
HEADS = 8
LAYERS = 6


def detections(graph: Graph) -> list[str]:
    """Each query's chance of each COCO class, and its box: centre and size, from 0 to 1."""
    features = resnet.stages(graph, "model.backbone.conv_encoder.model.", 4)[-1]
    layer = "model.input_projection"
    kernel, bias = graph.weights[f"{layer}.weight"], graph.weights[f"{layer}.bias"]
    grid = graph.dequantise(graph.convolve(layer, features, kernel, bias))
    grid = graph.add("Transpose", grid, perm=[0, 2, 3, 1])
    positions = _as_sequence(graph, _positions(graph, grid))
    found = _decode(graph, _encode(graph, _as_sequence(graph, grid), positions), positions)

    logits = graph.linear("class_labels_classifier", found, exact=True)
    for n in range(3):
        found = graph.linear(f"bbox_predictor.layers.{n}", found, exact=True)
        found = graph.add("Relu" if n < 2 else "Sigmoid", found)
    return [graph.add("Softmax", logits), found]


def _as_sequence(graph: Graph, grid: str) -> str:
    return graph.add("Reshape", grid, np.array([1, -1, WIDTH]))


def _positions(graph: Graph, grid: str) -> str:
    """Sines and cosines of each cell's row, and then of its column."""
    size = graph.add("Shape", grid, start=1, end=3)
    half = np.arange(WIDTH // 2)
    frequencies = (2 * np.pi / 10000 ** (2 * (half // 2) / len(half))).astype(np.float32)
    phases = (half % 2 * np.pi / 2).astype(np.float32)
    one = np.array(1, np.float32)
    waves = []
    for axis, shape in enumerate([[-1, 1, 1], [1, -1, 1]]):
        cells = graph.add("Cast", graph.add("Gather", size, np.array(axis)), to=TensorProto.FLOAT)
        share = graph.add("Div", graph.add("Range", one, graph.add("Add", cells, one), one), cells)
        angles = graph.add("Mul", graph.add("Reshape", share, np.array(shape)), frequencies)
        wave = graph.add("Sin", graph.add("Add", angles, phases))
        waves.append(graph.add("Expand", wave, graph.add("Concat", size, np.array([1]), axis=0)))
    return graph.add("Concat", *waves, axis=2)


def _encode(graph: Graph, x: str, positions: str) -> str:
    for n in range(LAYERS):
        layer = f"model.encoder.layers.{n}"
        placed = graph.add("Add", x, positions)
        x = _attend(graph, f"{layer}.self_attn", x, placed, placed, x)
        x = _feed_forward(graph, layer, x)
    return x


def _decode(graph: Graph, memory: str, positions: str) -> str:
    queries = graph.weights["model.query_position_embeddings.weight"][None]
    keys = graph.add("Add", memory, positions)
    x = graph.constant(np.zeros_like(queries))
    for n in range(LAYERS):
        layer = f"model.decoder.layers.{n}"
        placed = graph.add("Add", x, queries)
        x = _attend(graph, f"{layer}.self_attn", x, placed, placed, x)
        x = _attend(graph, f"{layer}.encoder_attn", x, graph.add("Add", x, queries), keys, memory)
        x = _feed_forward(graph, layer, x)
    return _normalise(graph, "model.decoder.layernorm", x)


def _attend(graph: Graph, layer: str, x: str, queries: str, keys: str, values: str) -> str:
    inputs = zip("qkv", (queries, keys, values), strict=True)
    projected = [graph.linear(f"{layer}.{letter}_proj", each) for letter, each in inputs]
    y = graph.add("MultiHeadAttention", *projected, num_heads=HEADS, domain=RUNTIME)
    y = graph.linear(f"{layer}.out_proj", y)
    return _normalise(graph, f"{layer}_layer_norm", graph.add("Add", x, y))


def _feed_forward(graph: Graph, layer: str, x: str) -> str:
    y = graph.linear(f"{layer}.fc2", graph.add("Relu", graph.linear(f"{layer}.fc1", x)))
    return _normalise(graph, f"{layer}.final_layer_norm", graph.add("Add", x, y))


def _normalise(graph: Graph, layer: str, x: str) -> str:
    gain, bias = graph.weights[f"{layer}.weight"], graph.weights[f"{layer}.bias"]
    return graph.add("LayerNormalization", x, gain, bias)
