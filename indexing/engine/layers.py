"""A dense layer in 16-bit integers, which runs several times as fast as one in floats."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from indexing.engine import vectors
from indexing.engine.kernels import intrinsic, lean_kernel

ACTIVATION_STEPS = 256  # per unit
TILE_ROWS, _TILE_OUTPUTS = 6, 16  # as many sums as fit in the processor's registers
_WEIGHT_STEPS = 2047  # in a layer's largest weight


class Layer(NamedTuple):
    weights: np.ndarray  # int16 (tiles, inputs / 2, _TILE_OUTPUTS, 2)
    bias: np.ndarray  # float32, padded as the tiles are
    scale: np.float32


def make_layer(weights: np.ndarray, bias: np.ndarray | None = None) -> Layer:
    """From (outputs, inputs), with an even number of inputs."""
    padding, step = -len(weights) % _TILE_OUTPUTS, abs(weights).max() / _WEIGHT_STEPS
    rounded = np.pad(np.rint(weights / step).astype(np.int16), ((0, padding), (0, 0)))
    tiles = rounded.reshape(-1, _TILE_OUTPUTS, weights.shape[1] // 2, 2).swapaxes(1, 2)
    bias = np.zeros(len(weights), np.float32) if bias is None else bias
    return Layer(tiles.copy(), np.pad(bias, (0, padding)), np.float32(step / ACTIVATION_STEPS))


@lean_kernel
def apply_layer(layer: Layer, inputs: np.ndarray, rows: int, out: np.ndarray) -> None:
    """int16 `inputs` to float32 `out`. Both have room for `rows` rounded up to whole tiles."""
    for tile in range(len(layer.weights)):
        for row in range(0, rows, TILE_ROWS):
            _multiply_tile(inputs, row, layer.weights, tile, out)
    for row in range(rows):
        sums = out[row]
        for at in range(len(layer.bias)):
            sums[at] = sums[at] * layer.scale + layer.bias[at]


@intrinsic
def _multiply_tile(
    _: Any, inputs: Any, row: Any, weights: Any, tile: Any, out: Any
) -> tuple[Any, Callable]:
    """Neighbouring products are added in pairs, which processors do in one instruction."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        short, lanes, index = ir.IntType(16), 2 * _TILE_OUTPUTS, args[1].type
        sum_type, wide = (ir.VectorType(vectors.INT32, n) for n in (_TILE_OUTPUTS, lanes))

        def rows_of(which: int) -> list[Any]:
            rows = [builder.add(args[1], index(n)) for n in range(TILE_ROWS)]
            kind, array = signature.args[which], args[which]
            return [vectors.row_address(context, builder, kind, array, each) for each in rows]

        sources, targets = rows_of(0), rows_of(4)
        first = vectors.row_address(context, builder, signature.args[2], *args[2:4])
        shape = context.make_array(signature.args[2])(context, builder, args[2]).shape
        sums = [cgutils.alloca_once_value(builder, sum_type(None)) for _ in sources]
        with cgutils.for_range(builder, builder.extract_value(shape, 1)) as loop:
            offset = builder.mul(loop.index, index(2 * lanes))
            pairs = vectors.load(builder, first, offset, ir.VectorType(short, lanes))
            for source, total in zip(sources, sums, strict=True):
                at = builder.mul(loop.index, index(4))
                pair = vectors.load(builder, source, at, ir.VectorType(vectors.INT32, 1))
                spread = builder.bitcast(
                    vectors.pick(builder, pair, [0] * _TILE_OUTPUTS), pairs.type
                )
                terms = builder.mul(builder.sext(spread, wide), builder.sext(pairs, wide))
                halves = (vectors.pick(builder, terms, range(n, lanes, 2)) for n in (0, 1))
                builder.store(builder.add(builder.load(total), builder.add(*halves)), total)
        floats = ir.VectorType(ir.FloatType(), _TILE_OUTPUTS)
        for target, total in zip(targets, sums, strict=True):
            offset = builder.mul(args[3], index(4 * _TILE_OUTPUTS))
            pointer = cgutils.pointer_add(builder, target, offset, floats.as_pointer())
            builder.store(builder.sitofp(builder.load(total), floats), pointer, align=4)
        return context.get_dummy_value()

    return types.none(inputs, types.intp, weights, types.intp, out), generate
