"""Cameras' RAW files. Most are TIFFs that open with a thumbnail, which is all that Pillow sees."""

import io
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image

from indexing.media.file_types import RAW_SIGNATURE, TIFF_SIGNATURE
from indexing.media.limits import MAX_PICTURE_PIXELS, check_size

_TAG = ExifTags.Base
_MAKERS_COMPRESSIONS = (32767, 32769, 32770, 34713, 65000, 65535)
_SENSOR_DATA = (32803, 34892)  # as a photometric interpretation

# Its threads could hang only if they had been started before a fork: see `_ask_libraw`.
warnings.filterwarnings("ignore", "rawpy is being used in a process created by multiprocessing")


def tiff_tags(file: BinaryIO) -> Image.Exif:
    """Of a TIFF, or of a RAW file that is one in all but its first bytes."""
    file.seek(0)
    head, tags = file.read(1 << 20), Image.Exif()
    if re.match(TIFF_SIGNATURE, head):
        file.seek(0)
        tags.load_from_fp(file)
    elif head[:2] in (b"II", b"MM"):
        tags.load((b"II*\0" if head[:2] == b"II" else b"MM\0*") + head[4:])
    return tags


def may_be_raw(file: BinaryIO) -> bool:
    file.seek(0)
    head = file.read(32)
    if re.match(RAW_SIGNATURE, head, re.DOTALL):
        return True
    with suppress(Exception):  # Pillow will name the fault
        tags = tiff_tags(file) if re.match(TIFF_SIGNATURE, head) else Image.Exif()
        is_thumbnail = tags.get(_TAG.NewSubfileType, 0) & 1 or _TAG.ImageWidth not in tags
        return (
            _TAG.DNGVersion in tags
            or (is_thumbnail and _TAG.SubIFDs in tags)
            or tags.get(_TAG.PhotometricInterpretation) in _SENSOR_DATA
            or tags.get(_TAG.Compression) in _MAKERS_COMPRESSIONS
        )
    return False


def developed(file: BinaryIO) -> np.ndarray | None:
    """The sensor's whole picture, upright, as uint8 RGB. None if LibRaw cannot read it."""
    # sRGB's curve, and the quickest demosaicing that keeps edges sharp.
    return _ask_libraw(
        file,
        lambda rawpy, raw: raw.postprocess(
            use_camera_wb=True, gamma=(2.4, 12.92), demosaic_algorithm=rawpy.DemosaicAlgorithm.PPG
        ),
    )


def is_readable(file: BinaryIO) -> bool:
    return bool(_ask_libraw(file, lambda _, raw: raw.raw_image.size))


def preview(file: BinaryIO) -> BinaryIO | None:
    """The largest JPEG that the camera put beside the sensor's data."""
    data = _ask_libraw(file, lambda _, raw: raw.extract_thumb().data)
    return io.BytesIO(data) if isinstance(data, bytes) else None


def _ask_libraw(file: BinaryIO, question: Callable[[Any, Any], Any]) -> Any:
    import rawpy  # it starts threads, which a process that will fork must not have

    file.seek(0)
    with suppress(rawpy.LibRawError), rawpy.imread(file) as raw:
        check_size(raw.sizes.raw_width, raw.sizes.raw_height, MAX_PICTURE_PIXELS)
        return question(rawpy, raw)
    return None
