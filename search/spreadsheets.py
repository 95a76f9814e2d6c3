"""CSV that a spreadsheet opens as it is meant: as UTF-8, and with text that stays text."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from indexing.batches import batches

_FORMULA_STARTS = ("=", "+", "-", "@")


def cell(value: object) -> object:
    """A value for a CSV. An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    if not isinstance(value, str) or not value:
        return value
    first = unicodedata.normalize("NFKC", value[0])[0]  # some spreadsheets run full-width signs too
    is_blank = first.isspace() or not first.isprintable()  # and some skip these, to what follows
    return f"'{value}" if first in _FORMULA_STARTS or is_blank else value


def csv_pieces(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """A few rows at a time, as there may be very many."""
    yield "\N{BYTE ORDER MARK}".encode() + _lines([columns])  # Excel needs the mark to read UTF-8
    for batch in batches(rows):
        yield _lines([cell(row[column]) for column in columns] for row in batch)


def csv_response(
    file_name: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        csv_pieces(columns, rows),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, file_name)},
    )


def _lines(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(errors="replace")
