from datetime import UTC, datetime

import pytest

from indexing.cases.services import open_case
from indexing.models import Still, Video, VisitIndex, current_versions
from indexing.networks.kinds import Kind
from indexing.pipeline.visit_rows import visit_row
from tests.visits import found

NOON = datetime(2024, 7, 1, 12, tzinfo=UTC)  # 13:00 in the case's zone


def walk(start, seconds=4, speed=10, **looks):
    frames = range(10 * start, 10 * (start + seconds) + 1)
    return found({n: [500 + speed * (n - frames[0]), 9, 40, 100] for n in frames}, **looks)


class Town:
    def __init__(self, user, client):
        self.case, self.client, self.names = open_case(user, "Town", "Europe/London"), client, {}

    def film(self, name, visits, recorded=NOON, index=(), **fields):
        """`visits` are by name. With None, they have not been looked for."""
        fields = {"kind": "video", "recorded": recorded, "recorded_in_file": recorded, **fields}
        video = Video.objects.create(case=self.case, name=name, size=1, camera=name, **fields)
        if visits is not None:
            made = VisitIndex.objects.create(
                video=video, status="ready", **{**current_versions(), **dict(index)}
            )
            for number, (who, visit) in enumerate(visits.items()):
                (row := visit_row(made, number, visit)).save()
                self.names[row.pk] = who
        return video

    def ask(self, **filters):
        return self.client.get(f"/api/v1/cases/{self.case.pk}/visits/", filters).json()

    def list(self, **filters):
        return [self.names[visit["id"]] for visit in self.ask(**filters)["results"]]

    def caveats(self, **filters):
        caveats = self.ask(**filters)["caveats"]
        return {each["reason"]: [it["name"] for it in each["sources"]] for each in caveats}


@pytest.fixture
def town(admin_user, admin_client):
    return Town(admin_user, admin_client)


def test_visits_are_listed_and_filtered_by_corrected_time_in_the_cases_zone(town):
    town.film("Undated", {"any": walk(1)}, recorded=None)
    town.film("Gate", {"13:00:58": walk(58), "13:00:10": walk(10)})
    town.film("Slow", {"13:02:05": walk(5)}, correction=120)
    town.film(
        "Paused", {"13:00:20": walk(20), "15:00": walk(40)}, clock_knots=[[0, 0, 1], [40, 7200, 1]]
    )
    town.film("Reset", {"1970": walk(0)}, recorded=datetime(1970, 1, 1, 5, tzinfo=UTC))
    assert town.list() == ["1970", "13:00:10", "13:00:20", "13:00:58", "13:02:05", "15:00", "any"]
    assert town.list(day_from="13:01") == ["13:00:58", "13:02:05", "15:00", "any"]
    assert town.list(day_from="14:00", day_to="07:00") == ["1970", "15:00", "any"]
    within = {"from": "2024-07-01T13:00:15", "to": "2024-07-01T13:00:58"}
    assert town.list(**within) == ["13:00:20", "any"]
    assert town.list(to="1950-01-01") == ["any"]
    assert town.caveats(**within) == {"undated": ["Undated"]}
    assert town.list(camera=["gate", "Slow"], page_size=2, page=2) == ["13:02:05"]


def test_colours_and_bags_rank_and_hide_nobody(town):
    visits = {
        "van": walk(0, kind=Kind.VAN, wears=["red"] * 2),
        "green": walk(1, wears=("green", "blue"), bag=0.5),
        "reddish": walk(2, wears=({"red": 0.3, "black": 0.7}, "blue")),
        "red": walk(3, wears=({"red": 0.6, "black": 0.4}, "black")),
        "redder": walk(4, wears=("red", "blue"), bag=0.5),
    }
    town.film("Day", visits)
    town.film("Night", {"grey": walk(0)})
    assert town.list(upper="red") == ["red", "redder", "reddish", "grey", "green", "van"]
    assert town.list(upper="red", lower="blue")[:2] == ["redder", "reddish"]
    assert town.list(bag="true")[:2] == ["green", "redder"]
    asked = {}, {"upper": "red"}, {"upper": "red", "bag": "true"}, {"upper": "red", "kind": "van"}
    assert [town.ask(**each)["clear"] for each in asked] == [None, 2, 1, 1]
    assert town.caveats(upper="red") == {"no_colour": ["Night"]}


def test_kind_direction_and_stay_narrow_the_list_but_keep_what_is_not_known(town):
    town.film(
        "Gate", {"right": walk(0), "left": walk(1, 9, -5), "bus": walk(2, 9, 0, kind=Kind.BUS)}
    )
    older = town.film("Older", {"older": walk(3)}, index={"tracker_version": 2})
    older.visits.update(colours=None, directions="")
    album = town.film("Album", {"still": found({0: [1, 1, 40, 100]})}, kind="stills")
    taken = NOON.replace(hour=9)
    album.visits.update(
        still=Still.objects.create(video=album, frame=0, size=1, recorded_in_file=taken)
    )
    assert town.list(kind="vehicle") == town.list(direction="nowhere", kind="bus") == ["bus"]
    assert town.list(direction="left") == ["still", "left", "older"]
    assert town.list(shortest=5, kind="person") == ["still", "left"]
    assert town.list(longest=5, day_from="11:00") == ["right", "older"]
    assert town.caveats(direction="left") == {"no_attributes": ["Older"], "stills": ["Album"]}
    assert "Older" not in town.caveats(upper="red")["no_colour"]


def test_footage_that_was_not_looked_at_is_named(town):
    assert town.ask(upper="red", day_from="14:00")["count"] == 0
    town.film("Waiting", None)
    town.film("Holed", {}, index={"unread_frames": [[0, 10]]})
    town.film("Empty", {})
    assert town.caveats() == {"not_ready": ["Waiting"], "partly_ready": ["Holed"]}
    assert town.caveats(camera="Empty") == {}


def test_footage_that_is_damaged_or_partly_read_is_named(town):
    town.film("Whole", {}, pauses=[[1, 2]])
    town.film("Undecoded", {}, index={"lost": [[1, 2]]})
    town.film("Cut", {}, missing=[[1, 2]])
    town.film("Trailing", {}, unread_seconds=60)
    for name, unread in {"Photos": "", "Pages": "Its second page."}.items():
        Still.objects.create(
            video=town.film(name, {}, kind="stills"), frame=0, size=1, unread=unread
        )
    assert town.caveats() == {"partly_ready": ["Undecoded", "Cut", "Trailing", "Pages"]}


@pytest.mark.parametrize(
    "bad",
    [
        *({"camera": "Moon"}, {"video": 99}, {"from": "soon"}, {"day_to": "25:00"}),
        *({"upper": "plaid"}, {"direction": "up"}, {"shortest": "nan"}, {"longest": -1}),
    ],
)
def test_a_bad_filter_is_refused(town, bad):
    assert town.ask(**bad).keys() == bad.keys()


def test_a_line_is_read_with_the_cases_cameras_and_year(town):
    town.film("Back door", {})
    address = f"/api/v1/cases/{town.case.pk}/visit-filters/"
    assert town.client.get(address, {"line": "tall, back door, after 2 July"}).json() == {
        "filters": {"camera": "Back door", "from": "2024-07-02"},
        "unused": ["tall"],
    }
