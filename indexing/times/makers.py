"""What is known of the names and folders that each maker's cameras and recorders use.

A pattern is matched against the end of a file's path. Names with a plain date and time need no
row, unless something more is known of them.
"""

from typing import NamedTuple

from indexing.clocks.notation import FULL_YEAR, NAMED_ZONE


class Naming(NamedTuple):
    maker: str
    pattern: str
    is_utc: bool = False
    videos_only: bool = False  # the same digits in a still's name are likely to be a counter


# A pattern writes each field as strftime does, and * for any part of one name.
FIELDS = {
    "%Y": rf"(?P<year>{FULL_YEAR})",
    "%y": r"(?P<year>[0-4]\d)",
    "%m": r"(?P<month>\d\d)",
    "%d": r"(?P<day>\d\d)",
    "%-m": r"(?P<month>\d\d?)",
    "%-d": r"(?P<day>\d\d?)",
    "%H": r"(?P<hour>[01]\d|2[0-3])",
    "%-H": r"(?P<hour>\d\d?)",
    "%M": r"(?P<minute>[0-5]\d)",
    "%S": r"(?P<second>[0-5]\d)",
    "%p": r"(?:\s?(?P<half>[ap]m))?",
    "%Z": rf"(?:\s(?P<zone>{NAMED_ZONE}))?",
    "*": r"[^/]*?",
}

# A day as one folder or as several, and folders that name a camera or a stream.
_DAY = "%Y[-_./]?%m[-_./]?%d"
_BETWEEN = rf"(?:/(?!{FULL_YEAR}[-_./]?\d\d[-_./]?\d\d)[^/]+){{0,3}}?"

NAMINGS = (
    Naming("Google Pixel", r"PXL_%Y%m%d_%H%M%S\d{3}*", is_utc=True),
    Naming("UniFi Protect", r"* -? ?%-m-%-d-%Y, %-H[.]%M[.]%S%p%Z*"),
    Naming("Viofo", r"(?:*\D)?%Y_%m%d_%H%M%S(?!\d)*"),
    Naming("Nextbase", r"%y%m%d_%H%M%S_\d{3}(?!\d)*"),
    Naming("Mio, Navman", r"(?:FILE|EMER|PARK|EVNT|IMG)%y%m%d-%H%M%S(?!\d)*"),
    Naming("HiChip", r"[AP]%y%m%d_%H%M%S_\d{6}(?!\d)*"),
    Naming("HiChip", r"[AP]%y%m%d%H%M%S\d\d[.]jpg"),
    Naming("Axon", r"(?:*[ _])?Axon*[ _]%Y-%m-%d[ _]%H%M(?!\d)*"),
    Naming("Frigate", r"%Y-%m-%d/%H/[^/]+/%M[.]%S[.]mp4", is_utc=True),
    Naming("Frigate before 0.12", r"%Y-%m/%d/%H/[^/]+/%M[.]%S[.]mp4"),
    Naming("Blink", r"\d\d-\d\d/%y-%m-%d/%H-%M-%S_*", is_utc=True),
    Naming("Yi", r"%YY%mM%dD%HH/(?:E\d)?%MM%SS\d{0,3}[.]\w+", is_utc=True),
    Naming("Wyze", r"%Y%m%d/%H/%M[.]\w+", videos_only=True),
    Naming("Dahua", r"%Y-%m-%d/\d{3}/jpg/%H/%M[./]%S\[*"),
    Naming("Any, by the hour", rf"{_DAY}[-_ /]?%H/%M[-_.m]%S(?!\d)*", videos_only=True),
    Naming("Any, by the hour", rf"{_DAY}/(?P<folder>\d\d)/(?=(?P=folder))%H%M%S(?!\d)*"),
    Naming("Any, by the day", rf"{_DAY}{_BETWEEN}/(?:*[^\d/][-_ ])?%H[-_.:h]%M[-_.:m]%S(?!\d)%p*"),
    Naming("Any, by the day", rf"{_DAY}{_BETWEEN}/(?!00)%H%M%S(?!\d)*", videos_only=True),
)

# Ten or thirteen digits in these names are the time of a download, or a photograph's number.
NOT_UNIX_TIMES = r"(?:FB_IMG|FB_VID|received|Snapchat|mmexport)[-_]?\d|\d{10}_[0-9a-f]{10}[_.]"

# Chapters of one recording: GOPR0042 and GP010042, or GX010042 and GX020042.
GOPRO_CHAPTER = r"(?:GOPR|G(?P<kind>[HXSP])(?P<chapter>\d\d))(?P<recording>\d{4})[.]\w+"

# Reconyx's trail cameras: how a maker note starts, where its time is, and that time's fields.
MAKER_NOTES = (
    (b"\x01\xf1", 0x16, "<6H", "SMHmdY"),
    (b"RECONYXUF", 0x3B, "<5BH", "SMHdmY"),
    (b"RECONYXH2", 0x3E, "<6H", "SMHdmY"),
)
