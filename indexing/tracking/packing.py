"""A visit's steps in a few bytes each, in blocks, so that one frame's box is read without the rest.

Boxes are kept to a tenth of a pixel. Confidence and clarity are rounded down to a hundredth, so
an unsure step stays unsure.
"""

import struct
import zlib
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

import numpy as np
from isal import isal_zlib

from indexing.tracking.steps import STEP

BLOCK_STEPS = 1024
_UNITS = np.array([1, 1e6, 10, 10, 10, 10, 100, 100])  # of the columns, in the order of STEP
_BLOCK = np.dtype([("first_frame", "<i4"), ("size", "<u4")])
_COUNT_BYTES = 4
_PLANES = 8 * len(_UNITS)  # one for each byte of each column


def pack_steps(steps: np.ndarray) -> bytes:
    """The number of blocks, a row of _BLOCK for each, and then the blocks."""
    scaled = np.column_stack([steps[name] for name in STEP.names or ()]) * _UNITS
    whole = np.c_[scaled[:, :-2].round(), np.floor(scaled[:, -2:] + 1e-4)].astype("<i8")
    blocks = np.split(whole, range(BLOCK_STEPS, len(whole), BLOCK_STEPS))
    packed = [_pack_block(block) for block in blocks]
    table = np.array([(a[0, 0], len(b)) for a, b in zip(blocks, packed, strict=True)], _BLOCK)
    return b"".join([len(table).to_bytes(_COUNT_BYTES, "little"), table.tobytes(), *packed])


def _pack_block(rows: np.ndarray) -> bytes:
    changes = np.diff(rows, axis=0, prepend=0)
    unsigned = (changes << 1) ^ (changes >> 63)  # small changes of either sign have high bytes of 0
    planes = np.ascontiguousarray(unsigned, "<i8").view(np.uint8).T
    return zlib.compress(planes.tobytes())


class PackedSteps:
    def __init__(self, packed: bytes | memoryview) -> None:
        count = int.from_bytes(packed[:_COUNT_BYTES], "little")
        self._packed = packed
        self._table = np.frombuffer(packed, _BLOCK, count, _COUNT_BYTES)

    def all(self) -> np.ndarray:
        return self._blocks(range(len(self._table)))

    def around(self, frame: int) -> np.ndarray:
        """Consecutive steps, among them the last up to `frame` and the first after it."""
        after = int(self._table["first_frame"].searchsorted(frame, "right"))
        return self._blocks(range(len(self._table))[max(after - 1, 0) : after + 1])

    def spread(self, most: int) -> np.ndarray:
        """At most so many, from the first to the last."""
        steps = self._blocks(evenly(len(self._table), most))
        return steps[evenly(len(steps), most)]

    def _blocks(self, numbers: Iterable[int]) -> np.ndarray:
        blocks = split_blocks(memoryview(self._packed))
        return unpack_blocks([blocks[number] for number in numbers])[0]


def split_blocks(packed: bytes | memoryview) -> list[bytes | memoryview]:
    count = int.from_bytes(packed[:_COUNT_BYTES], "little")
    start = _COUNT_BYTES + count * _BLOCK.itemsize
    sizes = (size for _, size in struct.iter_unpack("<iI", packed[_COUNT_BYTES:start]))
    return [packed[first:end] for first, end in pairwise(accumulate(sizes, initial=start))]


def unpack_blocks(blocks: Sequence[bytes | memoryview]) -> tuple[np.ndarray, np.ndarray]:
    """Their steps, and how many each has. Many visits' blocks are far quicker read together."""
    contents = map(isal_zlib.decompress, blocks)
    parts = [np.frombuffer(each, np.uint8).reshape(_PLANES, -1) for each in contents]
    planes, counts = np.concatenate(parts, axis=1), np.array([each.shape[1] for each in parts])
    firsts = counts.cumsum() - counts
    changes = np.zeros((len(_UNITS), planes.shape[1]), "<i8")
    digits = changes.view(np.uint8).reshape(*changes.shape, 8)
    for plane in np.flatnonzero(planes.any(axis=1)).tolist():
        digits[plane // 8, :, plane % 8] = planes[plane]
    changes >>= 1
    changes ^= -(planes[::8] & 1).view(np.int8)
    changes[:, firsts[1:]] -= np.add.reduceat(changes, firsts, axis=1)[:, :-1]  # each starts at 0
    changes.cumsum(axis=1, out=changes)
    steps = np.empty(planes.shape[1], STEP)
    columns = steps["frame"], steps["time"], *steps["box"].T, steps["confidence"], steps["clarity"]
    for column, whole, unit in zip(columns, changes, _UNITS, strict=True):
        np.divide(whole, unit, out=column, casting="unsafe")
    return steps, counts


def evenly(count: int, most: int) -> np.ndarray:
    """At most so many of the numbers below `count`, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
