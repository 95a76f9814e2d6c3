"""Every picture in a still's file is found, or is said not to be searched."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image

from indexing.media.errors import UnreadableMedia
from indexing.media.file_types import is_still
from indexing.media.picture_contents import picture_contents
from indexing.media.pictures import picture_metadata, read_picture
from indexing.media.survey import survey_video
from indexing.media.video import read_frame
from tests.indexing.media.footage import HEIGHT, WIDTH, number_in, numbered, write_video
from tests.indexing.media.holders import box, dng, encoded, pages, with_odd_tag

PIXELS = numbered(77)
JPEG = encoded(PIXELS, quality=95)
HALF = len(JPEG) // 2


@pytest.fixture
def stored(tmp_path):
    def store(data):
        (path := tmp_path / "picture").write_bytes(data)
        assert is_still("picture.jpg", path)
        return path

    return store


@pytest.mark.parametrize(
    "join",
    [
        lambda clip: JPEG + clip,
        lambda clip: JPEG + b"\0\0\x30\x0a\x10\0\0\0MotionPhoto_Data" + clip + b"SEFHk\0\0\0SEFT",
        lambda clip: JPEG + encoded(PIXELS[::4, ::4, 0]) + clip,  # after a map of brightness
        lambda clip: encoded(PIXELS, "HEIF") + box(b"mpvd", clip) + box(b"sefd", bytes(40)),
    ],
)
def test_a_motion_photo_has_a_clip(stored, tmp_path, join):
    path = stored(join(write_video(tmp_path / "clip", numbers=range(14)).read_bytes()))
    contents = picture_contents(path)
    (part,) = contents.videos
    survey = survey_video(path, part)
    assert number_in(read_picture(path)) == 77
    assert number_in(read_frame(path, survey, 13)) == 13
    assert (contents.pages, contents.unread, survey.warnings) == ([], [], ())
    assert survey.playback != "original"


@pytest.mark.parametrize(
    "data",
    [
        pages([1, 2, 3], "TIFF"),
        pages([1, 2, 3], "MPO"),
        pages([1, 2, 3], "HEIF"),
        pages([2, 1, 3], "HEIF", primary_index=1),
        b"".join(encoded(numbered(n)) for n in (1, 2, 3)),
    ],
    ids=["tiff", "mpo", "heic", "heic that opens at its second", "joined jpegs"],
)
def test_every_page_is_found(stored, data):
    path = stored(data)
    contents = picture_contents(path)
    assert [number_in(read_picture(path, page)) for page in [0, *contents.pages]] == [1, 2, 3]
    assert contents.unread == []


@pytest.mark.parametrize(("number", "found"), [(77, []), (78, [1])])
def test_a_smaller_picture_is_a_page_unless_it_is_a_preview(stored, number, found):
    preview = Image.fromarray(numbered(number)).reduce(2)
    contents = picture_contents(
        stored(encoded(PIXELS, "MPO", save_all=True, append_images=[preview]))
    )
    assert (contents.pages, contents.unread) == (found, [])


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "BMP"])
def test_unknown_bytes_after_a_picture_are_said_to_be_unread(stored, format):
    path = stored(encoded(PIXELS, format) + np.random.default_rng(0).bytes(40_000))
    assert "cannot be read, and is not searched" in picture_contents(path).unread[0]


@pytest.mark.parametrize(
    ("data", "is_whole"),
    [
        (JPEG[:-2], True),
        (JPEG[:-2] + bytes(3000), True),
        (JPEG[:-2] + bytes(3000) + JPEG[-2:], True),
        (JPEG[:HALF], False),
        (JPEG[:HALF] + JPEG[-2:], False),
        (JPEG[:HALF].ljust(len(JPEG), b"\0"), False),
        (JPEG[:HALF].ljust(len(JPEG) - 2, b"\0") + JPEG[-2:], False),
        (JPEG[:HALF] + bytes(4096) + JPEG[HALF + 4096 :], False),
        (encoded(PIXELS, progressive=True)[:3000], False),
    ],
    ids=range(9),
)
def test_a_jpeg_that_is_cut_or_damaged_is_read_and_says_if_any_is_lost(stored, data, is_whole):
    path = stored(data)
    assert np.abs(read_picture(path)[:16].astype(int) - PIXELS[:16]).mean() < 12
    assert ["damaged" in each for each in picture_contents(path).unread] == [True] * (not is_whole)


def test_a_raw_file_is_read_whole_and_upright(stored):
    for data in (dng(PIXELS), dng(np.rot90(PIXELS), orientation=6)):
        pixels = read_picture(path := stored(data))
        assert (pixels.shape, number_in(pixels)) == ((HEIGHT, WIDTH, 3), 77)
        assert np.array_equal(read_picture(io.BytesIO(data)), pixels)
        assert picture_contents(path).unread == []
        assert picture_metadata(path)[0][256] < 50  # the width in its first directory


def test_a_raw_file_whose_mosaic_cannot_be_read_says_so(stored):
    unknown = dng(PIXELS).replace(b"\x03\x01\3\0\1\0\0\0\1\0", b"\x03\x01\3\0\1\0\0\0\x63\0", 1)
    assert "only a preview is searched" in picture_contents(stored(unknown)).unread[0]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_a_tag_of_the_wrong_type_does_no_harm(format):
    assert number_in(read_picture(io.BytesIO(with_odd_tag(PIXELS, format)))) == 77


@pytest.mark.parametrize(
    ("suffix", "channels", "kind", "lowest"),
    [
        (".png", 1, np.uint16, 8000),
        (".png", 3, np.uint16, 8000),
        (".tiff", 3, np.uint16, 29_000),
        (".tiff", 1, np.float32, -300),
    ],
)
def test_a_narrow_range_is_stretched_whatever_its_dead_pixels(suffix, channels, kind, lowest):
    grey = PIXELS[..., 1]
    values = np.dstack([lowest + grey.astype(kind)] * channels)
    values[0, :2] = [[lowest - 7000], [65535]]
    pixels = read_picture(io.BytesIO(cv2.imencode(suffix, values)[1]))
    assert np.abs(pixels[1:, :, 1].astype(int) - grey[1:]).max() <= 9


def test_a_jpeg_xl_is_measured_before_it_is_decoded():
    side = 3 | 29_999 << 2  # 30,000, in the longest form
    header = b"\xff\x0a" + (side << 1 | 1 << 33).to_bytes(8, "little")
    with pytest.raises(UnreadableMedia, match="30000 x 30000"):
        read_picture(io.BytesIO(header))
