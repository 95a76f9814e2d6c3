import io
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image

from indexing.media.errors import UnreadableMedia
from indexing.media.file_types import is_clutter, is_still
from indexing.media.picture_contents import picture_contents
from indexing.media.pictures import encode_picture, read_picture
from tests.indexing.media.footage import HEIGHT, WIDTH, number_in, numbered

PIXELS = numbered(77)
STORED_FOR_ORIENTATION = {
    1: PIXELS,
    2: PIXELS[:, ::-1],
    3: PIXELS[::-1, ::-1],
    4: PIXELS[::-1],
    5: PIXELS.transpose(1, 0, 2),
    6: np.rot90(PIXELS),
    7: PIXELS[::-1, ::-1].transpose(1, 0, 2),
    8: np.rot90(PIXELS, -1),
}


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file


@pytest.mark.parametrize(
    "format", ["JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF", "JXL"]
)
def test_pictures_are_known_and_read_by_content(tmp_path, format):
    path = tmp_path / "misnamed.mp4"
    Image.fromarray(PIXELS).save(path, format)
    assert is_still(path.name, path)
    assert number_in(read_picture(path)) == 77
    contents = picture_contents(path)
    assert (contents.pages, contents.videos, contents.unread) == ([], [], [])


@pytest.mark.parametrize("format", ["JPEG", "HEIF", "AVIF", "TIFF"])
@pytest.mark.parametrize("orientation", STORED_FOR_ORIENTATION)
def test_pictures_come_out_upright(format, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored = Image.fromarray(STORED_FOR_ORIENTATION[orientation])
    pixels = read_picture(saved(stored, format, exif=exif.tobytes()))
    assert (pixels.shape, number_in(pixels)) == ((HEIGHT, WIDTH, 3), 77)


def test_cmyk_keeps_its_colours():
    assert number_in(read_picture(saved(Image.fromarray(PIXELS).convert("CMYK"), "JPEG"))) == 77


@pytest.mark.parametrize(
    ("format", "dtype", "white"),
    [("PNG", np.uint16, 65535), ("PNG", np.uint16, 4095), ("TIFF", np.float32, 1)],
)
def test_deep_grey_keeps_its_shades(format, dtype, white):
    ramp = np.tile(np.arange(256), (4, 1))
    pixels = read_picture(saved(Image.fromarray((ramp * white / 255).astype(dtype)), format))
    assert np.array_equal(pixels[..., 1], ramp)


@pytest.mark.parametrize("ink", [0, 255])
def test_a_logo_on_a_transparent_ground_stays_visible(ink):
    logo = np.full((20, 20, 4), ink, np.uint8)
    logo[..., 3] = 0
    logo[5:15, 5:15, 3] = 255
    pixels = read_picture(saved(Image.fromarray(logo), "PNG"))
    assert (pixels[10, 10, 0], pixels[0, 0, 0]) == (ink, 255 - ink)


def test_bad_pictures_are_refused_with_the_cause():
    whole = saved(Image.fromarray(PIXELS), "PNG").getvalue()
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + whole[24:29]
    enormous = whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:]
    for content, cause in (
        (whole[: len(whole) // 2], "truncated"),
        (enormous, "limit is 210 megapixels"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a readable"),
    ):
        with pytest.raises(UnreadableMedia, match=cause):
            read_picture(io.BytesIO(content))


def test_png_is_lossless_and_previews_only_shrink():
    assert np.array_equal(read_picture(io.BytesIO(encode_picture(PIXELS, "png"))), PIXELS)
    for side, size in ((88, (88, 72)), (1000, (WIDTH, HEIGHT))):
        assert Image.open(io.BytesIO(encode_picture(PIXELS, "jpeg", side))).size == size


def test_clutter_is_told_from_footage():
    clutter = ["Thumbs.db", ".DS_Store", "day 1/._clip.mp4", "Player.EXE", "notes.txt", "README"]
    footage = ["clip.mp4", "ch01.dav", "recording", "readme.mp4", "export.dat"]
    assert [name for name in clutter + footage if is_clutter(name)] == clutter
