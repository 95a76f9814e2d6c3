from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexing.times.parsing import parse_time
from search.filters.ranges import DateFilter, contains, intersect, length, subtract
from search.filters.scope import parse_range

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


def test_a_date_alone_means_the_whole_of_that_day_in_the_cases_zone():
    start, end = parse_range("2024-07-01/2024-07-01", LONDON)
    assert (start, end) == (
        datetime(2024, 6, 30, 23, tzinfo=UTC),
        datetime(2024, 7, 1, 23, tzinfo=UTC),
    )


@pytest.mark.parametrize("text", ["2024-03-31T01:30", "2024-10-27T01:30"])
def test_a_time_that_came_twice_or_never_needs_its_offset(text):
    with pytest.raises(ValueError, match="clocks changed"):
        parse_time(text, LONDON)
    assert parse_time(f"{text}+01:00", LONDON).utcoffset() == timedelta(hours=1)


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
        parse_range(text, LONDON)


CLOCK_CHANGES = [
    ("Europe/London", "2024-03-31T01:00Z"),
    ("Europe/London", "2024-10-27T01:00Z"),
    ("America/Santiago", "2024-04-07T03:00Z"),  # back across midnight
    ("America/Santiago", "2024-09-08T04:00Z"),  # midnight never came
    ("Australia/Lord_Howe", "2024-04-06T15:00Z"),  # by half an hour
    ("Pacific/Apia", "2011-12-30T10:00Z"),  # by a whole day
    ("Asia/Kathmandu", "2024-01-01T00:00Z"),  # none
]
STEP = 900
time_of_day = st.none() | st.builds(time, st.integers(0, 23), st.sampled_from([0, 15, 30, 45]))


@given(
    st.sampled_from(CLOCK_CHANGES),
    st.integers(-150, 10),
    st.integers(1, 250),
    st.sampled_from([0, 0.25, 61.5]),
    time_of_day,
    time_of_day,
    st.lists(span, max_size=2),
)
def test_wanted_seconds_are_those_when_the_wall_clock_shows_the_wanted_hours(
    change, first, steps, late, day_from, day_to, holes
):
    zone = ZoneInfo(change[0])
    origin = datetime.fromisoformat(change[1]) + timedelta(seconds=first * STEP + late)
    excluded = [[origin + timedelta(seconds=n * STEP - late) for n in hole] for hole in holes]
    dates = DateFilter(excluded=excluded, day_from=day_from, day_to=day_to)
    opens, closes = day_from or time(), day_to or time()

    def is_wanted(moment):
        clock = moment.astimezone(zone).time()
        inside = opens <= clock < closes if opens < closes else not closes <= clock < opens
        return inside and not any(a <= moment < b for a, b in excluded)

    # Every edge is on a quarter of an hour, so look at each one and at the moment before it.
    seconds = [0, *(n * STEP - late - early for n in range(1, steps) for early in (0.125, 0))]
    moments = [origin + timedelta(seconds=each) for each in seconds]
    expected = list(map(is_wanted, moments))
    wanted = dates.wanted(origin, steps * STEP - late, zone)
    assert contains(wanted, np.array(seconds)).tolist() == expected
    assert [dates.admits(moment, zone) for moment in moments] == expected
    assert length(wanted) == STEP * sum(expected[::2]) - late * expected[0]


@pytest.mark.parametrize(("noon", "hours"), [("2024-03-30", 7), ("2024-10-26", 9)])
def test_a_night_is_shorter_or_longer_when_the_clocks_change(noon, hours):
    night = DateFilter(day_from=time(22), day_to=time(6))
    (wanted,) = night.wanted(parse_time(f"{noon}T12:00", LONDON), 86400, LONDON)
    assert wanted == (10 * 3600, (10 + hours) * 3600)
