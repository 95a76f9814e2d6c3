"""Tells stills, videos and clutter apart without a decoder, which only a worker may risk."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import cache, partial
from pathlib import Path, PurePath
from typing import NamedTuple

from indexing.media import multipart

Reader = Callable[[int], bytes]  # gives that many of a file's first bytes

_CLUTTER_NAMES = {"thumbs.db", "ehthumbs.db", "__macosx", "readme", "license", "licence"}
_CLUTTER_SUFFIX = re.compile(
    r"\.(txt|md|rtf|pdf|docx?|odt|xlsx?|csv|log|nfo|html?|chm|xml|json|xmp|aae|srt"  # notes
    r"|md5|sha1|sha256|sfv"  # checksums
    r"|exe|dll|ocx|msi|sys|bat|cmd|jar|dmg|ini|inf|cfg|lnk|url|ico|manifest)$"  # players
)
# A damaged file cannot be told by its content, but must still be kept and explained.
_PICTURE_SUFFIXES = {
    *(".jpg", ".jpeg", ".png", ".heic", ".heif", ".avif", ".webp", ".tif", ".tiff", ".bmp"),
    *(".jxl", ".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".sr2", ".orf", ".rw2"),
    *(".raf", ".pef", ".srw"),
}
_VIDEO_SUFFIX = re.compile(
    r"\.(mp4|m4v|mov|qt|3gp?[p2]|mkv|webm|avi|divx|asf|wmv|flv|f4v|mxf|ogv|dv|ivf|rm(vb)?|nut|y4m"
    r"|m?ts|m2ts?|ps|mpe?g|m[12p]v|vob|mod|tod|gif|mjpe?g|h?26[45]|avc|hevc"
    r"|dav_?|g64x?|irf|ifv|n3r|nvr|dvr|sec|ave|arv|cme|bvr|sdv|rf|ssf|v264|grec)"  # recorders' own
)
TIFF_SIGNATURE = rb"II[*+]\x00|MM\x00[*+]"
RAW_SIGNATURE = (
    rb"II\*\x00....CR\x02|....ftypcrx |II....HEAPCCDR|IIR[OS]|MMOR|IIU\x00|FUJIFILMCCD|\x00MRM"
)
_PICTURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|BM.{12}.\x00\x00\x00|\x00\x00\x00\x0cJXL "
    rb"|....ftyp(?:hei[cxms]|mif[12]|avif)|" + TIFF_SIGNATURE + b"|" + RAW_SIGNATURE,
    re.DOTALL,
)
_BARE_JPEG_XL = b"\xff\x0a"  # too short to go by, where other data may start so
_ANIMATION = re.compile(
    rb"RIFF....WEBPVP8X....[\x02\x06\x0a\x0e\x12\x16\x1a\x1e\x22\x26\x2a\x2e\x32\x36\x3a\x3e]"
    rb"|....ftyp(?:....){0,8}avis",
    re.DOTALL,
)
_ZIP = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
_ONE_JPEG_AFTER_ANOTHER = re.compile(rb"\xff\xd9\x00{0,16}\xff\xd8\xff")
_CONTAINER = re.compile(
    rb"....(?:ftyp|moov|mdat|moof|styp)|\x00...(?:wide|free|skip)|\x1a\x45\xdf\xa3|RIFF....AVI"
    rb"|\x30\x26\xb2\x75|FLV\x01|\x06\x0e\x2b\x34|OggS.{24,40}theora|DKIF|\.RMF|nut/multi|YUV4MPEG2"
    rb"|HXV[ST]|DHAV|DAHUA|IMKH|\x1f\x07\x00[\x3f\xbf]|\xff\xd8\xff|GIF8[79]a",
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
_SIGNATURE_BYTES = 512
_STREAM_BYTES = 1 << 20
MOST_BYTES_READ = 4 << 20  # enough for several frames of Motion JPEG
# A file of no known kind may be a recorder's own format, if it is larger than this.
_LARGEST_DATA_FILE = 1 << 20
_LARGEST_DATA_FILE_OF_A_PLAYER = 32 << 20


class FileKind(StrEnum):
    STILL = "still"
    VIDEO = "video"  # or a zip, which is added on its own too
    CLUTTER = "clutter"


class Group(NamedTuple):
    """The files of one source: a video, or the stills directly in a folder."""

    path: str  # of the video or the folder
    is_stills: bool
    files: list[int]


def sort_files(
    paths: Sequence[str], kind_at: Callable[[int, bool], FileKind]
) -> tuple[list[Group], list[int]]:
    """The sources that files make and the files that are skipped, as places in `paths`.

    Each path starts at the folder that was chosen. `kind_at` is given a place, and whether a
    player lies in that file's folder or above it.
    """
    players = tuple({path.rpartition("/")[0] + "/" for path in paths if _is_program(path)})
    groups, skipped = [], []
    stills: dict[str, list[int]] = defaultdict(list)
    for place in sorted(range(len(paths)), key=paths.__getitem__):
        path = paths[place]
        if any(map(is_system_folder, path.split("/")[1:-1])):
            kind = FileKind.CLUTTER
        else:
            kind = kind_at(place, path.startswith(players))
        if kind is FileKind.STILL:
            stills[path.rpartition("/")[0]].append(place)
        elif kind is FileKind.VIDEO:
            groups.append(Group(path, False, [place]))
        else:
            skipped.append(place)
    return groups + [Group(folder, True, files) for folder, files in stills.items()], skipped


def kind_of(name: str, size: int, read: Reader, near_player: bool) -> FileKind:
    """What a file that was found in a folder is. Footage is kept even if it cannot be read."""
    read, suffix = cache(read), PurePath(name).suffix.lower()
    head = read(_SIGNATURE_BYTES)
    if is_clutter(name):  # which may quote a video, as an archive or a report does
        is_video = _CONTAINER.match(head) or _STREAM.match(head, 1)
        return FileKind.VIDEO if is_video and not _is_picture(size, read) else FileKind.CLUTTER
    if _is_still(name, size, read):
        return FileKind.STILL
    if is_zip(name, head) or suffix in _PICTURE_SUFFIXES or _VIDEO_SUFFIX.fullmatch(suffix):
        return FileKind.VIDEO
    if head.startswith(_PROGRAM):
        return FileKind.CLUTTER
    largest = _LARGEST_DATA_FILE_OF_A_PLAYER if near_player else _LARGEST_DATA_FILE
    if _is_video(read) or (size > largest and b"\x00" in read(_STREAM_BYTES)):  # text has no zero
        return FileKind.VIDEO
    return FileKind.CLUTTER


def kind_of_file(path: Path, near_player: bool) -> FileKind:
    return kind_of(path.name, path.stat().st_size, partial(_read, path), near_player)


def is_still(name: str, path: Path) -> bool:
    """Whether a file that is being kept as footage is a still, and not a video."""
    return _is_still(name, path.stat().st_size, partial(_read, path))


def is_zip(name: str, head: bytes) -> bool:
    """Documents and programs that are zips inside are not meant."""
    return head.startswith(_ZIP) and not is_clutter(name)


def is_animation(read: Reader) -> bool:
    """Whether it is a WebP, PNG or AVIF with frames, which is read as a video."""
    head = read(_SIGNATURE_BYTES)
    if not head.startswith(b"\x89PNG"):
        return bool(_ANIMATION.match(head))
    header, pixels, _ = head.partition(b"IDAT")
    header = header if pixels else read(_STREAM_BYTES).partition(b"IDAT")[0]
    return int.from_bytes(header.partition(b"\0\0\0\x08acTL")[2][:4]) > 1


def is_named_as_picture(name: str) -> bool:
    """Such a file is always footage, though it may turn out to be a video."""
    return PurePath(name).suffix.lower() in _PICTURE_SUFFIXES and not is_clutter(name)


def is_clutter(name: str) -> bool:
    """Whether a file of this name usually only comes along with the footage."""
    name = PurePath(name).name.lower()
    return name.startswith(".") or name in _CLUTTER_NAMES or bool(_CLUTTER_SUFFIX.search(name))


def is_system_folder(name: str) -> bool:
    """Any other folder is read, even one that is named like a document."""
    return name.startswith(".") or name.lower() == "__macosx"


def _is_program(name: str) -> bool:
    return name.lower().endswith((".exe", ".dll", ".so", ".dylib"))


def _is_still(name: str, size: int, read: Reader) -> bool:
    if _is_picture(size, read):
        return True
    if is_zip(name, read(_SIGNATURE_BYTES)):
        return False
    if read(_SIGNATURE_BYTES).startswith(_BARE_JPEG_XL) and size < _LARGEST_DATA_FILE:
        return not _is_video(read)
    return PurePath(name).suffix.lower() in _PICTURE_SUFFIXES and not _is_video(read)


def _is_picture(size: int, read: Reader) -> bool:
    """By its content. It may yet turn out to be damaged."""
    head = read(_SIGNATURE_BYTES)
    if not _PICTURE.match(head) or is_animation(read):
        return False
    if head.startswith(b"\xff\xd8"):
        # A photograph may carry a preview or two, but a run of JPEGs is a recording.
        body = read(MOST_BYTES_READ)
        return b"MPF\x00" in body[:65536] or len(_ONE_JPEG_AFTER_ANOTHER.findall(body)) < 3
    if head.startswith(b"GIF"):  # a second frame may lie beyond what is read
        return size <= MOST_BYTES_READ and not _is_animated(read(MOST_BYTES_READ))
    return True


def _is_animated(gif: bytes) -> bool:
    from PIL import GifImagePlugin, Image

    try:
        with GifImagePlugin.GifImageFile(io.BytesIO(gif)) as image:
            return image.is_animated
    except (OSError, SyntaxError, IndexError, Image.DecompressionBombError):
        return False  # reading it as a picture will name the fault


def _is_video(read: Reader) -> bool:
    if _CONTAINER.match(read(_SIGNATURE_BYTES)) or is_animation(read):
        return True
    head = read(_STREAM_BYTES)
    is_stream = _STREAM.search(head) or _TRANSPORT_STREAM.search(head)
    return bool(is_stream or multipart.first_frame_position(head))


def _read(path: Path, length: int) -> bytes:
    with path.open("rb") as file:
        return file.read(length)
