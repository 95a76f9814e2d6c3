import pytest
from django.contrib.auth.models import User

from indexing.models import AuditEntry, Segment, Video
from search.places import pages
from tests import footage
from tests.search.changes.room import ON_FLOOR, room
from tests.visits import found, plant_visits

BOX = "95,130,50,40"


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    """Each is 14 s long. In `left`, the bag appears at 7 s."""
    folder, empty, bag = tmp_path_factory.mktemp("rooms"), room(), room(ON_FLOOR)
    frames = {
        "left": [empty] * 70 + [bag] * 70,
        "bag": [bag] * 140,
        "empty": [empty] * 140,
        "dark": [room(light=0.02)] * 140,
        "large": [empty.repeat(2, axis=0).repeat(2, axis=1)] * 60,
    }
    return {name: footage.write_frames(folder / f"{name}.mp4", own) for name, own in frames.items()}


@pytest.fixture
def member(sign_in):
    return sign_in("member")


@pytest.fixture
def add(command, member, films):
    def ingest(name, time=None):
        dated = ["--recorded", f"2024-03-01T{time}"] if time else []
        command("ingest", films.get(name, name), "--camera", "Hall", *dated)
        video = Video.objects.latest("pk")
        video.case.members.add(User.objects.get(username="member"))
        return video

    return ingest


def ask(client, video, **question):
    return client.get(f"/api/v1/videos/{video.pk}/changes/", {"box": BOX, **question})


def every_page(client, video, **question):
    answers = [ask(client, video, camera=True, **question).json()]
    while answers[-1]["next"]:
        answers.append(client.get(answers[-1]["next"]).json())
    return answers


def told(answers):
    return [
        (
            each["kind"],
            *((each[side]["source"], each[side]["time"]) for side in ("before", "after")),
        )
        for answer in answers
        for each in answer["results"]
    ]


def gaps(answers):
    return [(g["source"], g["span"], g["reason"]) for each in answers for g in each["unexamined"]]


def test_a_change_has_its_pictures_and_those_who_were_near(add, member):
    video = add("left", "12:00")
    (change,) = ask(member, video).json()["results"]
    assert (change["near"], change["near_known"]) == ([], False)

    beside, owner, _far = plant_visits(
        video,
        [
            found({n: [160, 100, 20, 60] for n in range(10, 30)}),
            found({n: [2 * n - 30, 100, 20, 60] for n in range(30, 110)}),
            found({n: [230, 0, 20, 60] for n in range(40, 90)}),
        ],
    )
    video.original.unlink()  # no video is read
    answer = ask(member, video).json()

    assert told([answer]) == [("appeared", ("left.mp4", 6), ("left.mp4", 7))]
    assert (answer["seconds_examined"], answer["unexamined"], answer["next"]) == (14, [], None)
    (change,) = answer["results"]
    assert change["after"]["recorded"].startswith("2024-03-01T12:00:07")
    assert f"/videos/{video.pk}/frames/60/" in change["before"]["picture"]
    assert change["page"].endswith(f"/videos/{video.pk}/?t=4.000&box={BOX}&play=1")
    assert [each["visit"]["id"] for each in change["near"]] == [owner.pk, beside.pk]
    assert change["near_known"]


def test_a_camera_is_followed_across_files_gaps_and_pages(add, member, monkeypatch):
    add("empty", "14:00")
    add("dark", "13:00")
    add("bag", "12:00:14")
    video = add("left", "12:00")
    expected = [
        ("appeared", ("left.mp4", 6), ("left.mp4", 7)),
        ("went", ("bag.mp4", 13), ("empty.mp4", 0)),
    ]

    for limits in ({}, {"MOST_PIECES": 1}, {"MOST_PIECES": 4}, {"MOST_CHANGES": 0}):
        with monkeypatch.context() as patch:
            for name, most in limits.items():
                patch.setattr(pages, name, most)
            answers = every_page(member, video)
        assert (len(answers) > 1) == bool(limits)
        assert told(answers) == expected
        assert gaps(answers) == [("dark.mp4", [0, 14], "The picture was too dark, or was covered.")]
        assert sum(each["seconds_examined"] for each in answers) == 42
        assert sum(each["seconds_unrecorded"] for each in answers) == 7200 - 42

    entries = AuditEntry.objects.filter(action="searched", username="member")
    assert [(e.details["changes_in"], e.details["camera"]) for e in entries] == [(BOX, "Hall")] * 4


def test_what_was_not_examined_is_named(add, member, tmp_path):
    video = add("left", "12:00")
    damaged = add("bag", "12:10")
    add("dark", "12:20").forests.update(profile="paper")
    add("large", "12:30")
    add("empty")
    stills = add(footage.write_stills(tmp_path / "photos"))
    video.forests.update(lost=[[1, 2]])
    segment = Segment.objects.get(forest__video=damaged)
    (segment.forest.folder / segment.file_name).unlink()

    answers = every_page(member, video)

    assert [kind for kind, *_ in told(answers)] == ["appeared"]
    assert [
        (source, span, reason.split(",")[0][:30]) for source, span, reason in gaps(answers)
    ] == [
        ("left.mp4", [1, 2], "These frames are missing"),
        ("bag.mp4", [0, 14], "Not read"),
        ("dark.mp4", [0, 14], "Its profile keeps no record of"),
        ("large.mp4", None, "Its picture has another size"),
        ("empty.mp4", None, "It has no time"),
        ("photos", None, "Stills are not compared with e"),
    ]
    assert answers[0]["seconds_examined"] == 13 + 6 + 14
    assert ask(member, damaged).json()["seconds_examined"] == 0
    assert "these are stills" in ask(member, stills).json()["detail"]


def test_files_that_overlap_do_not_turn_time_back(add, member):
    video = add("left", "12:00")
    add("empty", "12:00:01")

    assert [kind for kind, *_ in told(every_page(member, video))] == ["appeared"]


def test_a_question_that_cannot_be_answered_is_refused(add, member):
    video = add("empty", "12:00")
    Video.objects.update(camera="")
    refusals = [
        ("box", "95,130,11,40", "too small"),
        ("box", "250,130,50,40", "too small"),
        ("box", "300,130,50,40", "outside"),
        ("box", "1,2,3", "not a box"),
        ("frame", 140, "frames 0 to 139"),
        ("stay", 301, "300"),
        ("camera", True, "names no camera"),
        ("cursor", "1.0", "not a cursor"),
        ("cursor", f"~~{video.pk + 1}.0", "Ask again"),
    ]

    for field, value, words in refusals:
        response = ask(member, video, **{field: value})
        assert response.status_code == 400
        assert words in response.json()[field][0]
    assert not ask(member, video).json()["has_detail"]
