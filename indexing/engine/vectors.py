"""Portable vector code in LLVM, for loops in which numba would widen every number to 64 bits."""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from indexing.engine.kernels import intrinsic

INT32 = ir.IntType(32)
_FOR_READING, _INTO_EVERY_CACHE, _AS_DATA = 0, 3, 1  # the arguments of llvm.prefetch


def _row_address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    fields = context.make_array(kind)(context, builder, array)
    stride = builder.extract_value(fields.strides, 0)
    return cgutils.pointer_add(builder, fields.data, builder.mul(row, stride), cgutils.voidptr_t)


def row_address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    """NUMBA_BOUNDSCHECK does not reach into intrinsics by itself."""
    if context.enable_boundscheck:
        rows = builder.extract_value(context.make_array(kind)(context, builder, array).shape, 0)
        cgutils.do_boundscheck(context, builder, row, rows, axis=0)
    return _row_address(context, builder, kind, array, row)


def load(builder: Any, address: Any, offset: Any, kind: Any) -> Any:
    """A value of the LLVM type `kind`, `offset` bytes on."""
    pointer = cgutils.pointer_add(builder, address, offset, kind.as_pointer())
    return builder.load(pointer, align=1, typ=kind)


def load_row(context: Any, builder: Any, signature: Any, args: Any, at: int, lanes: int) -> Any:
    """From the array and the row that are arguments `at` and the next."""
    kind, array, row = signature.args[at], args[at], args[at + 1]
    vector = ir.VectorType(context.get_data_type(kind.dtype), lanes)
    return load(builder, row_address(context, builder, kind, array, row), 0, vector)


def pick(builder: Any, vector: Any, lanes: Iterable[int]) -> Any:
    chosen = list(lanes)
    return builder.shuffle_vector(vector, vector, ir.VectorType(INT32, len(chosen))(chosen))


def total(builder: Any, vector: Any) -> Any:
    lanes, number = vector.type.count, vector.type.element
    name = f"llvm.vector.reduce.add.v{lanes}i{number.width}"
    add = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(number, [vector.type]), name
    )
    return builder.call(add, [vector])


@intrinsic
def prefetch(_: Any, array: Any, row: Any) -> tuple[Any, Callable]:
    """Ask for `array[row]` from memory now, so that it is in the cache when it is wanted.

    Nothing is read, so the row need not exist.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT32, INT32, INT32])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = _row_address(context, builder, signature.args[0], *args)
        builder.call(fetch, [address, *map(INT32, (_FOR_READING, _INTO_EVERY_CACHE, _AS_DATA))])
        return context.get_dummy_value()

    return types.none(array, types.intp), generate
