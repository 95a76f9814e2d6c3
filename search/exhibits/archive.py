"""A zip that is written a file at a time, and lists the hash of each."""

import hashlib
import io
import shutil
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from search.spreadsheets import csv_pieces

MANIFEST = "manifest.sha256"
_PLAIN_FILE = 0o100644 << 16


class Archive:
    def __init__(self, zip_file: ZipFile, made: datetime) -> None:
        self._zip = zip_file
        self._made = made
        self._manifest: list[str] = []

    def add(self, name: str, content: bytes) -> None:
        self.add_file(name, io.BytesIO(content))

    def add_file(self, name: str, file: io.BufferedIOBase) -> None:
        self._manifest.append(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name}\n")
        file.seek(0)
        with self._open(name) as entry:
            shutil.copyfileobj(file, entry)

    def add_table(
        self, name: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
    ) -> None:
        self.add(name, b"".join(csv_pieces(columns, rows)))

    def add_manifest(self) -> None:
        with self._open(MANIFEST) as entry:
            entry.write("".join(self._manifest).encode())

    def _open(self, name: str) -> IO[bytes]:
        info = ZipInfo(name, self._made.timetuple()[:6])
        info.external_attr = _PLAIN_FILE
        info.compress_type = ZIP_STORED if name.endswith((".png", ".mp4")) else ZIP_DEFLATED
        return self._zip.open(info, "w")
