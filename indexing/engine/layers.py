"""A dense layer in bytes, which runs several times as fast as one in floats."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from indexing.engine import vectors
from indexing.engine.kernels import intrinsic, lean_kernel

TILE_ROWS = 12
_MAX_PAIR = 126  # of two neighbouring weights before rounding, whose products must fit in 16 bits


class Layer(NamedTuple):
    weights: np.ndarray  # int8 (tiles, inputs / 4, vectors.LANES, 4)
    scales: np.ndarray  # float32 (tiles, vectors.LANES): of each output's weights
    bias: np.ndarray  # likewise


def make_layer(weights: np.ndarray, bias: np.ndarray | None = None) -> Layer:
    """From (outputs, inputs), which are padded to whole tiles and fours.

    They are rounded by the largest remainder, so weights that sum to zero still do.
    """
    bias = np.zeros(len(weights)) if bias is None else bias
    padding = -len(weights) % vectors.LANES, -weights.shape[1] % 4
    weights, bias = np.pad(weights, [(0, each) for each in padding]), np.pad(bias, (0, padding[0]))
    pairs = weights.reshape(len(weights), -1, 2)
    largest = np.maximum(abs(pairs.sum(axis=2)).max(axis=1), abs(weights).max(axis=1))
    scales = largest.clip(1e-12)[:, None] / _MAX_PAIR
    rounded, remainders = np.divmod(weights / scales, 1)
    rounded += (-remainders).argsort().argsort() < np.rint(remainders.sum(axis=1, keepdims=True))
    tiles = rounded.reshape(-1, vectors.LANES, weights.shape[1] // 4, 4).swapaxes(1, 2)
    return Layer(
        tiles.astype(np.int8, order="C"),
        *(e.reshape(-1, vectors.LANES).astype("f4") for e in (scales, bias)),
    )


@lean_kernel
def apply_layer(
    layer: Layer, inputs: np.ndarray, units: np.ndarray, rows: int, out: np.ndarray
) -> None:
    """uint8 `inputs`, each row in its own of the float32 `units`, to float32 `out`.

    All have room for `rows` rounded up to whole tiles.
    """
    for row in range(0, rows, TILE_ROWS):
        for tile in range(len(layer.weights)):
            _multiply_tile(inputs, units, out, row, layer.weights, layer.scales, layer.bias, tile)


@intrinsic
def _multiply_tile(
    _: Any,
    inputs: Any,
    units: Any,
    out: Any,
    row: Any,
    weights: Any,
    scales: Any,
    bias: Any,
    tile: Any,
) -> tuple[Any, Callable]:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        index, floats = args[3].type, ir.VectorType(ir.FloatType(), vectors.LANES)

        def address(which: int, row: Any) -> Any:
            return vectors.row_address(context, builder, signature.args[which], args[which], row)

        def repeated(start: Any, offset: Any, kind: Any) -> Any:
            one = vectors.load(builder, start, offset, vectors.INT32)
            return builder.bitcast(vectors.repeat(builder, one, vectors.LANES), kind)

        first = address(4, args[7])
        shape = context.make_array(signature.args[4])(context, builder, args[4]).shape
        # As many sums at once as fit in the processor's registers.
        together = TILE_ROWS if vectors.has_dot_fours(context) else TILE_ROWS // 3
        for top in range(0, TILE_ROWS, together):
            rows = [builder.add(args[3], index(top + n)) for n in range(together)]
            sources = [address(0, each) for each in rows]
            sums = [cgutils.alloca_once_value(builder, vectors.SUMS(None)) for _ in rows]
            with cgutils.for_range(builder, builder.extract_value(shape, 1)) as loop:
                offset = builder.mul(loop.index, index(vectors.BYTES.count))
                fours = vectors.load(builder, first, offset, vectors.BYTES)
                for source, total in zip(sources, sums, strict=True):
                    four = repeated(source, builder.mul(loop.index, index(4)), vectors.BYTES)
                    more = vectors.dot_fours(context, builder, builder.load(total), four, fours)
                    builder.store(more, total)
            scale, shift = (vectors.load(builder, address(n, args[7]), 0, floats) for n in (5, 6))
            offset = builder.mul(args[7], index(4 * vectors.LANES))
            for each, total in zip(rows, sums, strict=True):
                unit = builder.fmul(scale, repeated(address(1, each), 0, floats))
                value = builder.fmul(builder.sitofp(builder.load(total), floats), unit)
                vectors.store(builder, builder.fadd(value, shift), address(2, each), offset)
        return context.get_dummy_value()

    return types.none(inputs, units, out, types.intp, weights, scales, bias, types.intp), generate
