import csv
from datetime import timedelta

import pytest
from django.contrib.auth.models import User

from indexing.cases import audit
from indexing.models import AuditEntry

LOG = "/admin/indexing/auditentry/"


def story():
    entries = AuditEntry.objects.filter(subject="hall.mp4").order_by("pk")
    return list(entries.values_list("username", "action"))


def test_the_log_outlives_the_video_and_the_user(hall, sign_in, admin_client):
    member, url = sign_in("leaver", is_superuser=True), f"/api/v1/videos/{hall.pk}/"
    for part in ("thumbnail", "timeline", "frames/0", "frames/1", "pieces/0"):
        assert member.get(f"{url}{part}/").status_code == 200
    member.post(f"{url}correct/", {"shown": "2024-03-01T12:00", "actual": "2024-03-01T12:01"})
    member.patch(url, {"camera": "Yard"})
    member.delete(url)
    leaver = User.objects.get(username="leaver")
    admin_client.post(f"/admin/auth/user/{leaver.pk}/delete/", {"post": "yes"})
    assert not User.objects.filter(username="leaver").exists()
    done = ["viewed", "corrected", "changed", "deleted"]
    assert story() == [("", "added"), *(("leaver", action) for action in done)]
    page = admin_client.get(LOG, {"action": "deleted", "q": hall.sha256}).text
    assert "hall.mp4" in page and "leaver" in page


def test_a_later_viewing_is_another_entry(hall, admin_client, monkeypatch):
    admin_client.get(f"/api/v1/videos/{hall.pk}/frames/0/")
    monkeypatch.setattr(audit, "ONE_VIEWING", timedelta(0))
    admin_client.get(f"/api/v1/videos/{hall.pk}/frames/0/")
    assert story().count(("admin", "viewed")) == 2


def test_nobody_changes_the_log(hall, admin_client):
    entry = AuditEntry.objects.get(action="added")
    assert admin_client.get(f"{LOG}{entry.pk}/change/").status_code == 200
    for path in ("add/", f"{entry.pk}/change/", f"{entry.pk}/delete/"):
        assert admin_client.post(LOG + path, {"post": "yes"}).status_code == 403
    chosen = {"action": "delete_selected", "_selected_action": entry.pk, "post": "yes"}
    admin_client.post(LOG, chosen)
    entries = AuditEntry.objects.all()
    for change in (entry.save, entry.delete, entries.delete, lambda: entries.update(subject="")):
        with pytest.raises(TypeError, match="only be added to"):
            change()
    assert story() == [("", "added")]


def test_indexing_again_is_logged_with_its_rate(hall, admin_client, command, badge_video):
    before = hall.forest.samples_per_second
    admin_client.post(f"/api/v1/videos/{hall.pk}/reindex/", {"samples_per_second": 7})
    command("ingest", badge_video, "--per-second", 3, "--no-visits")
    entries = AuditEntry.objects.filter(action="reindexed").order_by("pk")
    changes = [(each.username, each.details["samples_per_second"]) for each in entries]
    assert changes == [("admin", [before, 7]), ("", [7, 3])]


def test_members_read_and_export_the_log_in_one_zone(hall, sign_in):
    member, case = sign_in("=first"), f"/api/v1/cases/{hall.case_id}/"
    hall.case.members.add(User.objects.get())
    member.patch(f"/api/v1/videos/{hall.pk}/", {"recorded": "2024-03-01T14:00+01:00"})
    member.patch(case, {"time_zone": "Asia/Tokyo"})
    (entry,) = member.get(f"{case}log/", {"search": "first hall"}).json()["results"]
    times = ["2024-03-01T21:00:00+09:00", "2024-03-01T22:00:00+09:00"]
    assert entry["details"]["recorded"] == times and entry["time"].endswith("+09:00")
    rows = list(
        csv.DictReader(member.get(f"{case}log/csv/").getvalue().decode("utf-8-sig").splitlines())
    )
    told = [(row["username"], row["action"]) for row in rows]
    assert told[:2] == [("", "opened"), ("", "added")] and told[-1] == ("'=first", "exported")
