"""A graph under construction, whose layers come out in floating point or in 8 bits."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Ranges = Mapping[str, tuple[float, float]]  # the lowest and highest value of each named layer

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
_WEIGHT_LIMIT = 63  # 7 bits: with 8, sums overflow on processors without VNNI


class Graph:
    """It takes `pixels`, a batch of RGB pictures. Given the layers' ranges, it is quantised."""

    def __init__(self, weights: Mapping[str, NDArray], ranges: Ranges | None = None) -> None:
        self.weights = weights
        self.ranges = ranges
        self.layers: dict[str, str] = {}  # the tensor of each layer that needs a range
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._steps: dict[str, tuple[NDArray, NDArray]] = {}  # an 8-bit tensor's scale and zero

    def add(self, operator: str, *inputs: str | NDArray, **attributes: Any) -> str:
        """Adds a node, and gives the name of its output. An array is a constant input."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: NDArray) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def serialise(self, outputs: Sequence[str]) -> bytes:
        pixels = helper.make_tensor_value_info("pixels", TensorProto.UINT8, ["n", "h", "w", 3])
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "network", [pixels], results, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()

    # Convolutional layers pass 8-bit tensors to each other, from `quantise` to `dequantise`.

    def quantise(self, layer: str, x: str) -> str:
        if self.ranges is None:
            return self._finish(layer, x, relu=False)
        step = self._step(layer)
        return self._quantised(self.add("QuantizeLinear", x, *step), step)

    def dequantise(self, x: str) -> str:
        return x if self.ranges is None else self.add("DequantizeLinear", x, *self._steps[x])

    def convolve(
        self,
        layer: str,
        x: str,
        kernel: NDArray,
        bias: NDArray,
        stride: int = 1,
        relu: bool = False,
    ) -> str:
        shape = {"strides": [stride] * 2, "pads": [kernel.shape[-1] // 2] * 4}
        if self.ranges is None:
            return self._finish(layer, self.add("Conv", x, kernel, bias, **shape), relu)
        # A range that starts at zero does the work of the ReLU.
        before, after = self._steps[x], self._step(layer)
        # A channel that has died still has a bias, which must fit in 32 bits.
        codes, scales = _quantised_rows(kernel, smallest=np.abs(bias) / before[0] / 2**30)
        offsets = np.rint(bias / (scales * before[0])).astype(np.int32)
        weights = codes, scales, np.zeros(len(codes), np.int8)
        y = self.add("QLinearConv", x, *before, *weights, *after, offsets, **shape)
        return self._quantised(y, after)

    def sum_and_relu(self, layer: str, a: str, b: str) -> str:
        if self.ranges is None:
            return self._finish(layer, self.add("Add", a, b), relu=True)
        step = self._step(layer)
        y = self.add("QLinearAdd", a, *self._steps[a], b, *self._steps[b], *step, domain=RUNTIME)
        return self._quantised(y, step)

    def max_pool(self, x: str) -> str:
        y = self.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        return y if self.ranges is None else self._quantised(y, self._steps[x])

    def linear(self, layer: str, x: str, exact: bool = False) -> str:
        """It takes and gives floating point, and finds the range of its input as it runs."""
        matrix, bias = self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]
        if exact or self.ranges is None:
            return self.add("Add", self.add("MatMul", x, matrix.T), bias)
        codes, scales = _quantised_rows(matrix)
        return self.add("DynamicQuantizeMatMul", x, codes.T, scales, "", bias, domain=RUNTIME)

    def _finish(self, layer: str, y: str, relu: bool) -> str:
        self.layers[layer] = self.add("Relu", y) if relu else y
        return self.layers[layer]

    def _step(self, layer: str) -> tuple[NDArray, NDArray]:
        assert self.ranges is not None
        low, high = self.ranges[layer]
        scale = (high - low) / 255
        return np.array(scale, np.float32), np.array(round(-low / scale), np.uint8)

    def _quantised(self, y: str, step: tuple[NDArray, NDArray]) -> str:
        self._steps[y] = step
        return y


def _quantised_rows(weights: NDArray, smallest: NDArray | float = 0) -> tuple[NDArray, NDArray]:
    """Codes, and a scale for each output channel."""
    rows = weights.reshape(len(weights), -1)
    scales = np.maximum(np.abs(rows).max(axis=1) / _WEIGHT_LIMIT, smallest).clip(1e-12, None)
    codes = np.rint(rows / scales[:, None]).astype(np.int8)
    return codes.reshape(weights.shape), scales.astype(np.float32)
