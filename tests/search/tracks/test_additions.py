"""Following opens a visit, and members join more to it in their own names."""

import csv
import io
import zipfile

import pytest

from indexing.networks.kinds import Kind
from search.models import SearchJob, Sighting, Track
from tests.search.calls import SEARCHES, logged
from tests.search.tracks.street import AGAIN, FIRST, OTHER, TRACKS, address, box_of, cut, start
from tests.visits import found, plant_visits


def walking(walker, first, last, **options):
    return found({frame: box_of(walker, frame) for frame in range(first, last + 1)}, **options)


def standing(x, first, last, **options):
    return found(dict.fromkeys(range(first, last + 1), (x, 20, 30, 80)), **options)


@pytest.fixture
def visits(street):
    planted = {
        "own": walking(FIRST, 15, 40),
        "next": walking(FIRST, 44, 55, confidence=0.8),
        "handed_over": walking(FIRST, 38, 50),
        "doubled": walking(FIRST, 20, 30),
        "stranger": standing(420, 30, 70),
        "far": standing(0, 42, 60),
        "car": walking(FIRST, 43, 48, kind=Kind.CAR),
        "other": walking(OTHER, 75, 110),
        "again": walking(AGAIN, 175, 215),
    }
    return dict(zip(planted, plant_visits(street, planted.values()), strict=True))


@pytest.fixture
def opened(visits, admin_client):
    return admin_client.post(TRACKS, {"visit": visits["own"].pk}).json()


def send(client, track, action, /, **fields):
    return client.post(f"{address(track)}{action}/", fields, "application/json").json()


def undo(client, track, addition):
    return client.delete(f"{address(track)}additions/{addition['id']}/").json()


def frames(track):
    return [step[0] for step in track["steps"]]


def test_a_box_on_a_visit_opens_it_at_once_and_keeps_it(street, visits, admin_client):
    x, y, width, height = box_of(FIRST, 35)
    for box in ([x, y, width, height], [x + 10, y + 25, 15, 15]):
        track = start(admin_client, street, box=",".join(map(str, box))).json()
        assert (track["status"], track["visit"]) == ("done", visits["own"].pk)
        assert (frames(track), track["confidence"]) == (list(range(15, 41)), 0.9)
    assert admin_client.get(track["crops"][3]["url"]).status_code == 200

    plant_visits(street, [])
    after = admin_client.get(address(track)).json()
    assert (after["steps"], after["visit"]) == (track["steps"], None)


def test_the_tracker_runs_where_no_one_visit_is_under_the_box(street, visits, admin_client):
    assert start(admin_client, street, box="300,5,20,20").json()["status"] == "queued"
    both = ",".join(map(str, box_of(FIRST, 25)))
    assert start(admin_client, street, frame=25, box=both).json()["status"] == "queued"


def test_a_card_opens_its_own_visit_though_another_is_under_its_box(street, visits, admin_client):
    search, visit = SearchJob.objects.create(box=[0, 0, 9, 9]), visits["doubled"]
    search.cases.add(street.case)
    shown = {name: getattr(visit, name) for name in ("frame", "time", "start", "end", "box")}
    hit = Sighting.objects.create(
        search=search, rank=0, video=street, visit=visit, score=1, **shown
    )
    assert admin_client.post(TRACKS, {"hit": hit.pk}).json()["visit"] == visit.pk


def test_candidates_are_near_in_time_and_place_and_can_be_joined(opened, visits, admin_client):
    offered = [each["visit"] for each in opened["candidates"]]
    assert {visits["next"].pk, visits["handed_over"].pk} <= set(offered)
    assert not {visits[name].pk for name in ("own", "stranger", "far", "car")} & set(offered)
    assert admin_client.get(f"{address(opened)}candidates/").json() == opened["candidates"]
    for pk in offered:
        joined = send(admin_client, opened, "join", visit=pk)
        assert undo(admin_client, opened, joined["additions"][0]) == opened


def test_a_join_is_the_members_claim(opened, visits, admin_client):
    send(admin_client, opened, "join", visit=visits["again"].pk)
    track = send(admin_client, opened, "extend", frame=120, box="300,5,20,40")
    assert frames(track) == [*range(15, 41), 120, *range(175, 216)]
    assert [(each["kind"], each["author"]) for each in track["additions"]] == [
        ("visit", "admin"),
        ("box", "admin"),
    ]
    assert (track["claimed"], track["unsure"]) == ([[12, 12], [17.5, 21.5]], [])
    assert track["steps"][26] == [120, 12, 300, 5, 20, 40, None]
    assert {40, 120, 175} <= {crop["frame"] for crop in track["crops"]}
    (listed,) = admin_client.get(TRACKS).json()["results"]
    assert (listed["addition_count"], listed["end"]) == (2, 21.5)
    assert logged("changed")[0].details["frames"] == [175, 215]

    answer = admin_client.post(f"{address(track)}exhibit/", {"names": True})
    exhibit = zipfile.ZipFile(io.BytesIO(answer.getvalue()))
    text = {name.split("/")[-1]: exhibit.read(name) for name in exhibit.namelist()}
    (row,) = csv.DictReader(io.StringIO(text["tracks.csv"].decode("utf-8-sig")))
    for told in (row["added_by_members"], text["report.html"].decode()):
        assert "were joined by admin" in told and "frame 120 was placed by hand by admin" in told
    assert b"121,1,301.00,6.00,20.00,40.00,-1.000," in text["boxes.txt"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("own", "already has"),
        ("stranger", "different places on frames 30 to 40"),
        ("car", "vehicle"),
    ],
)
def test_a_contradiction_is_refused(opened, visits, admin_client, name, cause):
    assert cause in send(admin_client, opened, "join", visit=visits[name].pk)["visit"][0]
    assert admin_client.get(address(opened)).json() == opened


def test_bad_requests_say_what_is_wrong(opened, hall, admin_client):
    (elsewhere,) = plant_visits(hall, [standing(0, 0, 3)])
    assert "other footage" in send(admin_client, opened, "join", visit=elsewhere.pk)["visit"][0]
    assert "itself" in send(admin_client, opened, "join", track=opened["id"])["track"][0]
    assert "either" in send(admin_client, opened, "join")["visit"][0]
    for frame, box, field in [
        (20, "0,0,9,9", "frame"),
        (999, "0,0,9,9", "frame"),
        (90, "900,0,9,9", "box"),
    ]:
        assert list(send(admin_client, opened, "extend", frame=frame, box=box)) == [field]


def test_a_crop_shows_the_box_that_it_names_after_that_is_undone(opened, visits, admin_client):
    cut(admin_client, opened, last_frame=32)
    track = send(admin_client, opened, "extend", frame=35, box="420,20,30,80")
    # The track had another box on the first of these frames, and none on the second.
    urls = [next(c["url"] for c in track["crops"] if c["frame"] == frame) for frame in (35, 70)]
    before = [admin_client.get(url).getvalue() for url in urls]

    undo(admin_client, track, track["additions"][0])

    assert [admin_client.get(url).getvalue() for url in urls] == before
    for gone in ("70/", "70/?box=junk", "9999/?box=420-20-30-80"):
        assert admin_client.get(f"{address(track)}crops/{gone}").status_code == 404


def test_a_track_is_carried_on_from_a_cut_with_the_right_person(opened, visits, admin_client):
    cut(admin_client, opened, last_frame=32)
    track = send(admin_client, opened, "extend", frame=35, box="420,20,30,80")
    assert frames(track) == [*range(15, 33), *range(35, 71)]
    assert track["steps"][18][2] == 420 and track["cut"]["last_frame"] is None
    (wrong, right) = (next(c for c in t["crops"] if c["frame"] > 34) for t in (opened, track))
    assert wrong["url"] != right["url"]

    # A later cut, and taking it back, leave the first where it is.
    assert frames(cut(admin_client, track, last_frame=60).json())[-1] == 60
    assert frames(cut(admin_client, track, last_frame=None).json()) == frames(track)
    refusal = admin_client.delete(f"{address(track)}cuts/{track['cuts'][0]['id']}/").json()
    assert "two boxes on frames 35 to 40" in refusal["cut"][0]
    assert frames(undo(admin_client, track, track["additions"][0])) == list(range(15, 33))


def test_by_hand_takes_no_visit(opened, admin_client):
    track = send(admin_client, opened, "extend", frame=60, box="420,20,30,80", by_hand=True)
    assert (frames(track)[-2:], track["after"]) == ([40, 60], "hand")
    alone = cut(admin_client, track, first_frame=60).json()
    assert (frames(alone), alone["confidence"]) == ([60], None)
    assert admin_client.post(f"{address(track)}exhibit/").status_code == 200


def test_undoing_a_join_leaves_a_colleagues(opened, street, visits, admin_client, member_of):
    colleague = member_of(street.case)
    other = colleague.post(TRACKS, {"visit": visits["again"].pk}).json()
    send(admin_client, opened, "join", visit=visits["handed_over"].pk)
    send(colleague, opened, "join", track=other["id"])
    colleague.delete(address(other))
    track = admin_client.get(address(opened)).json()
    assert frames(track) == [*range(15, 51), *range(175, 216)]
    own, theirs = track["additions"]
    undone = undo(admin_client, track, own)
    assert undone["additions"] == [theirs] and not theirs["is_yours"]
    assert frames(undone) == [*range(15, 41), *range(175, 216)]


def test_views_of_an_undone_join_are_not_searched_again(opened, visits, admin_client):
    def ask(**fields):
        return admin_client.post(SEARCHES, fields, "application/json").json()

    def views(search):
        return [int(url.split("/")[-2]) for url in search["query"]["views"]]

    track = send(admin_client, opened, "join", visit=visits["other"].pk)
    before = ask(track=track["id"])
    assert min(views(before)) <= 40 < max(views(before))
    first, last = before["query"]["own_frames"]
    assert not first <= 57 <= last  # between the two, where they may be anywhere

    undo(admin_client, track, track["additions"][0])
    assert max(views(ask(repeat=before["id"]))) <= 40
    admin_client.delete(address(track))
    assert "then deleted" in ask(repeat=before["id"])["repeat"][0]


def test_additions_follow_a_correction(opened, street, visits, admin_client):
    send(admin_client, opened, "join", visit=visits["next"].pk)
    admin_client.post(f"/api/v1/videos/{street.pk}/format/", {"frame_rate": 5})
    track = send(admin_client, opened, "extend", frame=100, box="300,5,20,40")
    assert (track["start"], track["end"], track["claimed"]) == (3, 20, [[8.8, 11], [20, 20]])
    assert Track.objects.get().revision == 0
