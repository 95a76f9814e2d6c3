"""NumPy's .npz files, written so that a large one can be mapped instead of read.

Every process that reads a long video then shares one copy of its frame table.
"""

import math
import mmap
import struct
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy

from indexing.atomic_write import atomic_write

MAPPED_BYTES = 1 << 20  # a smaller table is compressed
_ALIGNMENT = 64  # NumPy copies an array that is not aligned, each time that it searches it
_ENTRY_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extra field
_PADDING = struct.Struct("<HH")  # an extra field's kind and length
_PADDING_KIND = 0xD935


def save_table(path: Path, arrays: Mapping[str, np.ndarray], *, mapped: bool = False) -> None:
    """With `mapped`, even a small table is left uncompressed."""
    is_large = mapped or sum(array.nbytes for array in arrays.values()) >= MAPPED_BYTES
    with atomic_write(path) as partial, partial.open("wb") as file, ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            entry = ZipInfo(f"{name}.npy")
            entry.compress_type = ZIP_STORED if is_large else ZIP_DEFLATED
            gap = -(file.tell() + _ENTRY_HEADER.size + len(entry.filename) + _PADDING.size)
            entry.extra = _PADDING.pack(_PADDING_KIND, gap % _ALIGNMENT) + bytes(gap % _ALIGNMENT)
            with archive.open(entry, "w") as member:
                npy.write_array(member, array)


def load_table(path: Path, *, is_sound: bool = False) -> dict[str, np.ndarray]:
    """Every byte is checked, unless it `is_sound`. The arrays may be read-only."""
    with path.open("rb") as file, ZipFile(file) as archive:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)  # lasts as its arrays do
        return {
            entry.filename.removesuffix(".npy"): _array(mapped, archive, entry, is_sound)
            for entry in archive.infolist()
        }


def _array(mapped: mmap.mmap, archive: ZipFile, entry: ZipInfo, is_sound: bool) -> np.ndarray:
    with archive.open(entry) as member:
        if entry.compress_type != ZIP_STORED:
            return npy.read_array(member)
        npy.read_magic(member)
        shape, _, kind = npy.read_array_header_1_0(member)
        header_bytes = member.tell()
        # Reading raises at the end if the checksum is wrong.
        while not is_sound and member.read(MAPPED_BYTES):
            pass
    lengths = _ENTRY_HEADER.unpack_from(mapped, entry.header_offset)
    start = entry.header_offset + _ENTRY_HEADER.size + sum(lengths) + header_bytes
    return np.frombuffer(mapped, kind, math.prod(shape), start).reshape(shape)
