from datetime import datetime, timedelta

import pytest

from indexing.models import Still
from indexing.networks.kinds import Kind
from tests.recordings import record, walk


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        ("Europe/London", "2024-03-31", 23),
        ("Europe/London", "2024-10-27", 25),
        ("America/Santiago", "2024-09-08", 23),  # which has no midnight
        ("Australia/Lord_Howe", "2024-04-07", 24.5),
    ],
)
def test_a_day_is_as_long_as_the_clocks_make_it(case, get, zone, day, hours):
    case.time_zone = zone
    case.save()
    evening = datetime.fromisoformat(day) - timedelta(hours=1)
    late = (hours + 1) * 3600 - 30  # a visit that lasts into the next day
    record(case, evening.isoformat(), 27 * 3600, visits=[(late, late + 60)])

    days = get(f"cases/{case.pk}/days", camera="Gate")
    assert [each["seconds"] / 3600 for each in days] == [1, hours, 26 - hours]
    assert [each["people"] for each in days] == [0, 1, 1]
    assert days[1]["activity"] == [
        {"start": hours * 3600 - 600, "first": hours * 3600 - 30, "people": 1, "vehicles": 0}
    ]
    assert days[1]["start"].startswith(day)
    assert get(f"cases/{case.pk}/days", day=day) == [days[1]]


def test_a_day_shows_gaps_activity_and_what_is_not_known(case, get):
    visits = [(30, 40), (500, 700), walk(650, 660, kind=Kind.VAN)]
    record(case, "2024-01-10T01:00", 900, "Camera 10", visits, pauses=[[100, 200]])
    record(case, "2024-01-10T01:15:01", 599, "Camera 10", [])
    record(case, "2024-01-10T01:20", 60, "Camera 10", [])  # a second copy adds no time
    record(case, "2023-06-01T03:00", 60, "Camera 10", correction=223 * 86400 + 3600)
    reset = [[0, 0, 1], [60, 10 * 86400, 1]]
    record(case, "2023-12-31T05:00", 120, "Camera 2", [(70, 80)], clock_knots=reset)
    record(case, "2024-01-11T00:00", 60, "")

    two, ten, unnamed = get(f"cases/{case.pk}/days", day="2024-01-10")
    assert (two["camera"], two["recorded"]) == ("Camera 2", [[18000, 18060]])
    assert two["activity"] == [{"start": 18000, "first": 18010, "people": 1, "vehicles": 0}]
    assert ten["recorded"] == [[3600, 3700], [3800, 5100], [10800, 10860]]
    assert (ten["seconds"], ten["unknown"]) == (800 + 599 + 60, [[10800, 10860]])
    assert ten["activity"] == [
        {"start": 3600, "first": 3630, "people": 2, "vehicles": 0},
        {"start": 4200, "first": 4200, "people": 1, "vehicles": 1},
    ]
    assert (ten["people"], ten["vehicles"], unnamed["seconds"]) == (2, 1, 0)
    days = [each["day"] for each in get(f"cases/{case.pk}/calendar")["days"]]
    assert days == ["2023-12-31", "2024-01-10", "2024-01-11"]
    for bad in ({}, {"day": "9999-12-31"}, {"day": "0001-01-01"}, {"day": "Monday"}):
        get(f"cases/{case.pk}/days", 400, **bad)


def test_stills_are_on_their_days_and_what_is_on_none_is_named(case, get):
    record(case, None, name="undated.mp4")
    record(case, "2024-01-10T01:00", name="new.mp4", duration=None)
    record(case, "2024-01-10T02:00", name="torn.mp4", missing=[[5, 10]], unread_seconds=15)
    album = record(case, None, 0, name="album", kind="stills")
    for frame, time in enumerate(["2024-07-01T23:05Z", None, "2024-07-01T23:01Z"]):
        Still.objects.create(video=album, frame=frame, size=1, recorded_in_file=time)

    assert {
        each["name"]: each["reason"] for each in get(f"cases/{case.pk}/calendar")["unplaced"]
    } == {
        "undated.mp4": "It has no recording time.",
        "new.mp4": "It has not been read.",
        "torn.mp4": "About 20 s of it could not be read, and may look like a gap.",
        "album": "1 of its 3 stills have no time.",
    }
    (day,) = get(f"cases/{case.pk}/days", day="2024-07-02")
    assert day["stills"] == [{"first": 60, "video": album.pk, "frame": 2, "count": 2}]
