"""Display space is the same whatever way up, and in whatever shape of pixel, a video is stored."""

from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexing.media.survey import survey_video
from indexing.media.video import read_frame
from indexing.media.viewing import write_clip
from tests.indexing.media.footage import write_video

sides = st.integers(48, 120)
shares = st.floats(0.2, 0.8)
pixel_aspects = st.sampled_from(["1", "1/2", "2", "12/11", "10/11", "4/3", "64/45"]).map(Fraction)


def centre_of_mark(pixels):
    """As shares of the width and the height."""
    rows, columns = np.nonzero(pixels[..., 1] > 127)
    return (columns.mean() + 0.5) / pixels.shape[1], (rows.mean() + 0.5) / pixels.shape[0]


@settings(max_examples=60)
@given(
    size=st.tuples(sides, sides),
    place=st.tuples(shares, shares),
    turns=st.integers(0, 3),
    flips=st.tuples(st.booleans(), st.booleans()),
    pixel_aspect=pixel_aspects,
    stated_aspect=st.none() | st.floats(0.5, 2.5),
)
def test_a_mark_is_where_a_player_shows_it(
    tmp_path_factory, size, place, turns, flips, pixel_aspect, stated_aspect
):
    stored = np.zeros((size[1], size[0], 3), np.uint8)
    x, y = (round(share * side) for share, side in zip(place, size, strict=True))
    stored[y - 4 : y + 4, x - 4 : x + 4] = 255
    upright = np.rot90(stored, turns)[:: -1 if flips[1] else 1, :: -1 if flips[0] else 1]

    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = pixel_aspect
        stream.set_display_rotation(90 * turns, hflip=flips[0], vflip=flips[1])

    folder = tmp_path_factory.mktemp("display")
    details = {"size": size, "pixel_format": "yuv444p", "prepare": prepare}
    path = write_video(folder / "video", numbers=range(2), draw=lambda _: stored, **details)
    survey = survey_video(path, aspect=stated_aspect)
    pixels = read_frame(path, survey, 1)

    aspect = stated_aspect or float(size[0] * pixel_aspect / size[1]) ** (-1 if turns % 2 else 1)
    assert pixels.shape == (survey.height, survey.width, 3)
    assert survey.width / survey.height == pytest.approx(aspect, rel=0.015)
    assert min(np.subtract(pixels.shape, upright.shape)[:2]) == 0, "one side grows, none shrinks"
    assert centre_of_mark(pixels) == pytest.approx(centre_of_mark(upright), abs=0.012)

    write_clip(path, survey, range(2), folder / "clip")
    with av.open(folder / "clip") as clip:
        played = next(clip.decode(video=0))
    assert played.side_data.get("DISPLAYMATRIX") is None
    seen = centre_of_mark(played.to_ndarray(format="rgb24"))
    assert seen == pytest.approx(centre_of_mark(upright), abs=0.02)
