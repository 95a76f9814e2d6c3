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
