"""Reads when a still was taken from its EXIF, its maker note or its XMP."""

import struct
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PIL import ExifTags

from indexing.media.pictures import picture_metadata
from indexing.models import StatedTime, TimeSource
from indexing.times.makers import MAKER_NOTES
from indexing.times.stamps import parse_stamp, time_in_xml

Tag = ExifTags.Base


def time_in_still(path: Path) -> StatedTime | None:
    exif, xmp = picture_metadata(path)
    tags = dict(exif)  # RAW files keep them here
    with suppress(Exception):  # Pillow raises many kinds for a damaged directory
        tags |= exif.get_ifd(ExifTags.IFD.Exif)
    if taken := _tagged(tags, Tag.DateTimeOriginal, Tag.OffsetTimeOriginal):
        return StatedTime(taken, TimeSource.EXIF)
    if taken := _in_maker_note(tags.get(Tag.MakerNote)):
        return StatedTime(taken, TimeSource.EXIF)
    if taken := time_in_xml(xmp.decode(errors="replace")):
        return StatedTime(taken, TimeSource.METADATA)
    taken = _tagged(tags, Tag.DateTimeDigitized, Tag.OffsetTimeDigitized)
    return StatedTime(taken, TimeSource.EXIF) if taken else None


def _tagged(tags: dict[int, object], time: int, offset: int) -> datetime | None:
    taken, zone = parse_stamp(tags.get(time)), str(tags.get(offset, "")).strip("\0 ")
    return taken and (parse_stamp(f"{taken}{zone}") or taken)


def _in_maker_note(note: object) -> datetime | None:
    for start, place, layout, order in MAKER_NOTES:
        if isinstance(note, bytes) and note.startswith(start):
            with suppress(struct.error):
                fields = dict(zip(order, struct.unpack_from(layout, note, place), strict=True))
                return parse_stamp("{Y}-{m}-{d} {H}:{M:02}:{S:02}".format(**fields))
    return None
