"""Every address in addresses/, as a member, an outsider and an anonymous visitor."""

from django.contrib.admin.models import LogEntry
from django.urls import get_resolver, reverse
from rest_framework.test import APIClient

from indexing.models import AuditEntry, Case, Video
from search.models import SearchJob, Share, Subject
from tests.houghsite.addresses.calls import routes

PUBLIC = {"healthz", "time-zones", "login", "admin:login", "frontend:shared"}
SIGN_IN_PAGES = {"/accounts/login/", "/admin/login/", "/admin/"}
ADMIN_OF_ACCOUNTS = ("admin:auth_", "admin:authtoken_", "admin:axes_")


def test_the_walk_knows_every_address(walk):
    calls = [*walk[0], *walk[1]]
    for name, methods in routes(get_resolver().url_patterns):
        tried = {call.method for call in calls if call.name == name}
        if not name.startswith(ADMIN_OF_ACCOUNTS):
            assert tried and methods - {"head", "put"} <= tried, name


def test_a_member_reaches_everything(walk):
    calls, links, member, _ = walk
    for call in [*calls, *links]:
        assert call.send(member)[0] == call.status, call


def test_an_outsider_gets_the_same_answers_as_if_there_were_no_case(walk):
    calls, _, _, outsider = walk
    answers = [call.send(outsider) for call in calls]
    for call, (status, location, _) in zip(calls, answers, strict=True):
        if call.hidden:
            assert status == 404 or location == "/admin/" or status == call.status == 403, call
    AuditEntry._base_manager.exclude(case=None).delete()
    for model in (LogEntry, Subject, SearchJob, Video, Case):
        model._base_manager.all().delete()
    for call, answer in zip(calls, answers, strict=True):
        if call.name != "api:upload-list":  # which makes up a new address each time
            assert call.send(outsider) == answer, call


def test_a_visitor_reaches_only_sign_in_and_a_live_link(walk):
    calls, links, _, _ = walk
    for call in calls:
        if call.name not in PUBLIC:
            status, location, _ = call.send(None)
            assert status == 401 or location.split("?")[0] in SIGN_IN_PAGES, call
    assert {call.send(None)[0] for call in links} == {200}
    Share.objects.update(revoked="2024-03-01T00:00Z")
    assert {call.send(None)[0] for call in links if call.name not in PUBLIC} == {404}


def test_a_deleted_video_leaves_no_file_and_no_shared_picture(walk, data_dir):
    calls, (_, listing, *pictures), member, _ = walk
    assert {call.send(member)[0] for call in calls if call.name == "api:track-crop"} == {200}
    assert {call.send(None)[0] for call in pictures} == {200}
    client = APIClient()
    client.force_login(member)
    client.delete(reverse("api:video-detail", args=[Video.objects.get().pk]))
    assert {call.send(None)[0] for call in pictures} == {404}
    assert '"hits":[]' in listing.send(None)[2]
    for folder in ("originals", "index", "cache"):
        assert not [path for path in (data_dir / folder).rglob("*") if path.is_file()]
