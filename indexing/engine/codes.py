"""The 16-byte code of a stored patch, and its product with a query patch.

A descriptor has 48 even components, which a negative of the patch shares, and 16 odd ones, which a
negative flips. A code rounds each to -3, -1, 1 or 3, and holds them in 8 words of eight 2-bit
fields: word j has components j, 8 + j and so on, lowest bits first, so that one shift unpacks them
all. A probe is the descriptor of a query patch, with a byte for each component.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from indexing.engine import vectors
from indexing.engine.kernels import intrinsic, lean_kernel

WORDS = 8
EVEN = 48
DIMENSIONS = 64
CODE_STEPS = 2  # per standard deviation
PROBE_STEPS = 24  # likewise

_WORD_BITS, _FIELD_BITS = 16, 2
_FIELDS = _WORD_BITS // _FIELD_BITS
_FIELD_MASK = (1 << _FIELD_BITS) - 1
_WORD = ir.IntType(_WORD_BITS)


@lean_kernel
def pack(descriptor: np.ndarray, code: np.ndarray) -> None:
    """Round `descriptor` (DIMENSIONS,), measured in standard deviations, into `code` (WORDS,)."""
    for word in range(WORDS):
        packed = np.int32(0)
        for field in range(_FIELDS):
            value = descriptor[field * WORDS + word]
            rounded = np.int32(value >= -1) + np.int32(value >= 0) + np.int32(value >= 1) - 2
            packed |= (rounded & _FIELD_MASK) << (_FIELD_BITS * field)
        code[word] = packed


def _operands(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The code and the probe in 16 bits, which no sum of their products can overflow."""
    vector, lanes = ir.VectorType(_WORD, DIMENSIONS), range(DIMENSIONS)
    words = vectors.load_row(context, builder, signature, args, 0, WORDS)
    spread = vectors.pick(builder, words, [lane % WORDS for lane in lanes])
    top = _WORD_BITS - _FIELD_BITS
    raised = builder.shl(spread, vector([top - _FIELD_BITS * (n // WORDS) for n in lanes]))
    code = builder.or_(builder.ashr(raised, vector(top - 1)), vector(1))
    probe = vectors.load_row(context, builder, signature, args, 2, DIMENSIONS)
    return code, builder.sext(probe, vector)


@intrinsic
def products(_: Any, codes: Any, code: Any, probes: Any, probe: Any) -> tuple[Any, Callable]:
    """The even and the odd dot product of `codes[code]` with `probes[probe]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        terms = builder.mul(*_operands(context, builder, signature, args))
        *evens, odd = (vectors.pick(builder, terms, range(at, at + 16)) for at in (0, 16, 32, 48))
        even = builder.add(builder.add(evens[0], evens[1]), evens[2])
        sums = [
            builder.sitofp(vectors.total(builder, each), ir.FloatType()) for each in (even, odd)
        ]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(types.float32, 2)(codes, types.intp, probes, types.intp), generate


@intrinsic
def signed_product(
    _: Any, codes: Any, code: Any, probes: Any, probe: Any, is_negative: Any
) -> tuple[Any, Callable]:
    """The even product plus the odd one, or minus it. This costs half as much as both."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        code, probe = _operands(context, builder, signature, args)
        negative = builder.mul(code, code.type([1] * EVEN + [-1] * (DIMENSIONS - EVEN)))
        terms = builder.mul(builder.select(args[4], negative, code), probe)
        return builder.sitofp(vectors.total(builder, terms), ir.FloatType())

    return types.float32(codes, types.intp, probes, types.intp, types.boolean), generate
