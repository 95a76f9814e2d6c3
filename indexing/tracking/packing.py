"""A visit's steps in a few bytes each, in blocks, so that one frame's box is read without the rest.

Boxes are kept to a tenth of a pixel. Confidence and clarity are rounded down to a hundredth, so
an unsure step stays unsure.
"""

import zlib
from collections.abc import Iterable

import numpy as np

from indexing.tracking.steps import STEP

BLOCK_STEPS = 1024
_UNITS = np.array([1, 1e6, 10, 10, 10, 10, 100, 100])  # of the columns, in the order of STEP
_BLOCK = np.dtype([("first_frame", "<i4"), ("size", "<u4")])
_COUNT_BYTES = 4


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
        self._starts = np.cumsum([_COUNT_BYTES + self._table.nbytes, *self._table["size"].tolist()])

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
        rows = np.concatenate([self._block(number) for number in numbers]) / _UNITS
        steps = np.empty(len(rows), STEP)
        steps["frame"], steps["time"], steps["box"] = rows[:, 0], rows[:, 1], rows[:, 2:6]
        steps["confidence"], steps["clarity"] = rows[:, 6], rows[:, 7]
        return steps

    def _block(self, number: int) -> np.ndarray:
        content = zlib.decompress(self._packed[self._starts[number] : self._starts[number + 1]])
        planes = np.frombuffer(content, np.uint8).reshape(8 * len(_UNITS), -1)
        unsigned = np.ascontiguousarray(planes.T).view("<i8")
        return ((unsigned >> 1) ^ -(unsigned & 1)).cumsum(axis=0)


def evenly(count: int, most: int) -> np.ndarray:
    """At most so many of the numbers below `count`, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
