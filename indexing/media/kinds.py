"""Telling pictures, videos and clutter apart."""

import re
from pathlib import Path, PurePath

_PICTURE_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|II[*+]\x00|MM\x00[*+]|RIFF....WEBP|BM.{12}.\x00\x00\x00"
    rb"|....ftyp(?:hei[cxms]|mif[12]|avif)",
    re.DOTALL,
)
_ONE_JPEG_AFTER_ANOTHER = re.compile(rb"\xff\xd9\x00{0,16}\xff\xd8\xff")
_MOTION_JPEG_SAMPLE = 4 << 20

_CLUTTER_NAMES = {"thumbs.db", "ehthumbs.db", "__macosx", "readme", "license", "licence"}
_CLUTTER_SUFFIX = re.compile(
    r"\.(txt|md|rtf|pdf|docx?|odt|xlsx?|csv|log|nfo|html?|chm|xml|json|xmp|aae|srt"  # notes
    r"|md5|sha1|sha256|sfv"  # checksums
    r"|exe|dll|ocx|msi|sys|bat|cmd|jar|dmg|ini|inf|cfg|lnk|url|ico|manifest)$"  # players
)


def is_picture(path: Path) -> bool:
    """Whether the file is a still, by its content. It may yet turn out to be damaged."""
    with path.open("rb") as file:
        head = file.read(32)
        if not _PICTURE_SIGNATURE.match(head):
            return False
        if head.startswith(b"\xff\xd8"):
            # A photograph may carry a preview or two, but a run of JPEGs is a recording.
            body = file.read(_MOTION_JPEG_SAMPLE)
            return b"MPF\x00" in body[:65536] or len(_ONE_JPEG_AFTER_ANOTHER.findall(body)) < 3
    return not (head.startswith(b"GIF") and _is_animated(path))


def is_clutter(name: str) -> bool:
    """Whether a file of this name only came along with the footage."""
    name = PurePath(name).name.lower()
    return name.startswith(".") or name in _CLUTTER_NAMES or bool(_CLUTTER_SUFFIX.search(name))


def _is_animated(path: Path) -> bool:
    from PIL import GifImagePlugin, Image

    try:
        with GifImagePlugin.GifImageFile(path) as image:
            return image.is_animated
    except (OSError, SyntaxError, IndexError, Image.DecompressionBombError):
        return False  # reading it as a picture will name the fault
