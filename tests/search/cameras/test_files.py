from indexing.models import VisitIndex
from indexing.networks.kinds import Kind
from tests.recordings import record, walk
from tests.visits import found


def places(answer):
    return {
        name: each and (each["video"], each["seconds"], each["gap"])
        for name, each in answer.items()
    }


def test_neighbours_go_by_corrected_time_and_pass_over_no_file(case, get):
    last = record(case, "2024-07-01T11:00", correction=7200)
    first, twin = record(case, "2024-07-01T12:00"), record(case, "2024-07-01T12:00", 60)
    record(case, "2024-07-01T12:30", camera="Yard")
    record(case, "2024-07-01T12:30", duration=None)
    alone = [record(case, None), *(record(case, f"2024-07-0{n}T12:00", camera="") for n in "12")]

    answer = get(f"videos/{twin.pk}/neighbours")
    assert places(answer) == {"previous": (first.pk, 600, -600), "next": (last.pk, 0, 3540)}
    assert answer["next"]["time"] == "2024-07-01T13:00:00+01:00"
    assert get(f"videos/{first.pk}/neighbours")["previous"] is None
    for video in alone:
        assert get(f"videos/{video.pk}/neighbours") == {"previous": None, "next": None}


def test_a_time_is_found_through_pauses_and_jumps_of_the_clock(case, get):
    knots = [[0, 0, 1], [300, 3600, 2]]
    video = record(case, "2024-07-01T12:00", pauses=[[100, 200]], clock_knots=knots)
    other = record(case, "2024-07-01T12:00:10", 20)

    def at(time, **query):
        query = query or {"camera": "gate"}
        return places(get(f"cases/{case.pk}/footage", time=f"2024-07-01T{time}", **query))

    assert at("13:01")["at"] == at("12:01Z")["at"] == (video.pk, 330, 0)
    assert at("12:02") == {"at": None, "previous": (video.pk, 100, 20), "next": (video.pk, 200, 80)}
    assert at("12:30")["next"] == (video.pk, 300, 1800)
    assert at("12:00:15")["at"] == (other.pk, 5, 0)
    assert at("12:00:15", video=video.pk)["at"] == (video.pk, 15, 0)
    assert not any(at("12:00:15", camera="").values())
    twice = get(f"cases/{case.pk}/footage", 400, camera="Gate", time="2024-10-27T01:30")
    assert "came twice" in twice["time"][0]


def test_activity_joins_visits_and_never_calls_unread_footage_quiet(case, get):
    visits = [(10, 20), (15, 18), walk(19, 30, kind=Kind.CAR), (100, 101)]
    busy = record(case, "2024-07-01T12:00", visits=visits)
    quiet = record(case, "2024-07-01T12:10", visits=[])
    holed = record(case, "2024-07-01T12:20", visits=[])
    waiting = record(case, "2024-07-01T12:30", pauses=[[5, 50]])
    VisitIndex.objects.filter(video=holed).update(lost=[[60, 120]])

    def activity(video):
        return get(f"videos/{video.pk}/activity")

    assert activity(busy)["stretches"] == [
        {"start": 10, "end": 30, "people": 2, "vehicles": 1},
        {"start": 100, "end": 101, "people": 1, "vehicles": 0},
    ]
    assert activity(quiet) == {"known": True, "reason": "", "stretches": [], "unknown": []}
    assert activity(holed)["unknown"] == [[60, 120]]
    answer = activity(waiting)
    assert not answer["known"] and answer["reason"] and answer["unknown"] == [[0, 5], [50, 600]]
    for video, following in ((busy, holed), (holed, waiting)):
        assert get(f"videos/{video.pk}/neighbours", active=True)["next"]["video"] == following.pk


def test_a_parked_car_is_activity_only_while_it_moves(case, get):
    def stay(kind):
        across = {0: 0, 100: 300, 3000: 302, 3100: 600, 5000: 600}
        return found({frame: [x, 0, 90, 40] for frame, x in across.items()}, kind)

    def stretches(kind):
        video = record(case, None, visits=[stay(kind)])
        return [(s["start"], s["end"]) for s in get(f"videos/{video.pk}/activity")["stretches"]]

    assert stretches(Kind.CAR) == [(0, 14), (296, 314), (495, 500)]
    assert stretches(Kind.PERSON) == [(0, 500)]
