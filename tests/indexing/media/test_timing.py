import dataclasses
from itertools import chain

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexing.media.survey import survey_video
from indexing.media.timing import clock, frame_times, sampled_frames
from tests.indexing.media.footage import write_video

NAN = float("nan")
seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        ([NAN, 10, NAN, NAN, 13, NAN], [0, 0.5, 1.5, 2.5, 3.5, 4]),
        ([7, 7, 8, 8], [0, 0.5, 1, 1.5]),
        ([0, 0.5, 900, 1.5, 2], [0, 0.5, 1, 1.5, 2]),
        ([0, 0.5, 900, 900.5], [0, 0.5, 900, 900.5]),
        ([50, 50.5, 0, 0.5], [0, 0.5, 1, 1.5]),
        ([NAN, NAN], [0, 0.5]),
        ([0, 1.5, 1, 1.25, 3], [0, 1.5, 2, 2.5, 3]),
        ([0, 0.5, 1, 1.5, 2, 1.5, 2], [0, 0.5, 1, 1.5, 2, 2.5, 3]),
    ],
    ids=["missing", "repeated", "stray", "pause", "restart", "none", "disorder", "overlap"],
)
def test_faulty_stamps_are_mended(stamps, times):
    is_key = np.arange(len(stamps)) % 5 == 0
    assert frame_times(np.array(stamps, float), 0.5, is_key)[0].tolist() == times


@seeded
@given(st.lists(st.integers(-(10**8), 10**8) | st.none(), min_size=1, max_size=40))
def test_times_rise_from_zero_whatever_the_stamps(milliseconds):
    is_key = np.arange(len(milliseconds)) % 5 == 0
    times, _ = frame_times(np.array(milliseconds, float) / 1000, 0.04, is_key)
    assert times[0] == 0
    assert (np.diff(times) > 0).all()


@seeded
@given(st.lists(st.integers(1, 1500), max_size=80), st.sampled_from([1, 2, 5]))
def test_the_first_frame_at_or_after_each_tick_is_sampled(steps, per_second):
    milliseconds = np.cumsum([0, *steps])
    ticks = range(0, milliseconds[-1] + 1, 1000 // per_second)
    expected = {int(np.argmax(milliseconds >= tick)) for tick in ticks}
    assert set(np.flatnonzero(sampled_frames(milliseconds / 1000, per_second))) == expected


def test_slices_cover_the_video_and_shorten_for_large_frames(tmp_path):
    short = survey_video(write_video(tmp_path / "video"))
    hour = dataclasses.replace(short, times=np.arange(90_000) / 25)
    large = dataclasses.replace(
        hour, display=dataclasses.replace(hour.display, width=3840, height=2160)
    )
    assert [len(each.slices()) for each in (short, hour, large)] == [1, 12, 48]
    assert list(chain(*large.slices())) == list(range(90_000))


def test_times_are_written_as_players_show_them():
    assert [clock(each) for each in (3.24, 59.99, 3723.2)] == ["0:03.2", "1:00.0", "1:02:03.2"]
