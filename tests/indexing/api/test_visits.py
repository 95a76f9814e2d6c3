import io

import pytest
from PIL import Image

from indexing.footage.visits import lacking_visits
from indexing.models import Video
from indexing.networks.kinds import Kind
from tests import footage
from tests.visits import found, plant_visits

VISITS = "/api/v1/visits/"
WORN = {"red": 0.7, "black": 0.3}, "grey"


@pytest.fixture
def listed(hall, admin_client):
    """A walker who is hidden for a while, and a van. Gives the names of those that are listed."""
    walker = {frame: [2 * frame, frame, 20, 50] for frame in (*range(0, 41, 2), *range(60, 80))}
    van = dict.fromkeys(range(30, 120), (150, 20, 80, 40))
    plant_visits(hall, [found(van, Kind.VAN, wears=["red"] * 2), found(walker, wears=WORN, bag=1)])

    def ask(**filters):
        answer = admin_client.get(VISITS, {"video": hall.pk, **filters})
        return answer.json()["results"] if answer.status_code == 200 else answer.json()

    return ask


def types(visits):
    return [visit["type"] for visit in visits]


def test_visits_are_listed_as_they_appear(listed, admin_client):
    walker, van = listed()
    assert (van["kind"], van["type"], van["start"], van["end"]) == ("vehicle", "van", 3, 11.9)
    assert (van["frame"], van["box"]) == (75, [150, 20, 80, 40])
    assert van["recorded"] == "2024-03-01T12:00:07.500000Z"
    assert walker["path"][:2] == [[0, 0, 0, 20, 50], [0.2, 4, 2, 20, 50]]
    assert admin_client.get(f"{VISITS}{van['id']}/").json() == van
    width, height = Image.open(io.BytesIO(admin_client.get(van["views"][2]).getvalue())).size
    assert 80 < width < 100 and 40 < height < 60
    assert admin_client.get(f"{VISITS}{van['id']}/views/3/").status_code == 404


def test_filters(listed):
    assert [types(listed(kind=kind)) for kind in ("person", "vehicle", "van", "bus")] == [
        *(["person"], ["van"], ["van"], [])
    ]
    assert types(listed(zone="25,55,10,10")) == ["person"]  # where the feet are on frame 10
    assert listed(zone="25,100,10,10") == []  # within the path's bounds, but off it
    assert listed(zone="150,20,80,30") == []  # the van's body, and not its wheels
    assert types(listed(zone="0,0,256,192")) == ["person", "van"]


def test_colours_give_those_that_clearly_match(listed):
    (walker,) = listed(upper="red")  # and not the red van
    assert walker["attributes"] == {
        **{"has_colour": True, "upper": ["red"], "lower": ["grey"], "bag": True},
        "directions": ["right", "towards"],
    }
    assert listed(upper="Dark red", lower="gray", zone="25,55,10,10") == [walker]
    assert listed(upper="black") == listed(lower="red") == listed(upper="red", lower="blue") == []
    assert types(listed(upper="red", kind="vehicle")) == ["van"]


def test_colours_that_are_not_known_yet_are_not_given_as_no_match(listed, hall):
    hall.visit_indexes.update(tracker_version=2)
    hall.visits.update(colours=None)
    assert "colours in" in listed(upper="red")["detail"]
    assert [visit["attributes"] for visit in listed()] == [None, None]
    assert hall in lacking_visits()


def test_a_frame_gives_those_in_view_on_it(listed):
    assert [visit["box_on_frame"] for visit in listed(frame=31)] == [
        *([62, 31, 20, 50], [150, 20, 80, 40])
    ]
    assert types(listed(frame=50)) == ["van"]
    assert types(listed(frame=0)) == ["person"]
    assert types(listed(frame=31, zone="25,55,10,10")) == ["person"]


@pytest.mark.parametrize(
    "bad",
    [{"upper": "plaid"}, {"lower": "not red"}, {"kind": "dog"}, {"zone": "1,2"}, {"frame": -1}],
)
def test_a_filter_is_refused_and_never_ignored(listed, bad):
    assert listed(**bad).keys() == bad.keys()


def test_unknown_visits_are_not_given_as_none(hall, admin_client):
    answer = admin_client.get(VISITS, {"video": hall.pk})
    assert answer.status_code == 409 and "fetch_models" in answer.json()["detail"]


def test_a_visit_in_a_still_has_the_stills_time(command, tmp_path, admin_client):
    command("ingest", footage.write_stills(tmp_path / "stills"))
    plant_visits(Video.objects.get(), [found({2: [10, 10, 30, 60]})])
    (visit,) = admin_client.get(VISITS).json()["results"]
    assert (visit["frame"], visit["recorded"][:10]) == (2, "2024-05-03")
