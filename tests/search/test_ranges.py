from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from indexing.times import parse_time
from search.ranges import DateFilter, contains, intersect, length, parse_range, subtract

LONDON = ZoneInfo("Europe/London")
ORIGIN = datetime(2024, 3, 1, tzinfo=UTC)
second = st.integers(-10, 70)
span = st.tuples(second, st.integers(1, 30)).map(lambda pair: (pair[0], sum(pair)))


def at(seconds):
    return None if seconds is None else ORIGIN + timedelta(seconds=seconds)


@given(span, st.booleans(), st.booleans(), st.lists(span, max_size=6), st.integers(1, 60))
def test_wanted_seconds_are_those_inside_the_range_and_outside_every_exclusion(
    window, has_start, has_end, excluded, duration
):
    start, end = window[0] if has_start else None, window[1] if has_end else None
    dates = DateFilter(at(start), at(end), [(at(a), at(b)) for a, b in excluded])
    expected = [
        (start is None or t >= start)
        and (end is None or t < end)
        and not any(a <= t < b for a, b in excluded)
        for t in range(duration)
    ]
    wanted = dates.wanted(ORIGIN, duration)
    assert contains(wanted, np.arange(duration)).tolist() == expected
    assert length(wanted) == sum(expected)
    assert [dates.admits(at(t)) for t in range(duration)] == expected
    assert dates.wanted(None, duration) == [(0, duration)]


@given(span, st.lists(span, max_size=6))
def test_what_is_cut_out_and_what_is_left_add_up(whole, holes):
    assert length(subtract([whole], holes)) + length(intersect([whole], holes)) == length([whole])


def test_seconds_are_elapsed_time_across_a_clock_change():
    recorded = datetime(2024, 3, 31, 0, 30, tzinfo=LONDON)
    dates = DateFilter(start=datetime(2024, 3, 31, 2, 30, tzinfo=LONDON))
    assert dates.wanted(recorded, 9000) == [(3600, 9000)]


def test_a_date_alone_means_the_whole_of_that_day_in_the_sites_zone():
    with timezone.override(LONDON):
        start, end = parse_range("2024-07-01/2024-07-01")
    assert (start, end) == (
        datetime(2024, 6, 30, 23, tzinfo=UTC),
        datetime(2024, 7, 1, 23, tzinfo=UTC),
    )


@pytest.mark.parametrize("text", ["2024-03-31T01:30", "2024-10-27T01:30"])
def test_a_time_that_came_twice_or_never_needs_its_offset(text):
    with timezone.override(LONDON):
        with pytest.raises(ValueError, match="clocks changed"):
            parse_time(text)
        assert parse_time(f"{text}+01:00").utcoffset() == timedelta(hours=1)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("2024-03-01", "not a range"),
        ("01/02/2024/02/02/2024", "not a range"),
        ("2024-02-30/2024-03-01", "not a date"),
        ("2024-03-02/2024-03-01", "must end after"),
        ("2024-03-01/9999-12-31", "between the years"),
    ],
)
def test_a_bad_range_is_explained(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        parse_range(text)
