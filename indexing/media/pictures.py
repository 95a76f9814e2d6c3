"""Reading and writing still pictures."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np
import pillow_heif
from isal import isal_zlib
from PIL import ExifTags, Image, ImageOps

from indexing.media.errors import UnreadableMedia
from indexing.media.limits import MAX_PICTURE_BYTES, MAX_PICTURE_PIXELS, check_size, size_limit

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PICTURE_PIXELS

# Naming the formats keeps Pillow away from those, such as EPS, that run other programs.
_FORMATS = ("JPEG", "PNG", "AVIF", "HEIF", "WEBP", "TIFF", "BMP", "GIF")
_DECODING_ERRORS = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, struct.error)
_HEIF_SIZE = re.compile(rb"\0\0\0\x14ispe\0{4}(.{8})", re.DOTALL)
_HEADER_BYTES = 1 << 16
_PNG_RGB = _PNG_ROW_MINUS_ROW_ABOVE = 2


def read_picture(source: Path | BinaryIO) -> np.ndarray:
    """The picture, upright, as uint8 RGB of shape (height, width, 3)."""
    with _opened(source) as image:
        ImageOps.exif_transpose(image, in_place=True)
        return np.array(_to_rgb(image))


def picture_time(source: Path | BinaryIO) -> datetime | None:
    """When EXIF says that the picture was taken: naive if it gives no zone."""
    try:
        with _opened(source) as image:
            details = image.getexif().get_ifd(ExifTags.IFD.Exif)
    except UnreadableMedia:
        return None
    taken = str(details.get(ExifTags.Base.DateTimeOriginal, "")).strip("\0 ")
    zone = str(details.get(ExifTags.Base.OffsetTimeOriginal, "")).strip("\0 ")
    for text, layout in ((taken + zone, "%Y:%m:%d %H:%M:%S%z"), (taken, "%Y:%m:%d %H:%M:%S")):
        try:
            return datetime.strptime(text, layout)
        except ValueError:
            continue
    return None


def picture_warnings(source: Path | BinaryIO) -> tuple[str, ...]:
    """What the file holds that `read_picture` leaves out."""
    with _opened(source) as image:
        # An MPO's further pictures are previews, or the other half of a stereo pair.
        count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    if count == 1:
        return ()
    return (f"The file holds {count} pictures, and only the first is searched.",)


def encode_picture(
    pixels: np.ndarray, format: Literal["jpeg", "png"], longest_side: int | None = None
) -> bytes:
    """Encode RGB pixels, first shrinking them (never enlarging) to fit `longest_side`."""
    image = Image.fromarray(pixels)
    if longest_side is not None:
        image.thumbnail((longest_side, longest_side))
    if format == "png":
        return _png(np.asarray(image.convert("RGB")))
    encoded = io.BytesIO()
    image.save(encoded, format, quality=88)
    return encoded.getvalue()


def _png(pixels: np.ndarray) -> bytes:
    """Someone is waiting for the frame, and Pillow takes ten times as long for the same size."""
    height, width, _ = pixels.shape
    rows = pixels.reshape(height, -1)
    filtered = np.empty((height, 1 + 3 * width), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _PNG_ROW_MINUS_ROW_ABOVE, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    chunks = (
        b"IHDR" + struct.pack(">IIBBxxx", width, height, 8, _PNG_RGB),
        b"IDAT" + isal_zlib.compress(filtered.data, 2),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + isal_zlib.crc32(chunk).to_bytes(4)
        for chunk in chunks
    )


@contextmanager
def _opened(source: Path | BinaryIO) -> Iterator[Image.Image]:
    try:
        _check_before_opening(source)
        with Image.open(source, formats=_FORMATS) as image:
            check_size(*image.size, MAX_PICTURE_PIXELS)
            yield image
    except MemoryError as error:
        raise UnreadableMedia("There is not enough memory to read the picture.") from error
    except Image.DecompressionBombError as error:
        message = f"The picture is too large. {size_limit(MAX_PICTURE_PIXELS)}"
        raise UnreadableMedia(message) from error
    except Image.UnidentifiedImageError as error:
        raise UnreadableMedia(
            "The file is not a readable JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP or GIF picture."
        ) from error
    except _DECODING_ERRORS as error:
        cause = getattr(error, "strerror", None) or str(error).strip()
        raise UnreadableMedia(f"The picture cannot be read: {cause}.") from error


def _check_before_opening(source: Path | BinaryIO) -> None:
    """Opening a WebP, HEIC or AVIF already takes memory, or fails without saying why."""
    with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
        if file.seek(0, io.SEEK_END) > MAX_PICTURE_BYTES:
            raise UnreadableMedia(f"A picture's file may be at most {MAX_PICTURE_BYTES >> 30} GB.")
        file.seek(0)
        head = file.read(_HEADER_BYTES)
    for width, height in _stated_sizes(head):
        check_size(width, height, MAX_PICTURE_PIXELS)


def _stated_sizes(head: bytes) -> list[tuple[int, int]]:
    if head[4:8] == b"ftyp":
        return [struct.unpack(">II", size) for size in _HEIF_SIZE.findall(head)]
    match head[8:16]:
        case b"WEBPVP8X":
            height, width = divmod(int.from_bytes(head[24:30], "little"), 1 << 24)
            return [(width + 1, height + 1)]
        case b"WEBPVP8L":
            height, width = divmod(int.from_bytes(head[21:25], "little") % (1 << 28), 1 << 14)
            return [(width + 1, height + 1)]
        case b"WEBPVP8 ":
            width, height = struct.unpack_from("<HH", head, 26)
            return [(width % (1 << 14), height % (1 << 14))]
    return []


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F" or image.mode.startswith("I"):
        image = Image.fromarray(_to_eight_bits(np.asarray(image)))
    if image.has_transparency_data:
        image = _flatten(image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")  # a copy may take 800 MB


def _to_eight_bits(grey: np.ndarray) -> np.ndarray:
    """Scale by the depth in use: cameras put 10, 12 or 14 bits into 16-bit files."""
    levels = np.nan_to_num(grey.astype(np.float32), posinf=0).clip(min=0)
    brightest = float(levels.max())
    if grey.dtype.kind == "f" and brightest <= 1:
        white = 1
    else:
        white = 2 ** max(8, int(brightest).bit_length()) - 1
    return np.rint(levels * (255 / white)).astype(np.uint8)


def _flatten(image: Image.Image) -> Image.Image:
    """Lay the picture on white, or on black if it is so pale that white would hide it."""
    counts = image.convert("L").histogram(mask=image.getchannel("A"))
    is_pale = sum(counts[224:]) > 0.9 * sum(counts)
    backdrop = Image.new("RGBA", image.size, "black" if is_pale else "white")
    return Image.alpha_composite(backdrop, image)
