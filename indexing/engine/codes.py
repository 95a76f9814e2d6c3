"""The 32-byte code of a stored patch, and its product with a query patch.

A descriptor has 48 even numbers, which a negative of the patch shares, and 16 odd ones, which a
negative flips. A code is 16 words of four signed 4-bit numbers: word j holds numbers j, 16 + j,
32 + j and 48 + j, lowest bits first, so that one shift unpacks 16 of them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from indexing.engine.kernels import intrinsic, kernel, lean_kernel

WORDS = 16
EVEN = 48
DIMENSIONS = 64
CODE_STEPS = 2.7  # steps of a code per standard deviation
PROBE_FINENESS = 8  # a query's numbers are not packed, so they keep three more bits


@lean_kernel
def pack(numbers: np.ndarray, code: np.ndarray) -> None:
    """Round `numbers` (DIMENSIONS,), measured in steps, into `code` (WORDS,)."""
    for word in range(WORDS):
        packed = np.int32(0)
        for part in range(4):
            number = min(max(numbers[part * WORDS + word], np.float32(-7)), np.float32(7))
            packed |= (np.int32(np.rint(number)) & 15) << (4 * part)
        code[word] = packed


@kernel
def pack_all(shapes: np.ndarray) -> np.ndarray:
    codes = np.empty((len(shapes), WORDS), np.int16)
    for row in range(len(shapes)):
        pack(shapes[row], codes[row])
    return codes


@lean_kernel
def unpack(code: np.ndarray, numbers: np.ndarray) -> None:
    for part in range(4):
        for word in range(WORDS):
            numbers[part * WORDS + word] = np.int16(code[word] << (12 - 4 * part)) >> 12


def _row_address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    fields = context.make_array(kind)(context, builder, array)
    stride = builder.extract_value(fields.strides, 0)
    return cgutils.pointer_add(builder, fields.data, builder.mul(row, stride), cgutils.voidptr_t)


@intrinsic
def products(_: Any, codes: Any, code: Any, probes: Any, probe: Any) -> tuple[Any, Callable]:
    """The even and the odd dot product of `codes[code]` with the int16 `probes[probe]`.

    Written as portable LLVM vector code, since numba would widen every number to 64 bits.
    Descriptors have a fixed length, so no sum can overflow 16 bits.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.IntType(16)
        vector = ir.VectorType(word, WORDS)
        total = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(word, [vector]), "llvm.vector.reduce.add.v16i16"
        )

        def load(which: int, part: int) -> Any:
            row = _row_address(context, builder, signature.args[which], *args[which : which + 2])
            address = cgutils.pointer_add(builder, row, 2 * WORDS * part, vector.as_pointer())
            return builder.load(address, align=2, typ=vector)

        packed, terms = load(0, 0), []
        for part in range(4):
            raised = builder.shl(packed, vector([12 - 4 * part] * WORDS))
            terms.append(builder.mul(builder.ashr(raised, vector([12] * WORDS)), load(2, part)))
        even = builder.add(builder.add(terms[0], terms[1]), terms[2])
        sums = [builder.sitofp(builder.call(total, [v]), ir.FloatType()) for v in (even, terms[3])]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(types.float32, 2)(codes, types.intp, probes, types.intp), generate


@intrinsic
def prefetch(_: Any, array: Any, row: Any) -> tuple[Any, Callable]:
    """Ask for `array[row]` from memory now, so that it is in the cache when it is wanted."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = _row_address(context, builder, signature.args[0], *args)
        builder.call(fetch, [address, number(0), number(3), number(1)])
        return context.get_dummy_value()

    return types.none(array, types.intp), generate


@intrinsic
def tone_distance(_: Any, first: Any, row: Any, second: Any, other: Any) -> tuple[Any, Callable]:
    """The sum of absolute differences of two rows of tones, with lightness counted half."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word, number = ir.IntType(16), ir.IntType(32)
        stored, vector = ir.VectorType(ir.IntType(8), 6), ir.VectorType(word, 8)

        def load(which: int) -> Any:
            row = _row_address(context, builder, signature.args[which], *args[which : which + 2])
            tones = builder.load(builder.bitcast(row, stored.as_pointer()), align=1, typ=stored)
            padded = builder.shuffle_vector(
                tones, stored(None), ir.VectorType(number, 8)(list(range(8)))
            )
            return builder.sext(padded, vector)

        difference = builder.sub(load(0), load(2))
        negative = builder.icmp_signed("<", difference, vector(None))
        apart = builder.select(negative, builder.sub(vector(None), difference), difference)
        total = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(word, [vector]), "llvm.vector.reduce.add.v8i16"
        )
        apart = builder.lshr(apart, vector([1, 0, 0, 1, 0, 0, 0, 0]))
        return builder.zext(builder.call(total, [apart]), number)

    return types.int32(first, types.intp, second, types.intp), generate
