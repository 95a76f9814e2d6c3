"""Reads the times that files write as text: in tags, in XMP and in makers' XML."""

import re
from contextlib import suppress
from datetime import datetime
from xml.etree import ElementTree

_NUMERIC = re.compile(
    r"(?P<utc>UTC )?(\d{4})[-:/.] ?(\d\d?)[-:/.] ?(\d\d?)[T /]+(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)?"
    r" ?([AP]M)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?(?![\d:])"
)
_NEVER_SET = 1980
# The best first. XMP's ModifyDate and MetadataDate tell of an edit, not of the recording.
_XML_NAMES = ("DateTimeOriginal", "DateCreated", "shotDate", "CreationDate", "CreateDate")


def parse_stamp(written: object) -> datetime | None:
    """Naive if it gives no zone. A date alone gives nothing, as does a clock that was never set."""
    text = written.decode(errors="replace") if isinstance(written, bytes) else str(written)
    text = text.replace("\0", " ").strip()
    with suppress(ValueError):
        if match := _NUMERIC.search(text):
            utc, year, month, day, hour, minute, second, fraction, half, zone = match.groups("")
            hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour)
            clock = f"{hours:02}:{minute}:{second or '00'}{fraction}"
            zone = "Z" if utc or zone == "UTC" else zone
            moment = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{clock}{zone}")
        else:
            moment = datetime.strptime(text, "%a %b %d %H:%M:%S %Y")
        if _NEVER_SET < moment.year < 3000:
            return moment
    return None


def time_in_xml(document: str) -> datetime | None:
    """From XMP, which may hold a property as an element or an attribute, or from Sony's XML."""
    found: dict[str, datetime] = {}
    with suppress(ElementTree.ParseError, ValueError):
        for element in ElementTree.fromstring(document.strip("\0 \r\n\t\ufeff")).iter():
            own = element.tag, element.get("value") or element.text
            for name, text in (own, *element.attrib.items()):
                name = name.rpartition("}")[2]
                if name in _XML_NAMES and (moment := parse_stamp(text)):
                    found.setdefault(name, moment)
    return next((found[name] for name in _XML_NAMES if name in found), None)
