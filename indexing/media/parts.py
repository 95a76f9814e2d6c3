"""One of the several recordings that a file may hold, and reading it as if it were a file."""

import io
import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Bytes = bytes | mmap.mmap


@dataclass(frozen=True)
class Part:
    """By default, the largest video stream of the first recording in the file."""

    start: int = 0  # bytes
    end: int | None = None
    stream: int | None = None
    number: int = 1  # among recordings that were joined end to end
    after: float = 0  # seconds that those before it last
    is_clip: bool = False  # of a motion photo
    blanked: tuple[tuple[int, int], ...] = ()  # bytes of an MP4 to pass over, counted from `start`

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Part":
        """From JSON."""
        return replace(cls(**fields), blanked=tuple(map(tuple, fields.get("blanked", ()))))

    @property
    def is_whole_file(self) -> bool:
        return not (self.start or self.end or self.blanked)

    @property
    def label(self) -> str:
        """What tells it from the file's other sources."""
        words = [
            self.is_clip and "clip",
            self.number > 1 and f"part {self.number}",
            self.stream is not None and f"stream {self.stream + 1}",
        ]
        return ", ".join(word for word in words if word)


FIRST = Part()


class PartFile(io.RawIOBase):
    """The part's bytes, with each blanked stretch made an MP4 box that readers pass over."""

    def __init__(self, path: Path, part: Part) -> None:
        self._file = path.open("rb", buffering=0)
        self._start, self._position = part.start, 0
        self._size = (part.end or os.fstat(self._file.fileno()).st_size) - part.start
        self._patches = [(start, _free_box(end - start)) for start, end in part.blanked]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def read(self, size: int = -1) -> bytes:
        first, left = self._position, self._size - self._position
        if left <= 0:
            return b""
        length = left if size < 0 else min(size, left)
        data = os.pread(self._file.fileno(), length, self._start + first)
        self._position += len(data)
        for start, patch in self._patches:
            low, high = max(start, first), min(start + len(patch), self._position)
            if low < high:
                data = (
                    data[: low - first] + patch[low - start : high - start] + data[high - first :]
                )
        return data

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()


def _free_box(size: int) -> bytes:
    return size.to_bytes(4) + b"free" if size < 1 << 32 else b"\0\0\0\1free" + size.to_bytes(8)


@contextmanager
def mapped(path: Path) -> Iterator[Bytes]:
    """A file's bytes, of which only those that are looked at are read."""
    with path.open("rb") as file:
        if not os.fstat(file.fileno()).st_size:
            yield b""
            return
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            yield data
