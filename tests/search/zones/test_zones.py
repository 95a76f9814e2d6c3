import csv
import io
from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from indexing.cases.holds import set_hold
from indexing.cases.services import open_case
from indexing.footage.deletion import delete_video
from indexing.footage.editing import edit_video
from indexing.footage.visits import start_visits
from indexing.models import Video, VisitIndex
from indexing.networks import store
from indexing.networks.kinds import Kind
from search.models import Zone
from search.retention.closing import close_case
from search.zones import passes as finding
from tests.visits import found, plant_visits

ZONES = "/api/v1/zones/"
DOOR = [[100, 50], [150, 50], [150, 150], [100, 150]]
LINE = [[100, 0], [100, 200]]


@pytest.fixture
def case(data_dir):
    return open_case(User.objects.create_user("ada"), "Heron")


@pytest.fixture
def api(case):
    client = APIClient()
    client.default_format = "json"
    client.force_login(case.members.get())
    return client


@pytest.fixture
def film(case):
    """Makes the rows of a minute's footage. Zones read no video."""

    def make(name, hour, *visits, size=(400, 200), **fields):
        recorded = hour and datetime(2024, 3, 1, hour, tzinfo=UTC)
        fields = {"camera": "Gate", "kind": "video", "frame_count": 600, "duration": 60} | fields
        width, height = size
        video = case.videos.create(
            name=name, size=1, width=width, height=height, recorded=recorded, **fields
        )
        video.forests.create(status="ready", samples_per_second=1, format_version=1)
        if visits:
            plant_visits(video, visits)
        return video

    return make


def walker(first, start, end, scale=(1, 1), kind=Kind.PERSON):
    """From one x to another at 100 pixels a second, with feet at y = 100."""
    places = range(start, end, 10 if end > start else -10)
    across, down = scale
    boxes = ([(x - 10) * across, 40 * down, 20 * across, 60 * down] for x in places)
    return found(dict(enumerate(boxes, first)), kind)


def draw(api, video, points=DOOR, name="Door"):
    answer = api.post(ZONES, {"name": name, "video": video.pk, "points": points})
    assert answer.status_code == 201, answer.json()
    return f"{ZONES}{answer.json()['id']}/"


def listed(api, zone, **filters):
    rows = api.get(f"{zone}passes/", filters).json()["results"]
    names = ("seconds", "came_from", "went_to")
    return [((row["recorded_start"] or "")[11:21], *map(row.get, names)) for row in rows]


def notes(api, zone, **filters):
    coverage = api.get(f"{zone}passes/", filters).json()["coverage"]
    return coverage["complete"], {each["source"]: each["looked_at"] for each in coverage["notes"]}


def test_passes_are_listed_over_the_cameras_files_in_corrected_time(api, film):
    late = film("late", 12, walker(100, 5, 300), correction=7200)
    film("large", 13, walker(0, 295, 0, (2, 2), Kind.CAR), size=(800, 400), camera="gate")
    film("jump", 15, walker(300, 5, 130), clock_knots=[[0, 0, 1], [20, 620, 1]])
    film("undated", None, walker(0, 125, 300))
    film("elsewhere", 12, walker(0, 5, 300), camera="Yard")
    door, line = draw(api, late), draw(api, late, LINE, "Line")
    car, walk, stay, undated = [
        ("13:00:01.4", 0.5, "right", "left"),
        ("14:00:10.9", 0.5, "left", "right"),
        ("15:10:30.9", 0.25, "left", "inside"),
        ("", 0.25, "inside", "right"),
    ]
    assert listed(api, door) == [car, walk, stay, undated]
    assert notes(api, door) == (True, {})
    assert listed(api, door, kind="vehicle") == [car]
    assert listed(api, door, came_from="left", went_to="inside") == [stay]
    assert listed(api, door, page=2, page_size=3) == [undated]
    dates = {"from": "2024-03-01T14:00:11", "to": "2024-03-01T15:10"}
    assert listed(api, door, **dates) == [walk, undated]
    assert notes(api, door, **dates) == (True, {"undated": "all"})
    assert listed(api, door, day_from="15:00", day_to="13:30") == [car, stay, undated]
    assert [each[1:] for each in listed(api, line)] == [
        *((None, "right", "left"), (None, "left", "right"), (None, "left", "right"))
    ]
    assert api.get(f"{line}passes/", {"went_to": "left"}).json()["ways"] == [
        {"came_from": "left", "went_to": "right", "count": 2},
        {"came_from": "right", "went_to": "left", "count": 1},
    ]
    for bad in ({"from": "soon"}, {"went_to": "north"}, {"kind": "dog"}):
        assert api.get(f"{door}passes/", bad).json().keys() == bad.keys()


def test_what_was_not_looked_at_is_named(api, film, monkeypatch):
    monkeypatch.setattr(store, "missing", str)
    door = draw(api, film("whole", 10, walker(0, 5, 50)), name="=Door")
    start_visits(film("waiting", 11))
    failed = start_visits(film("failed", 12))
    failed.status, failed.error, failed.finished = "failed", "It broke.", failed.created
    failed.save()
    film("withdrawn", 13, walker(0, 5, 300), searchable=False)
    film("holed", 14, walker(0, 5, 50)).visit_indexes.update(lost=[[30, 40]])
    film("squeezed", 15, walker(0, 5, 300, (0.5, 1)), size=(200, 200))
    film("turning", 17, walker(0, 5, 50)).visit_indexes.update(camera_moved=3)
    film("unnamed", 16, walker(0, 5, 300), camera="")
    expected = dict.fromkeys(["waiting", "failed", "withdrawn"], "none")
    expected |= {"holed": "part", "turning": "part", "squeezed": "all"}
    assert notes(api, door) == (False, expected)
    assert listed(api, door) == [("15:00:00.9", 0.5, "left", "right")]
    coverage = api.get(f"{door}passes/").json()["coverage"]
    assert [coverage[name] for name in ("seconds", "waiting", "without_camera")] == [230, True, 1]
    assert notes(api, door, **{"from": "2024-03-01T14:00", "to": "2024-03-01T14:00:20"})[0]
    assert notes(api, door, to="2024-02-01") == (False, {})

    text = api.get(f"{door}passes/csv/").getvalue().decode("utf-8-sig")
    *said, row = csv.DictReader(io.StringIO(text))
    assert (said[1]["source"], said[1]["note"][:14]) == ("failed", "Not looked at.")
    assert said[1]["note"].endswith("It broke.") and len(said) == 7
    assert said[6]["note"] == "Left out: 1 other source with no camera name."
    assert (row["zone"], row["seconds"], row["seconds_in_view"]) == ("'=Door", "0.5", "2.9")
    assert row["recorded_start"] == "2024-03-01T15:00:00.950+00:00"


def test_a_list_follows_new_visits_a_new_outline_and_a_new_shape(api, film, monkeypatch):
    video = film("one", 10, walker(0, 5, 50))
    door = draw(api, video)
    assert listed(api, door) == []
    plant_visits(video, [walker(0, 5, 300)])
    assert listed(api, door)[0][1] == 0.5
    api.patch(door, {"points": "100,50 200,50 200,150 100,150"})
    assert listed(api, door)[0][1] == 1

    Video.objects.update(width=800)
    plant_visits(video, [walker(0, 5, 300, (2, 1))])
    assert api.get(door).json()["points"][2] == [400, 150]
    assert listed(api, door)[0][1] == 1

    plant_visits(video, [walker(0, 5, 300)])
    monkeypatch.setattr(finding, "read_steps", lambda _: VisitIndex.objects.all().delete()[:0])
    assert notes(api, door) == (False, {"one": "none"})


def test_feet_below_the_picture_are_on_its_edge(api, film):
    video = film("near", 10, found({n: [20 * n, 90, 60, 130] for n in range(15)}))
    assert len(listed(api, draw(api, video, LINE))) == 1


def test_stills_are_in_areas_and_cross_no_lines(api, film):
    video = film("video", 10, walker(0, 5, 50))
    stills = film("stills", None, kind="stills", frame_count=3, duration=0, size=(None, None))
    for frame, scale in enumerate([1, 2, 1]):
        taken = datetime(2024, 3, 2, 9 - frame, tzinfo=UTC)
        size = {"width": 400 * scale, "height": 200 * scale}
        stills.stills.create(frame=frame, size=1, recorded_in_file=taken, **size)
    plant_visits(stills, [found({frame: [240, 80, 20, 120]}) for frame in (0, 1)])
    stills.visit_indexes.update(unread_frames=[[2, 3]])
    door, line = draw(api, stills), draw(api, video, LINE, "Line")
    assert listed(api, door) == [("08:00:00Z", None, "inside", "inside")]
    assert notes(api, door) == (False, {"stills": "part"})
    assert notes(api, door, **{"from": "2024-03-02T07:30"}) == (True, {})
    assert listed(api, door, **{"from": "2024-03-02T08:30"}) == []
    assert notes(api, line) == (False, {"stills": "none"})
    assert "points" in api.post(ZONES, {"name": "A", "video": stills.pk, "points": LINE}).json()


def test_drawing_is_checked_and_logged(api, film, case):
    video, other = film("one", 10), film("other", 10, camera="Yard")
    door = draw(api, video)
    for bad in [
        *({"name": each} for each in ("", " DOOR ", "a" * 101)),
        *({"points": each} for each in ([[1, 1]], [[1, 1], [401, 1]], "1,1 nan,2", {"a": 1}, 7)),
        *({"points": each} for each in ([[1, 1], [2, 2], [3, 3]], DOOR * 13, [[1], [2]])),
        {"frame": 600},
    ]:
        answer = api.post(ZONES, {"name": "New", "video": video.pk, "points": DOOR} | bad)
        assert (answer.status_code, answer.json().keys()) == (400, bad.keys())
    assert "video" in api.patch(door, {"video": other.pk, "points": LINE}).json()
    form = {"name": "Door", "video": other.pk, "points": "1,2 30,40"}
    assert api.post(ZONES, form, format="multipart").json()["shape"] == "line"
    assert api.get(ZONES, {"video": video.pk}).json()["count"] == 1

    assert api.patch(door, {"name": "Hatch"}).json()["points"] == DOOR
    api.patch(door, {"points": LINE})
    redrawn, renamed = (each.details for each in case.log.filter(action="changed"))
    assert renamed == {"name": ["Door", "Hatch"]}
    assert redrawn == {"points": ["100,50 150,50 150,150 100,150", "100,0 100,200"]}


def test_a_zone_lasts_as_long_as_its_camera_has_footage(api, film, case):
    first, odd, like = film("first", 10), film("odd", 11, size=(90, 90)), film("like", 12)
    door = draw(api, first)
    assert api.get(f"/api/v1/videos/{first.pk}/deletion/").json()["counts"]["zones"] == 0
    delete_video(first)
    assert [api.get(door).json()[name] for name in ("source", "points")] == ["like", DOOR]
    edit_video(None, like, camera="")
    assert notes(api, door)[1].keys() == {"like"}
    assert api.get(f"/api/v1/videos/{like.pk}/deletion/").json()["counts"]["zones"] == 1
    delete_video(like)
    assert api.get(door).status_code == 404
    assert case.log.filter(action="deleted", details__name="Door").exists()

    door = draw(api, odd, "0,0 9,9")
    set_hold(None, case, True)
    assert api.get(f"{door}deletion/").json()["refusal"]
    assert api.delete(door).status_code == 409
    set_hold(None, case, False)
    close_case(None, case)
    assert not Zone.objects.exists()
