"""Portable vector code in LLVM, for loops in which numba would widen every number to 64 bits."""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from indexing.engine.kernels import intrinsic

INT32 = ir.IntType(32)
LANES = 16  # sums in a vector, each of four products of bytes
SUMS, BYTES = ir.VectorType(INT32, LANES), ir.VectorType(ir.IntType(8), 4 * LANES)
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


def start(context: Any, builder: Any, signature: Any, args: Any, at: int) -> Any:
    """The address of the array that is argument `at`."""
    return context.make_array(signature.args[at])(context, builder, args[at]).data


def load(builder: Any, address: Any, offset: Any, kind: Any) -> Any:
    """A value of the LLVM type `kind`, `offset` bytes on."""
    pointer = cgutils.pointer_add(builder, address, offset, kind.as_pointer())
    return builder.load(pointer, align=1, typ=kind)


def store(builder: Any, value: Any, address: Any, offset: Any) -> None:
    pointer = cgutils.pointer_add(builder, address, offset, value.type.as_pointer())
    builder.store(value, pointer, align=1)


def load_row(context: Any, builder: Any, signature: Any, args: Any, at: int, lanes: int) -> Any:
    """From the array and the row that are arguments `at` and the next."""
    kind, array, row = signature.args[at], args[at], args[at + 1]
    vector = ir.VectorType(context.get_data_type(kind.dtype), lanes)
    return load(builder, row_address(context, builder, kind, array, row), 0, vector)


def pick(builder: Any, vector: Any, lanes: Iterable[int], more: Any = None) -> Any:
    """Lanes past the end of `vector` are those of `more`."""
    chosen = list(lanes)
    return builder.shuffle_vector(vector, more or vector, ir.VectorType(INT32, len(chosen))(chosen))


def join(builder: Any, first: Any, second: Any) -> Any:
    return pick(builder, first, range(2 * first.type.count), second)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _suffix(kind: Any) -> str:
    return (
        f"v{kind.count}{kind.element.intrinsic_name}"
        if isinstance(kind, ir.VectorType)
        else kind.intrinsic_name
    )


def elementwise(builder: Any, name: str, *operands: Any) -> Any:
    kind = operands[0].type
    return _call(builder, f"llvm.{name}.{_suffix(kind)}", kind, *operands)


def clip(builder: Any, integers: Any, low: int, high: int) -> Any:
    raised = elementwise(builder, "smax", integers, integers.type(low))
    return elementwise(builder, "smin", raised, integers.type(high))


def narrow(builder: Any, integers: Any, bits: int) -> Any:
    return builder.trunc(integers, ir.VectorType(ir.IntType(bits), integers.type.count))


def repeat(builder: Any, value: Any, lanes: int) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, 1)(None), value, INT32(0))
    return pick(builder, one, [0] * lanes)


def total(builder: Any, vector: Any) -> Any:
    number, suffix = vector.type.element, _suffix(vector.type)
    if isinstance(number, ir.IntType):
        return _call(builder, f"llvm.vector.reduce.add.{suffix}", number, vector)
    result = _call(builder, f"llvm.vector.reduce.fadd.{suffix}", number, number(0), vector)
    result.fastmath.add("reassoc")
    return result


def _has(context: Any, feature: str) -> bool:
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


def has_dot_fours(context: Any) -> bool:
    """Whether `dot_fours` is one instruction."""
    return _has(context, "avx512vnni")


def dot_fours(context: Any, builder: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """Add to each of SUMS four products of BYTES. No two may overflow 16 bits together.

    LLVM does not find the instructions for this by itself, so those that exist are named.
    """
    if has_dot_fours(context):
        return _call(builder, "llvm.x86.avx512.vpdpbusd.512", SUMS, sums, unsigned, signed)
    shorts = ir.VectorType(ir.IntType(16), LANES)
    if _has(context, "avx2"):
        halves = []
        for lanes in (range(2 * LANES), range(2 * LANES, 4 * LANES)):
            operands = (pick(builder, each, lanes) for each in (unsigned, signed))
            pairs = _call(builder, "llvm.x86.avx2.pmadd.ub.sw", shorts, *operands)
            half = ir.VectorType(INT32, LANES // 2)
            halves.append(_call(builder, "llvm.x86.avx2.pmadd.wd", half, pairs, shorts(1)))
        return builder.add(sums, join(builder, *halves))
    wide = ir.VectorType(shorts.element, BYTES.count)
    terms = builder.mul(builder.zext(unsigned, wide), builder.sext(signed, wide))
    for first in range(4):
        fourths = pick(builder, terms, range(first, BYTES.count, 4))
        sums = builder.add(sums, builder.sext(fourths, SUMS))
    return sums


@intrinsic
def prefetch(_: Any, array: Any, row: Any) -> tuple[Any, Callable]:
    """Ask for `array[row]` from memory now, so that it is in the cache when it is wanted.

    Nothing is read, so the row need not exist.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _row_address(context, builder, signature.args[0], *args)
        how = map(INT32, (_FOR_READING, _INTO_EVERY_CACHE, _AS_DATA))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *how)
        return context.get_dummy_value()

    return types.none(array, types.intp), generate


@intrinsic
def nearest(_: Any, value: Any) -> tuple[Any, Callable]:
    """The int32 that is nearest to a float32. numba's own rounding goes through 64 bits."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fptosi(elementwise(builder, "rint", args[0]), INT32)

    return types.int32(types.float32), generate


@intrinsic
def copy_square(
    _: Any, plane: Any, top: Any, left: Any, side: Any, out: Any
) -> tuple[Any, Callable] | None:
    """Lay a square of bytes, whose side is a constant, end to end in `out`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line = ir.VectorType(BYTES.element, side.literal_value)
        lines = []
        for y in range(line.count):
            row = builder.add(args[1], args[1].type(y))
            source = row_address(context, builder, plane, args[0], row)
            lines.append(load(builder, source, args[2], line))
        while len(lines) > 1:  # a read of many small stores would wait for them all
            lines = [join(builder, *pair) for pair in zip(lines[::2], lines[1::2], strict=True)]
        store(builder, lines[0], start(context, builder, signature, args, 4), 0)
        return context.get_dummy_value()

    is_constant = isinstance(side, types.IntegerLiteral)
    return (types.none(plane, types.intp, types.intp, side, out), generate) if is_constant else None


@intrinsic
def above_mean(_: Any, array: Any) -> tuple[Any, Callable]:
    """A bit for each of 64 bytes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = load(builder, start(context, builder, signature, args, 0), 0, BYTES)
        summed = total(builder, builder.zext(values, ir.VectorType(INT32, BYTES.count)))
        mean = builder.trunc(builder.udiv(summed, INT32(BYTES.count)), BYTES.element)
        is_above = builder.icmp_unsigned(">", values, repeat(builder, mean, BYTES.count))
        return builder.bitcast(is_above, ir.IntType(BYTES.count))

    return types.uint64(array), generate


@intrinsic
def count_ones(_: Any, bits: Any) -> tuple[Any, Callable]:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def moments(_: Any, first: Any, row: Any, second: Any, other_row: Any) -> tuple[Any, Callable]:
    """Of two rows of 64 bytes, a and b: the sums of a, b, a a, b b and a b."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = (load_row(context, builder, signature, args, at, BYTES.count) for at in (0, 2))
        a, b = (builder.zext(each, ir.VectorType(INT32, BYTES.count)) for each in rows)
        terms = a, b, builder.mul(a, a), builder.mul(b, b), builder.mul(a, b)
        return context.make_tuple(
            builder, signature.return_type, [total(builder, t) for t in terms]
        )

    return types.UniTuple(types.int32, 5)(first, types.intp, second, types.intp), generate
