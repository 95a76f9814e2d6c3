from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import Permission, User

from indexing.cases.holds import set_hold
from indexing.models import AuditEntry
from search.models import Bookmark

LIST = "/api/v1/bookmarks/"


@pytest.fixture
def members(hall, sign_in):
    clients = sign_in("ada"), sign_in("bo")
    hall.case.members.set(User.objects.all())
    return clients


def test_members_share_bookmarks_and_each_changes_only_their_own(hall, members):
    ada, bo = members
    place = {"video": hall.pk, "frame": 35, "note": "Café <b>door</b>"}
    late = ada.post(LIST, place).json()
    assert ada.post(LIST, place).json()["id"] == late["id"]
    early = bo.post(LIST, {"video": hall.pk, "frame": 2}).json()
    for bad in ({"frame": 120}, {"frame": -1}, {"note": "a" * 2001}, {"note": "\0"}):
        assert list(ada.post(LIST, place | bad).json()) == list(bad)

    def listed(**filters):
        rows = bo.get(LIST, filters).json()["results"]
        return [(row["author"], row["time"], row["note"], row["can_edit"]) for row in rows]

    assert listed(case=hall.case_id) == [("bo", 0.2, "", True), ("ada", 3.5, place["note"], False)]
    assert listed(search="CAFE ada hall") == listed()[1:]
    own, other = (f"{LIST}{each['id']}/" for each in (late, early))
    assert [ada.patch(other, {"note": "x"}).status_code, ada.delete(other).status_code] == [403] * 2
    assert ada.patch(own, {"note": "Van"}).json()["note"] == "Van"

    set_hold(None, hall.case, True)
    assert ada.delete(own).status_code == 409
    set_hold(None, hall.case, False)
    User.objects.get(username="ada").delete()
    assert listed()[1][0] == "ada"
    User.objects.get().user_permissions.add(Permission.objects.get(codename="delete_bookmark"))
    assert bo.delete(own).status_code == 204
    entries = AuditEntry.objects.filter(subject=f"bookmark {late['id']} in hall.mp4").order_by("pk")
    assert [(each.username, each.action, each.details["note"]) for each in entries] == [
        ("ada", "bookmarked", place["note"]),
        ("ada", "changed", [place["note"], "Van"]),
        ("bo", "deleted", "Van"),
    ]


def test_a_bookmark_keeps_its_frame_through_corrections_and_goes_with_its_video(hall, members):
    ada, _ = members
    video = f"/api/v1/videos/{hall.pk}/"
    made = ada.post(LIST, {"video": hall.pk, "frame": 35}).json()
    ada.post(f"{video}correct/", {"shown": "2024-03-01T12:00", "actual": "2024-03-01T13:00"})
    assert ada.post(f"{video}format/", {"frame_rate": 5}).status_code == 200
    now = ada.get(f"{LIST}{made['id']}/").json()
    assert (now["frame"], now["time"]) == (35, 7)
    assert datetime.fromisoformat(now["recorded"]) == datetime(2024, 3, 1, 13, 0, 7, tzinfo=UTC)

    for address in (f"{video}deletion/", f"/api/v1/cases/{hall.case_id}/closing/"):
        assert "1 bookmark" in ada.get(address).json()["goes"]
    User.objects.update(is_superuser=True)
    assert ada.delete(video).status_code == 204
    assert not Bookmark.objects.exists()
