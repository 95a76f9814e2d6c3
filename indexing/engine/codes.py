"""The 16-byte code of a stored patch, and its product with a query patch.

A descriptor has 48 even components, which a negative of the patch shares, and 16 odd ones, which a
negative flips. A code rounds each to -3, -1, 1 or 3, and holds them in 8 words of eight 2-bit
fields: word j has components j, 8 + j and so on, lowest bits first, so that one shift unpacks them
all. A probe is the descriptor of a query patch, with a byte for each component.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from indexing.engine import vectors
from indexing.engine.kernels import intrinsic
from indexing.engine.vectors import BYTES, INT32, LANES, SUMS

WORDS = 8
EVEN = 48
DIMENSIONS = 64
CODE_STEPS = 2  # per standard deviation
PROBE_STEPS = 24  # likewise

_WORD_BITS, _FIELD_BITS = 16, 2
_FIELDS = _WORD_BITS // _FIELD_BITS
_FIELD_MASK = (1 << _FIELD_BITS) - 1
_WORD, _BYTE = ir.IntType(_WORD_BITS), BYTES.element


@intrinsic
def pack(_: Any, descriptor: Any, code: Any) -> tuple[Any, Callable]:
    """Round `descriptor` (DIMENSIONS,), measured in standard deviations, into `code` (WORDS,)."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source, target = (vectors.start(context, builder, signature, args, at) for at in (0, 1))
        values = vectors.load(builder, source, 0, ir.VectorType(ir.FloatType(), DIMENSIONS))
        floors = builder.fptosi(
            vectors.elementwise(builder, "floor", values), ir.VectorType(_WORD, DIMENSIONS)
        )
        fields = builder.and_(vectors.clip(builder, floors, -2, 1), floors.type(_FIELD_MASK))
        words = ir.VectorType(_WORD, WORDS)(0)
        for field in range(_FIELDS):
            own = vectors.pick(builder, fields, range(field * WORDS, (field + 1) * WORDS))
            words = builder.or_(words, builder.shl(own, own.type(_FIELD_BITS * field)))
        vectors.store(builder, words, target, 0)
        return context.get_dummy_value()

    return types.none(descriptor, code), generate


def _load(context: Any, builder: Any, signature: Any, args: Any, at: int, count: int) -> Any:
    """The bytes of `count` rows of 16, from the array and the row at `at` among the arguments."""
    kind, array, row = signature.args[at], args[at], args[at + 1]
    address = vectors.row_address(context, builder, kind, array, row)
    return vectors.load(builder, address, 0, ir.VectorType(_BYTE, 2 * WORDS * count))


def _unpacked(builder: Any, code: Any) -> Any:
    """A byte for each component."""
    vector, lanes = ir.VectorType(_WORD, DIMENSIONS), range(DIMENSIONS)
    spread = vectors.pick(builder, code, [lane % WORDS for lane in lanes])
    top = _WORD_BITS - _FIELD_BITS
    raised = builder.shl(spread, vector([top - _FIELD_BITS * (n // WORDS) for n in lanes]))
    return builder.trunc(builder.or_(builder.ashr(raised, vector(top - 1)), vector(1)), BYTES)


def _fold(builder: Any, parts: list[Any]) -> Any:
    """Add neighbouring lanes until the vectors, end to end, fit in one."""
    while len(parts) > 1:
        parts = [
            builder.add(*(vectors.pick(builder, a, range(n, 2 * LANES, 2), b) for n in (0, 1)))
            for a, b in zip(parts[::2], parts[1::2], strict=True)
        ]
    return parts[0]


@intrinsic
def products(_: Any, codes: Any, code: Any, probes: Any, probe: Any) -> tuple[Any, Callable]:
    """The even and the odd dot product of `codes[code]` with `probes[probe]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        code = _unpacked(builder, vectors.load_row(context, builder, signature, args, 0, WORDS))
        probe = vectors.load_row(context, builder, signature, args, 2, DIMENSIONS)
        wide = ir.VectorType(_WORD, DIMENSIONS)
        terms = builder.mul(builder.sext(code, wide), builder.sext(probe, wide))
        parts = (
            vectors.pick(builder, terms, range(*ends)) for ends in ((EVEN,), (EVEN, DIMENSIONS))
        )
        sums = [builder.sitofp(vectors.total(builder, each), ir.FloatType()) for each in parts]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(types.float32, 2)(codes, types.intp, probes, types.intp), generate


@intrinsic
def unsigned_products(
    _: Any, codes: Any, first: Any, probes: Any, probe: Any, out: Any
) -> tuple[Any, Callable]:
    """For LANES codes from `first` on, the even product plus the size of the odd, into int32 `out`.

    A field with its top bit flipped is n, from 0 to 3, for the component 2 n - 3.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        probe = vectors.load_row(context, builder, signature, args, 2, DIMENSIONS)
        fours = []
        for step in range(0, LANES, 4):
            rows = [args[0], builder.add(args[1], args[1].type(step))]
            fours.append(builder.xor(_load(context, builder, signature, rows, 0, 4), BYTES(0xAA)))
        sums = []
        for wanted in (range(EVEN), range(EVEN, DIMENSIONS)):
            totals = [SUMS(0)] * len(fours)
            for field in range(_FIELDS // 2):  # of each byte
                held = [(field + 4 * (n % 2)) * WORDS + n // 2 % WORDS for n in range(BYTES.count)]
                if not any(each in wanted for each in held):
                    continue
                lanes = [each if each in wanted else DIMENSIONS for each in held]
                own = vectors.pick(builder, probe, lanes, BYTES(0))
                for number, four in enumerate(fours):
                    values = builder.and_(builder.lshr(four, BYTES(2 * field)), BYTES(_FIELD_MASK))
                    totals[number] = vectors.dot_fours(
                        context, builder, totals[number], values, own
                    )
            part = builder.sext(
                vectors.pick(builder, probe, wanted), ir.VectorType(INT32, len(wanted))
            )
            offset = vectors.repeat(
                builder, builder.mul(vectors.total(builder, part), INT32(3)), LANES
            )
            sums.append(builder.sub(builder.mul(_fold(builder, totals), SUMS(2)), offset))
        even, odd = sums
        size = vectors.elementwise(builder, "smax", odd, builder.neg(odd))
        vectors.store(
            builder, builder.add(even, size), vectors.start(context, builder, signature, args, 4), 0
        )
        return context.get_dummy_value()

    return types.none(codes, types.intp, probes, types.intp, out), generate


@intrinsic
def nine_products(
    _: Any, codes: Any, code: Any, probes: Any, nine: Any, is_negative: Any
) -> tuple[Any, Callable]:
    """One code's products with the probes of a tuple: the even plus the odd, or minus it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        code = _unpacked(builder, vectors.load_row(context, builder, signature, args, 0, WORDS))
        negative = builder.select(
            ir.VectorType(ir.IntType(1), DIMENSIONS)([n < EVEN for n in range(DIMENSIONS)]),
            code,
            builder.neg(code),
        )
        code, lift = builder.select(args[4], negative, code), BYTES(0x80)
        # Probes are lifted by 128 to be unsigned, and what that adds is taken off beforehand.
        offset, totals = builder.neg(vectors.dot_fours(context, builder, SUMS(0), lift, code)), []
        for row in cgutils.unpack_tuple(builder, args[3]):
            address = vectors.row_address(context, builder, probes, args[2], row)
            probe = builder.xor(vectors.load(builder, address, 0, BYTES), lift)
            totals.append(vectors.dot_fours(context, builder, offset, probe, code))
        sums = _fold(builder, totals + [SUMS(0)] * (LANES - len(totals)))
        sums = builder.sitofp(sums, ir.VectorType(ir.FloatType(), LANES))
        lanes = [builder.extract_element(sums, INT32(n)) for n in range(len(totals))]
        return context.make_tuple(builder, signature.return_type, lanes)

    rows = types.UniTuple(types.intp, 9)
    return types.UniTuple(types.float32, 9)(
        codes, types.intp, probes, rows, types.boolean
    ), generate
