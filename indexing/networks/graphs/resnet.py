"""ResNets (He and others, 2016), from weights that have timm's names."""

from itertools import count, takewhile

import numpy as np
from onnx import TensorProto

from indexing.networks.graphs.graph import Graph

# ImageNet's, for each of red, green and blue.
_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255


def middle_stages(graph: Graph) -> list[str]:
    return stages(graph, "", 3)[1:]


def third_stage(graph: Graph) -> list[str]:
    return [graph.dequantise(stages(graph, "", 3)[-1])]


def stages(graph: Graph, prefix: str, depth: int) -> list[str]:
    """The outputs of the first `depth` stages, not yet dequantised."""
    x = graph.add("Cast", graph.add("Transpose", "pixels", perm=[0, 3, 1, 2]), to=TensorProto.FLOAT)
    gain, bias = np.ones(3, np.float32), np.zeros(3, np.float32)
    x = graph.add(
        "BatchNormalization", x, gain, bias, _MEAN, _DEVIATION**2
    )  # quicker than Sub, Mul
    x = graph.quantise("pixels", x)
    x = graph.max_pool(_convolve(graph, x, f"{prefix}conv1", f"{prefix}bn1", 2, relu=True))
    outputs = []
    for stage in range(1, depth + 1):
        names = (f"{prefix}layer{stage}.{n}" for n in count())
        for n, name in enumerate(takewhile(lambda b: f"{b}.conv1.weight" in graph.weights, names)):
            x = _block(graph, x, name, stride=2 if stage > 1 and n == 0 else 1)
        outputs.append(x)
    return outputs


def _block(graph: Graph, x: str, name: str, stride: int) -> str:
    is_bottleneck = f"{name}.conv3.weight" in graph.weights
    strides = [1, stride, 1] if is_bottleneck else [stride, 1]
    y = x
    for n, each in enumerate(strides, 1):
        y = _convolve(graph, y, f"{name}.conv{n}", f"{name}.bn{n}", each, relu=n < len(strides))
    if f"{name}.downsample.0.weight" in graph.weights:
        x = _convolve(graph, x, f"{name}.downsample.0", f"{name}.downsample.1", stride, relu=False)
    return graph.sum_and_relu(name, x, y)


def _convolve(graph: Graph, x: str, layer: str, norm: str, stride: int, relu: bool) -> str:
    """A convolution, with the batch norm that follows it folded in."""
    weights = graph.weights
    gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
    kernel = weights[f"{layer}.weight"] * gain[:, None, None, None]
    bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain
    return graph.convolve(layer, x, kernel, bias, stride, relu)
