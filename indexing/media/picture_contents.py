"""What a picture's file holds besides its first picture, and what of it cannot be searched."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from indexing.media import deep_pictures, jpeg, mp4, raw_photos
from indexing.media.errors import UnreadableMedia
from indexing.media.file_types import is_animation
from indexing.media.leftovers import Stretch, dense_bytes, gaps_between
from indexing.media.limits import MAX_PAGES
from indexing.media.parts import Bytes, Part, mapped
from indexing.media.picture_headers import jxl_header
from indexing.media.pictures import opened_picture

_TAG = ExifTags.Base
_SIZEABLE_SHARE = 0.1  # makers append a little of their own to most photographs
_THUMBNAIL_OR_MASK = 0b101  # in a TIFF page's NewSubfileType
_MPO_ENTRIES = 0xB002
_ALIKE_LEVELS = 48  # of 255, in any part of two pictures that show the same
_NOT_A_SCENE = (b"hdr-gain-map", b"iso:ts:21496", b"hdrgainmap", b"depthdata", b"segmentation")
_HEADER_BYTES = 1 << 12


@dataclass
class Contents:
    pages: list[int] = field(default_factory=list)  # further ones, for `read_picture`
    videos: list[Part] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # sentences
    is_raw: bool = False
    is_deep: bool = False  # it has more than 8 bits


def picture_contents(path: Path) -> Contents:
    """Raises UnreadableMedia only if the file cannot be opened."""
    contents = Contents()
    try:
        with mapped(path) as data:
            _look_through(path, data, contents)
    except OSError as error:
        raise UnreadableMedia(f"The picture cannot be read: {error.strerror}.") from error
    if len(contents.pages) >= MAX_PAGES:
        del contents.pages[MAX_PAGES - 1 :]
        contents.unread.append(f"Only its first {MAX_PAGES:,} pictures are searched.")
    return contents


def _look_through(path: Path, data: Bytes, contents: Contents) -> None:
    clips = list(islice(mp4.embedded_videos(data, 1), MAX_PAGES))
    contents.videos += [
        Part(start, end, number=number, is_clip=True)
        for number, (start, end) in enumerate(clips, 1)
    ]
    with path.open("rb") as file:
        if raw_photos.may_be_raw(file):
            contents.is_raw = True
            with suppress(UnreadableMedia):
                if not raw_photos.is_readable(file):
                    contents.unread.append(
                        "Its RAW data is unreadable: only a preview is searched."
                    )
            return
    taken: list[Stretch] = [(0, len(data))]
    with suppress(UnreadableMedia):  # reading its pixels will say why
        if is_animation(lambda length: data[:length]):
            contents.videos.append(Part())
        elif header := jxl_header(data):
            if header.is_animated:
                contents.unread.append("Only the first frame of its animation is searched.")
        elif data[:3] == jpeg.START:
            taken = _look_through_jpeg(path, data, clips[0][0] if clips else len(data), contents)
        else:
            taken = _look_through_pages(path, data, contents)
    unread = dense_bytes(data, gaps_between(taken + clips, 0, len(data)))
    if unread > _SIZEABLE_SHARE * len(data):
        contents.unread.append(
            f"{unread / len(data):.0%} of the file is in a form that cannot be read, "
            "and is not searched."
        )


def _look_through_jpeg(path: Path, data: Bytes, end: int, contents: Contents) -> list[Stretch]:
    stretches = list(islice(jpeg.stretches(data, end), MAX_PAGES + 1))
    if damage := jpeg.damage(data[: stretches[0][1]]):
        contents.unread.append(damage)
    taken = stretches[:1]
    for page, (start, stop) in enumerate(stretches[1:], 1):
        with (
            suppress(UnreadableMedia),
            opened_picture(path) as first,
            opened_picture(io.BytesIO(data[start:stop] + jpeg.END)) as image,
        ):
            header = data[start : start + _HEADER_BYTES].lower()
            is_map = image.mode == "L" != first.mode or any(w in header for w in _NOT_A_SCENE)
            if not is_map and not _is_preview(image, first, page):
                contents.pages.append(page)
            taken.append((start, stop))
    return taken


def _is_preview(image: Image.Image, first: Image.Image, page: int) -> bool:
    """A smaller picture that the file's index calls one, or that looks like the first."""
    if image.width * image.height >= first.width * first.height:
        return False
    listed = getattr(first, "mpinfo", {}).get(_MPO_ENTRIES, [])[page : page + 1]
    if any("Thumbnail" in entry["Attribute"]["MPType"] for entry in listed):
        return True
    for each in (image, first):
        each.draft("RGB", (64, 64))
    one, other = (np.asarray(each.convert("RGB").resize((32, 32)), int) for each in (image, first))
    return bool(np.abs(one - other).max() <= _ALIKE_LEVELS)


def _look_through_pages(path: Path, data: Bytes, contents: Contents) -> list[Stretch]:
    with opened_picture(path) as image:
        contents.is_deep = deep_pictures.is_deep_grey(image) or deep_pictures.is_deep_colour(image)
        if image.format == "TIFF":
            return list(_tiff_pages(image, contents))
        if image.format in ("HEIF", "AVIF"):
            # Page 0 is the one that the file opens at, which need not be its first.
            contents.pages += range(1, getattr(image, "n_frames", 1))
            boxes = list(mp4.boxes(data, 0, len(data)))
            contents.videos += [Part()] * any(box.name == b"moov" for box in boxes)
            return [(box.start, box.end) for box in boxes if box.name in (b"meta", b"mdat")]
        if image.format == "PNG" and (end := data.find(b"\0\0\0\0IEND")) > 0:
            return [(0, end)]
        if image.format in ("WEBP", "BMP"):
            size = data[4:8] if image.format == "WEBP" else data[2:6]
            return [(0, int.from_bytes(size, "little") or len(data))]
    return [(0, len(data))]


def _tiff_pages(image: Image.Image, contents: Contents) -> Iterator[Stretch]:
    """Notes the further pages, and gives where the pixels of all of them lie."""
    for page in range(MAX_PAGES + 1):
        try:
            image.seek(page)
        except EOFError:
            return
        except Exception:  # Pillow has many, for a page that it cannot make out
            contents.unread.append(f"Its pages after page {page} are damaged and not searched.")
            return
        tags = image.tag_v2  # type: ignore[attr-defined]
        if page and not tags.get(_TAG.NewSubfileType, 0) & _THUMBNAIL_OR_MASK:
            contents.pages.append(page)
        starts = tags.get(_TAG.StripOffsets) or tags.get(_TAG.TileOffsets, ())
        sizes = tags.get(_TAG.StripByteCounts) or tags.get(_TAG.TileByteCounts, ())
        yield from ((start, start + size) for start, size in zip(starts, sizes, strict=False))
