import csv
import io
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from indexing.cases import audit
from indexing.cases.services import open_case
from indexing.models import Forest, Video
from search.models import CoveredSource, Viewing
from search.retention.closing import close_case
from tests import footage
from tests.recordings import record
from tests.search.calls import address, logged

NOON = "2024-03-01T12:00:"


@pytest.fixture
def play(hall, monkeypatch):
    """Sends stretches as a member who opened the video a while ago."""

    def send(client, *stretches, since=600, status=204, **fields):
        user, then = User.objects.get(pk=client.session["_auth_user_id"]), timezone.now()
        audit.record_video(user, "viewed", hall)
        with monkeypatch.context() as patch:
            patch.setattr(timezone, "now", lambda: then + timedelta(seconds=since))
            body = {"stretches": stretches, **fields}
            answer = client.patch(f"/api/v1/videos/{hall.pk}/viewing/", body, "application/json")
        assert answer.status_code == status, answer.content

    return send


def report(client, part="", **query):
    return client.get(f"/api/v1/cases/{Video.objects.last().case_id}/viewing/{part}", query)


def stretches(client, **query):
    return [
        (
            each["state"],
            each["start"]["seconds"],
            each["end"]["seconds"],
            *(f"{who['name']} {who['speed']:g}" for who in each["viewers"]),
        )
        for each in report(client, "stretches/", **query).json()["results"]
    ]


def test_footage_is_watched_only_searched_or_untouched(hall, play, search, admin_client, member_of):
    query = {"video": hall.pk, "frame": 20, "box": "60,24,48,48"}
    found = search(**query, **{"from": f"{NOON}03", "to": f"{NOON}08"})
    admin_client.post("/api/v1/searches/", query)  # which never finishes
    other = member_of(hall.case)
    for _ in range(2):
        play(admin_client, [1, 1.5, 1], [1.6, 3.9, 1], [10, 12, -4])
    play(other, [2, 4.9, 16])
    User.objects.filter(username="member1").update(username="=1+1")

    expected = [
        ("untouched", 0, 1),
        ("watched", 1, 2, "admin 1"),
        ("watched", 2, 4, "=1+1 16", "admin 1"),
        ("watched", 4, 5, "=1+1 16"),
        ("searched", 5, 8),
        ("untouched", 8, 10),
        ("watched", 10, 12, "admin -4"),
    ]
    assert stretches(admin_client) == expected
    assert stretches(other, state="untouched", to=f"{NOON}09") == [expected[0], ("untouched", 8, 9)]
    (totals,) = report(other).json()
    assert [totals[state]["seconds"] for state in ("watched", "searched", "untouched")] == [6, 3, 3]
    assert [each["seconds"] for each in totals["viewers"]] == [3, 2, 3]
    assert [each.username for each in logged("played")] == ["admin", "member1"]
    assert Viewing.objects.get(stored_speed=1).frames == [[10, 40]]

    rows = list(csv.DictReader(io.StringIO(report(other, "csv/").getvalue().decode("utf-8-sig"))))
    assert [row["seconds"] for row in rows[:3]] == ["6.0", "3.0", "3.0"]
    assert rows[-5]["viewers"] == "'=1+1 at 16x; admin at 1x"
    assert [rows[-3][name] for name in ("state", "start")] == [
        "only searched",
        f"{NOON}05.000+00:00",
    ]

    row = CoveredSource.objects.get()
    del row.account["stretches"]  # as an earlier version stored it
    row.save()
    assert stretches(admin_client) == expected
    Video.objects.update(correction=2)  # after which its dates no longer tell
    assert stretches(admin_client, state="searched") == []
    Video.objects.update(correction=0)

    User.objects.get(username="=1+1").delete()
    admin_client.delete(address(found))
    assert stretches(admin_client)[3:5] == [("watched", 4, 5, "member1 16"), ("untouched", 5, 10)]
    assert [each["deleted"] for each in report(admin_client).json()[0]["viewers"]] == [0, 0, 1]
    told = admin_client.get(f"/api/v1/videos/{hall.pk}/deletion/").json()
    assert any("were watched" in line for line in told["goes"])
    close_case(None, hall.case)
    assert not Viewing.objects.exists()


def test_corrections_leave_the_same_frames_watched_and_searched(hall, play, search, admin_client):
    search(video=hall.pk, frame=20, box="60,24,48,48", to=f"{NOON}08")
    play(admin_client, [1, 1.9, 1])
    video, times = f"/api/v1/videos/{hall.pk}/", {"shown": f"{NOON}00", "actual": f"{NOON}30"}
    admin_client.post(f"{video}correct/", times)
    admin_client.post(f"{video}format/", {"frame_rate": 5}, "application/json")
    play(admin_client, [2, 2.9, 1], revision=0)  # it waited in the browser meanwhile
    play(admin_client, [20, 21.8, 1])

    assert stretches(admin_client) == [
        ("searched", 0, 2),
        ("watched", 2, 6, "admin 2"),
        ("searched", 6, 16),
        ("untouched", 16, 20),
        ("watched", 20, 22, "admin 1"),
        ("untouched", 22, 24),
    ]
    first = report(admin_client, "stretches/", state="watched").json()["results"][0]
    assert (first["start"]["time"], first["end"]["time"]) == (f"{NOON}32Z", f"{NOON}36Z")


def test_impossible_claims_are_refused_whole(play, admin_client):
    possible = [0, 1, 1]
    for claim in ([2, 1, 1], [-1, 1, 1], [0, 14, 1], [0, 1, 0], [0, 1, 17], [0, "nan", 1], [0, 1]):
        play(admin_client, possible, claim, status=400)
    play(admin_client, possible, revision=1, status=400)
    play(admin_client, *[possible] * 1001, status=400)
    play(admin_client, [0, 12, 0.25], since=10, status=400)
    assert not Viewing.objects.exists() and not logged("played")
    play(admin_client, [0, 4, 0.25], since=10)
    play(admin_client, [5, 9, 0.25], since=10, status=400)  # nor does it pass in pieces


def test_what_a_search_could_not_read_is_untouched(hall, search, command, admin_client, tmp_path):
    command("ingest", footage.write_stills(tmp_path / "photos"), "--camera", "Phone")
    Forest.objects.filter(video=hall).update(lost=[[4, 6]])
    query = {"video": hall.pk, "frame": 20, "box": "60,24,48,48"}
    middle = Video.objects.get(camera="Phone").stills.get(frame=1).corrected
    search(**query, exclude=f"{middle.isoformat()}/{(middle + timedelta(seconds=1)).isoformat()}")

    def amounts():
        states = ("searched", "untouched")
        return [[sum(each[s].values()) for s in states] for each in report(admin_client).json()]

    assert amounts() == [[10, 2], [2, 1]]
    assert stretches(admin_client, camera="hall", state="untouched") == [("untouched", 4, 6)]
    Forest.objects.update(lost=[])
    search(**query)
    assert amounts() == [[12, 0], [3, 0]]


def test_stretches_run_on_through_files_and_stop_at_gaps(admin_client, admin_user):
    case = open_case(admin_user, "Heron")
    record(case, "2024-03-01T12:10", name="b")
    record(case, "2024-03-01T12:00", name="a", pauses=[[60, 120]])
    record(case, None, 30, name="c", missing=[[10, 15]])
    record(case, "2024-03-01T13:00", name="d", duration=None)

    rows = report(admin_client, "stretches/").json()["results"]
    assert [
        (r["start"]["name"], r["end"]["name"], r["seconds"], bool(r["note"])) for r in rows
    ] == [
        ("a", "a", 60, False),
        ("a", "b", 1080, False),
        ("d", "d", 0, True),
        ("c", "c", 5, True),
        ("c", "c", 10, False),
        ("c", "c", 15, False),
    ]
    (totals,) = report(admin_client, **{"from": "2024-03-01T12:15"}).json()
    assert (totals["untouched"]["seconds"], totals["unread_files"]) == (300 + 30, 1)
