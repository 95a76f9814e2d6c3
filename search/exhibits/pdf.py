"""The report as a PDF. It is made from the HTML report, so that the two say the same."""

import base64
import re
from datetime import datetime
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from search.exhibits.typesetting import typeset

_EMPTY_TAGS = {"br", "img", "meta"}
_UNBROKEN = re.compile(r"([!-~]{12}(?=[!-~]{5}))")  # as in a file name that is too long for a cell


def report_as_pdf(report: str, reference: str, made: datetime, scratch: Path) -> bytes:
    (folder := scratch / "pictures").mkdir()
    tree = _ReportTree(folder)
    tree.feed(report[report.index("<body>") :])
    data = {"body": tree.root["children"][0], "reference": reference}
    return typeset("report", data, folder, format="pdf", timestamp=int(made.timestamp()))


class _ReportTree(HTMLParser):
    """Reads elements as the JSON that report.typ lays out, and their pictures into a folder."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.root: dict[str, Any] = {"children": []}
        self._open = [self.root]
        self._folder = folder
        self._pictures: dict[str, str] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        element: dict[str, Any] = {
            "tag": tag,
            "classes": given.get("class", "").split(),
            "colspan": int(given.get("colspan", 1)),
            "picture": given.get("src") and self._save(given["src"]),
            "children": [],
        }
        self._open[-1]["children"].append(element)
        if tag not in _EMPTY_TAGS:
            self._open.append(element)

    def handle_endtag(self, tag: str) -> None:
        if self._open[-1].get("tag") == tag:
            self._open.pop()

    def handle_data(self, data: str) -> None:
        parent = self._open[-1]
        if "text" not in parent.get("classes", ()):
            data = re.sub(r"[ \t\r\n]+", " ", data)
        is_in_cell = any(each.get("tag") == "td" for each in self._open)
        pieces = _UNBROKEN.split(data) if is_in_cell or re.search(r"[!-~]{70}", data) else [data]
        parent["children"].append({"tag": "", "pieces": [piece for piece in pieces if piece]})

    def _save(self, address: str) -> str:
        if address not in self._pictures:
            name = self._pictures[address] = f"{len(self._pictures)}.jpg"
            (self._folder / name).write_bytes(base64.b64decode(address.partition(",")[2]))
        return self._pictures[address]
