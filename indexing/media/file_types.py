"""Tells stills, videos and clutter apart without a decoder, which only a worker may risk."""

import re
from pathlib import Path, PurePath

from indexing.media.kinds import is_clutter, is_picture

# A damaged file cannot be told by its content, but must still be kept and explained.
PICTURE_SUFFIXES = {
    *(".jpg", ".jpeg", ".png", ".heic", ".heif", ".avif", ".webp", ".tif", ".tiff", ".bmp")
}
VIDEO_SUFFIX = re.compile(
    r"\.(mp4|m4v|mov|qt|3gp?[p2]|mkv|webm|avi|divx|asf|wmv|flv|f4v|mxf|ogv|dv|ivf|rm(vb)?|nut|y4m"
    r"|m?ts|m2ts?|ps|mpe?g|m[12p]v|vob|mod|tod|gif|mjpe?g|h?26[45]|avc|hevc"
    r"|dav_?|g64x?|irf|ifv|n3r|nvr|dvr|sec|ave|arv|cme|bvr|sdv|rf|ssf|v264|grec)"  # recorders' own
)
_CONTAINER = re.compile(
    rb"....(?:ftyp|moov|mdat|moof|styp)|\x00...(?:wide|free|skip)|\x1a\x45\xdf\xa3|RIFF....AVI"
    rb"|\x30\x26\xb2\x75|FLV\x01|\x06\x0e\x2b\x34|OggS.{24,40}theora|DKIF|\.RMF|nut/multi|YUV4MPEG2"
    rb"|DHAV|DAHUA|IMKH|\x1f\x07\x00[\x3f\xbf]|\xff\xd8\xff|GIF8[79]a",
    re.DOTALL,
)
# These may follow a recorder's own header, or damage.
_STREAM = re.compile(
    rb"\x00\x00\x01(?:[\x27\x47\x67][\x42\x4d\x58\x64\x6e\x7a\xf4].{4,200}\x00\x00\x01[\x28\x48\x68]"
    rb"|\x40\x01\x0c|\xba.{8,17}\x00\x00\x01[\xbb\xbc\xe0]|\xb3.{8,136}\x00\x00\x01[\xb5\xb8]"
    rb"|\xb0.\x00\x00\x01\xb5)",
    re.DOTALL,
)
_TRANSPORT_STREAM = re.compile(
    rb"G[\x40-\x5f]\x00[\x10-\x3f].{184}(?:(?:.{4})?G.{187}){7}", re.DOTALL
)
_PROGRAM = (b"MZ", b"\x7fELF", b"\xcf\xfa\xed\xfe")
_SAMPLE_BYTES = 1 << 20
# A file of no known kind may be a recorder's own format, if it is larger than this.
LARGEST_DATA_FILE = 1 << 20
LARGEST_DATA_FILE_OF_A_PLAYER = 32 << 20


def is_still(name: str, path: Path) -> bool:
    if is_picture(path):
        return True
    return PurePath(name).suffix.lower() in PICTURE_SUFFIXES and not _is_video(_head(path))


def is_footage(path: Path, near_player: bool) -> bool:
    """Whether a file that was found in a folder should be kept, readable or not."""
    head, suffix = _head(path), path.suffix.lower()
    if head.startswith(_PROGRAM) and not VIDEO_SUFFIX.fullmatch(suffix):
        return False
    if is_clutter(path.name):  # which may quote a video, as an archive or a report does
        return bool(_CONTAINER.match(head) or _STREAM.match(head, 1)) and not is_picture(path)
    if suffix in PICTURE_SUFFIXES or VIDEO_SUFFIX.fullmatch(suffix):
        return True
    if _is_video(head) or is_picture(path):
        return True
    largest = LARGEST_DATA_FILE_OF_A_PLAYER if near_player else LARGEST_DATA_FILE
    return b"\x00" in head and path.stat().st_size > largest  # text has no zero byte


def is_program(name: str) -> bool:
    return PurePath(name).suffix.lower() in (".exe", ".dll", ".so", ".dylib")


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_SAMPLE_BYTES)


def _is_video(head: bytes) -> bool:
    return bool(_CONTAINER.match(head) or _STREAM.search(head) or _TRANSPORT_STREAM.search(head))
