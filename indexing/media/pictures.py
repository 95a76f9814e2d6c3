"""Reading and writing still pictures."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401 (it registers itself)
from isal import isal_zlib
from PIL import ExifTags, Image

from indexing.media import deep_pictures, jpeg, raw_photos
from indexing.media.errors import UnreadableMedia
from indexing.media.limits import MAX_PICTURE_BYTES, MAX_PICTURE_PIXELS, check_size, size_limit
from indexing.media.parts import mapped
from indexing.media.picture_headers import stated_sizes

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PICTURE_PIXELS
warnings.filterwarnings("ignore", category=UserWarning, module="PIL")  # of odd metadata

# Naming the formats keeps Pillow away from those, such as EPS, that run other programs.
_FORMATS = ("JPEG", "PNG", "AVIF", "HEIF", "WEBP", "TIFF", "BMP", "GIF", "JXL")
_TURN = Image.Transpose
_TURN_FOR_ORIENTATION = {
    **{2: _TURN.FLIP_LEFT_RIGHT, 3: _TURN.ROTATE_180, 4: _TURN.FLIP_TOP_BOTTOM},
    **{5: _TURN.TRANSPOSE, 6: _TURN.ROTATE_270, 7: _TURN.TRANSVERSE, 8: _TURN.ROTATE_90},
}
_PNG_RGB = _PNG_ROW_MINUS_ROW_ABOVE = 2


def read_picture(source: Path | BinaryIO, page: int = 0) -> np.ndarray:
    """The picture, upright, as uint8 RGB of shape (height, width, 3).

    `picture_contents` gives the numbers of a file's further pages.
    """
    with _checked(source) as file:
        if raw_photos.may_be_raw(file):
            if (pixels := raw_photos.developed(file)) is not None:
                return pixels
            file = raw_photos.preview(file) or file
        file.seek(0)
        if file.read(len(jpeg.START)) == jpeg.START:
            file, page = _jpeg_page(file, page), 0
        with _image(file) as image:
            if page:
                image.seek(page - (page <= image.tell()))  # a HEIC may open at any of its pictures
                check_size(*image.size, MAX_PICTURE_PIXELS)
            elif deep_pictures.is_deep_colour(image):
                return upright_pixels(deep_pictures.with_low_bytes(image, file))
            return upright_pixels(image)


def _jpeg_page(file: BinaryIO, page: int) -> BinaryIO:
    """With an end marker, at which the decoder gives what it has of a picture that is cut short."""
    file.seek(0)
    data = file.read()
    start, end = next(islice(jpeg.stretches(data, len(data)), page, None)) if page else (0, None)
    return io.BytesIO(data[start:end] + jpeg.END)


def upright_pixels(image: Image.Image) -> np.ndarray:
    image.load()  # which turns a TIFF
    turn = None
    # JPEG XL is turned by its decoder, unless it holds a JPEG.
    if image.format != "JXL" or getattr(image, "jpeg", False):
        with suppress(Exception):  # only this tag is read, as any other may be of a wrong type
            turn = _TURN_FOR_ORIENTATION[int(image.getexif()[ExifTags.Base.Orientation])]
    image = _to_rgb(image)
    return np.array(image if turn is None else image.transpose(turn))


def picture_metadata(source: Path | BinaryIO) -> tuple[Image.Exif, bytes]:
    """Its EXIF and its XMP, each empty if unreadable. A tag's value may be of any type."""
    with suppress(UnreadableMedia), _checked(source) as file:
        if raw_photos.may_be_raw(file):
            if tags := raw_photos.tiff_tags(file):
                return _read_through(tags), bytes(tags.get(ExifTags.Base.XMLPacket, b""))
            file = raw_photos.preview(file) or file
        with _image(file) as image:
            xmp = image.info.get("xmp") or b""
            return _read_through(image.getexif()), xmp.encode() if isinstance(xmp, str) else xmp
    return Image.Exif(), b""


def _read_through(exif: Image.Exif) -> Image.Exif:
    """While its file is open. It keeps what it has read."""
    for directory in (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo):
        with suppress(Exception):
            exif.get_ifd(directory)
    return exif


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
def opened_picture(source: Path | BinaryIO) -> Iterator[Image.Image]:
    """Whatever goes wrong in the block is raised as UnreadableMedia."""
    with _checked(source) as file, _image(file) as image:
        yield image


def _image(file: BinaryIO) -> Image.Image:
    image = Image.open(file, formats=_FORMATS)
    check_size(*image.size, MAX_PICTURE_PIXELS)
    return image


@contextmanager
def _checked(source: Path | BinaryIO) -> Iterator[BinaryIO]:
    """Opening a WebP, HEIC, AVIF or JPEG XL already takes memory, or fails without saying why."""
    try:
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
            if file.seek(0, io.SEEK_END) > MAX_PICTURE_BYTES:
                limit = MAX_PICTURE_BYTES >> 30
                raise UnreadableMedia(f"A picture's file may be at most {limit} GB.")
            file.seek(0)
            with mapped(source) if isinstance(source, Path) else nullcontext(file.read()) as data:
                for width, height in stated_sizes(data):
                    check_size(width, height, MAX_PICTURE_PIXELS)
            yield file
    except UnreadableMedia:
        raise
    except MemoryError as error:
        raise UnreadableMedia("There is not enough memory to read the picture.") from error
    except Image.DecompressionBombError as error:
        message = f"The picture is too large. {size_limit(MAX_PICTURE_PIXELS)}"
        raise UnreadableMedia(message) from error
    except Image.UnidentifiedImageError as error:
        raise UnreadableMedia(
            "The file is not a readable JPEG, PNG, HEIC, AVIF, WebP, JPEG XL, TIFF, BMP, GIF or "
            "RAW picture."
        ) from error
    except Exception as error:  # an odd file can make a decoder raise anything
        cause = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
        raise UnreadableMedia(f"The picture cannot be read: {cause}.") from error


def _to_rgb(image: Image.Image) -> Image.Image:
    if deep_pictures.is_deep_grey(image):
        image = Image.fromarray(deep_pictures.to_eight_bits(np.asarray(image)))
    if image.has_transparency_data:
        image = _flatten(image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")  # a copy may take 800 MB


def _flatten(image: Image.Image) -> Image.Image:
    """Lay the picture on white, or on black if it is so pale that white would hide it."""
    counts = image.convert("L").histogram(mask=image.getchannel("A"))
    is_pale = sum(counts[224:]) > 0.9 * sum(counts)
    backdrop = Image.new("RGBA", image.size, "black" if is_pale else "white")
    return Image.alpha_composite(backdrop, image)
