"""The 32-byte code of a stored patch, and its product with a query patch.

A descriptor has 48 even components, which a negative of the patch shares, and 16 odd ones, which a
negative flips. A code is the descriptor quantised to 16 words of four signed 4-bit fields: word j
holds components j, 16 + j, 32 + j and 48 + j, lowest bits first, so that one shift unpacks 16 of
them. A probe is the descriptor of a query patch, quantised more finely and not packed.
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
CODE_STEPS = 2.7  # quantisation steps per standard deviation
PROBE_FINENESS = 8  # a probe keeps three more bits than a code
TONES = 6  # of a patch: lightness, red and blue of its dark pixels, and then of its light ones
DARK, LIGHT = 0, 3  # where each three start

_WORD_BITS, _FIELD_BITS = 16, 4
_FIELDS = _WORD_BITS // _FIELD_BITS
_FIELD_MASK = (1 << _FIELD_BITS) - 1
_LARGEST = _FIELD_MASK // 2  # and not -8, so that a negative's code is the exact opposite
_TOP_FIELD = _WORD_BITS - _FIELD_BITS  # a field is shifted up to here and back, to extend its sign
_TONE_LANES = 8  # TONES, padded with zeros to the width of a vector register
_FOR_READING, _INTO_EVERY_CACHE, _AS_DATA = 0, 3, 1  # the arguments of llvm.prefetch


@lean_kernel
def pack(descriptor: np.ndarray, code: np.ndarray) -> None:
    """Round `descriptor` (DIMENSIONS,), measured in steps, into `code` (WORDS,)."""
    for word in range(WORDS):
        packed = np.int32(0)
        for field in range(_FIELDS):
            value = descriptor[field * WORDS + word]
            value = min(max(value, np.float32(-_LARGEST)), np.float32(_LARGEST))
            packed |= (np.int32(np.rint(value)) & _FIELD_MASK) << (_FIELD_BITS * field)
        code[word] = packed


@kernel
def pack_all(descriptors: np.ndarray) -> np.ndarray:
    codes = np.empty((len(descriptors), WORDS), np.int16)
    for row in range(len(descriptors)):
        pack(descriptors[row], codes[row])
    return codes


@lean_kernel
def unpack(code: np.ndarray, descriptor: np.ndarray) -> None:
    for field in range(_FIELDS):
        for word in range(WORDS):
            raised = np.int16(code[word] << (_TOP_FIELD - _FIELD_BITS * field))
            descriptor[field * WORDS + word] = raised >> _TOP_FIELD


def _row_address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    fields = context.make_array(kind)(context, builder, array)
    stride = builder.extract_value(fields.strides, 0)
    return cgutils.pointer_add(builder, fields.data, builder.mul(row, stride), cgutils.voidptr_t)


def _checked_row_address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    """NUMBA_BOUNDSCHECK does not reach into intrinsics by itself."""
    if context.enable_boundscheck:
        rows = builder.extract_value(context.make_array(kind)(context, builder, array).shape, 0)
        cgutils.do_boundscheck(context, builder, row, rows, axis=0)
    return _row_address(context, builder, kind, array, row)


@intrinsic
def products(_: Any, codes: Any, code: Any, probes: Any, probe: Any) -> tuple[Any, Callable]:
    """The even and the odd dot product of `codes[code]` with the int16 `probes[probe]`.

    Written as portable LLVM vector code, since numba would widen every component to 64 bits.
    Descriptors have a fixed length, so no sum can overflow 16 bits.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word, word_bytes = ir.IntType(_WORD_BITS), _WORD_BITS // 8
        vector = ir.VectorType(word, WORDS)
        total = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(word, [vector]), "llvm.vector.reduce.add.v16i16"
        )

        def load(which: int, field: int) -> Any:
            """WORDS words from the array and the row that are arguments `which` and the next."""
            row = _checked_row_address(
                context, builder, signature.args[which], *args[which : which + 2]
            )
            address = cgutils.pointer_add(
                builder, row, word_bytes * WORDS * field, vector.as_pointer()
            )
            return builder.load(address, align=word_bytes, typ=vector)

        packed, terms = load(0, 0), []
        for field in range(_FIELDS):
            raised = builder.shl(packed, vector([_TOP_FIELD - _FIELD_BITS * field] * WORDS))
            unpacked = builder.ashr(raised, vector([_TOP_FIELD] * WORDS))
            terms.append(builder.mul(unpacked, load(2, field)))
        even, odd = builder.add(builder.add(terms[0], terms[1]), terms[2]), terms[3]
        sums = [builder.sitofp(builder.call(total, [v]), ir.FloatType()) for v in (even, odd)]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(types.float32, 2)(codes, types.intp, probes, types.intp), generate


@intrinsic
def prefetch(_: Any, array: Any, row: Any) -> tuple[Any, Callable]:
    """Ask for `array[row]` from memory now, so that it is in the cache when it is wanted.

    Nothing is read, so the row need not exist.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = _row_address(context, builder, signature.args[0], *args)
        builder.call(fetch, [address, *map(number, (_FOR_READING, _INTO_EVERY_CACHE, _AS_DATA))])
        return context.get_dummy_value()

    return types.none(array, types.intp), generate


@intrinsic
def tone_distance(_: Any, first: Any, row: Any, second: Any, other: Any) -> tuple[Any, Callable]:
    """The sum of absolute differences of two rows of tones, with lightness counted half."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word, number = ir.IntType(16), ir.IntType(32)
        stored, vector = ir.VectorType(ir.IntType(8), TONES), ir.VectorType(word, _TONE_LANES)

        def load(which: int) -> Any:
            row = _checked_row_address(
                context, builder, signature.args[which], *args[which : which + 2]
            )
            tones = builder.load(builder.bitcast(row, stored.as_pointer()), align=1, typ=stored)
            padded = builder.shuffle_vector(
                tones, stored(None), ir.VectorType(number, _TONE_LANES)(list(range(_TONE_LANES)))
            )
            return builder.sext(padded, vector)

        difference = builder.sub(load(0), load(2))
        negative = builder.icmp_signed("<", difference, vector(None))
        distances = builder.select(negative, builder.sub(vector(None), difference), difference)
        total = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(word, [vector]), "llvm.vector.reduce.add.v8i16"
        )
        halved = vector([int(lane in (DARK, LIGHT)) for lane in range(_TONE_LANES)])
        distances = builder.lshr(distances, halved)
        return builder.zext(builder.call(total, [distances]), number)

    return types.int32(first, types.intp, second, types.intp), generate
