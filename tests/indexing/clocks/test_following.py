from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexing.clocks.faces import read_face
from indexing.clocks.following import follow_clock

START = datetime(2024, 3, 15, 14, 30, 5, 400_000)
LAYOUT = "%Y-%m-%d %H:%M:%S"


def follow(times, elapsed, start=START, layout=LAYOUT, spoil=lambda frame, text: text):
    """The stretches, and how many frames were read."""
    asked = []

    def face(frame):
        return read_face(f"{start + timedelta(seconds=elapsed[frame]):{layout}}", UTC)

    def read(frame):
        asked.append(frame)
        return read_face(spoil(frame, f"{start + timedelta(seconds=elapsed[frame]):{layout}}"), UTC)

    return follow_clock(times, np.arange(0, len(times), 25), read, face(0)), len(asked)


def worst_error(stretches, elapsed):
    told = [
        (each.starts["ymd"] - START).total_seconds()
        + np.linspace(0, each.elapsed, each.last_frame - each.first_frame + 1)
        for each in stretches
    ]
    return np.abs(np.concatenate(told) - elapsed).max()


def test_an_even_hour_takes_a_reading_a_minute():
    times = np.arange(90_000) / 25
    stretches, count = follow(times, times)
    assert (len(stretches), stretches[0].elapsed) == (1, times[-1])
    assert worst_error(stretches, times) < 1
    assert count < 70


@settings(max_examples=60)
@given(
    st.sampled_from([1, 1.002, 25 / 30, 25 / 6, 25, 250]),
    st.lists(st.integers(1, 29), unique=True, max_size=5),
    st.permutations([7, 95, 3600, 86400, -40, -7e8]),
)
def test_pauses_resets_drift_and_a_wrong_rate_are_followed(rate, places, jumps):
    times = np.arange(15_000) / 25
    elapsed = times * rate
    for place, seconds in zip(places, jumps, strict=False):
        elapsed[place * 500 - 7 :] += seconds
    stretches, count = follow(times, elapsed)
    assert worst_error(stretches, elapsed) < 1.5
    assert count < 400


def test_a_clock_without_seconds_is_timed_by_its_tick():
    times = np.arange(3000) / 25
    assert worst_error(follow(times, times, layout="%Y-%m-%d %H:%M")[0], times) < 0.1


@pytest.mark.parametrize("spoilt", [range(5), range(700, 760), range(600, 900), range(1495, 1500)])
@pytest.mark.parametrize("instead", ["2024-08-15", "nothing"])
def test_misreadings_move_no_time(spoilt, instead):
    def spoil(frame, text):
        return text.replace("2024-03-15", instead) if frame in spoilt else text

    times = np.arange(1500) / 25
    assert worst_error(follow(times, times, spoil=spoil)[0], times) < 1


def test_text_that_stands_still_is_no_clock():
    times = np.arange(1500) / 25
    stretches, count = follow(times, times * 0)
    assert not stretches
    assert count < 10


def test_midnight_shows_which_number_is_the_day():
    times = np.arange(1500) / 25
    layout = "%m/%d/%Y %H:%M:%S"
    (late,), _ = follow(times, times, datetime(2024, 3, 4, 23, 59, 30), layout)
    assert late.starts == {"mdy": datetime(2024, 3, 4, 23, 59, 30)}
    (early,), _ = follow(times, times, datetime(2024, 3, 4, 23, 30), layout)
    assert list(early.starts) == ["dmy", "mdy"]
