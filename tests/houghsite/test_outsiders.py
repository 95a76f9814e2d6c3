"""Every address, as a member, an outsider and an anonymous visitor. A new one must be listed."""

import re
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.urls import URLResolver, get_resolver, reverse
from rest_framework.test import APIClient

from indexing.cases.services import open_case
from indexing.footage.uploads import begin_upload
from indexing.models import AuditEntry, Case, ClockJob, Video
from search.exhibits.links import make_share
from search.models import STEP, Export, ExportItem, SearchJob, Share, Subject, Track
from search.redaction.plans import Plan
from tests.visits import found, plant_visits

PUBLIC = {"healthz", "time-zones", "login", "admin:login", "frontend:shared"}
SIGN_IN_PAGES = {"/accounts/login/", "/admin/login/", "/admin/"}
ADMIN_OF_ACCOUNTS = ("admin:auth_", "admin:authtoken_", "admin:axes_")
CLOCK = {"times": {}, "order": "", "stated": None, "time_source": ""}
METHODS = ("get", "post", "put", "patch", "delete")
STOPPING = ("cancel", "retry")
TUS = {"HTTP_TUS_RESUMABLE": "1.0.0", "HTTP_UPLOAD_OFFSET": "0", "HTTP_UPLOAD_LENGTH": "1"}


@cache
def one_client():
    """Each new one would list the static files again."""
    return APIClient(**TUS, HTTP_UPLOAD_METADATA="filename YQ==")


@dataclass
class Call:
    name: str
    args: tuple = ()
    method: str = "get"
    data: Any = None
    status: int = 200  # for a member
    hidden: bool = False  # it names something of the case, which an outsider must not find

    def send(self, user):
        """Gives the status, any redirection and the body, and leaves the database as it was."""
        client = one_client()
        client.cookies.clear()
        with transaction.atomic():
            if user:
                client.force_login(user)
            options = {"format": "json"}
            if isinstance(self.data, bytes):
                options = {"content_type": "application/offset+octet-stream"}
            url = reverse(self.name, args=self.args)
            response = getattr(client, self.method)(url, self.data, **options)
            body = response.getvalue().decode("latin-1")
            transaction.set_rollback(True)
        without_csrf_token = re.sub(r'"\w{64}"', "", body)
        return response.status_code, response.get("Location", ""), without_csrf_token


def secret(name, *args, **options):
    return Call(name, args, hidden=True, **options)


def page_calls(video, search):
    return [
        Call("healthz", status=503),
        Call("login"),
        Call("time-zones"),
        Call("logout", method="post", status=302),
        *(Call(f"frontend:{name}") for name in ("library", "picture", "searches")),
        *(Call(f"frontend:{name}") for name in ("password", "password-changed")),
        Call("frontend:upload-plan", method="post", data={"paths": ["a.mp4"]}),
        Call("frontend:upload-sample", method="post", status=400),
        Call("frontend:upload-times", method="post", data={"times": ["2024-03-01T12:00"]}),
        Call("frontend:upload-videos", method="post", status=400),
        secret("frontend:library", data={"case": video.case_id}),
        secret("frontend:video", video.pk),
        secret("frontend:search", search.pk),
    ]


def footage_calls(video, upload):
    case, times = video.case_id, {"shown": "2024-03-01T00:00", "actual": "2024-03-02T00:00"}
    return [
        *(Call(f"api:{name}") for name in ("schema", "demo", "workers", "case-list", "video-list")),
        Call("api:decode-picture", method="post", status=415, data={}),
        Call("api:case-list", method="post", data={"name": ""}, status=400),
        secret("api:case-detail", case),
        secret("api:case-detail", case, method="patch", data={"name": "Egret"}),
        secret("api:case-members", case, method="post", data={"username": "outsider"}),
        secret("api:case-member", case, "member", method="delete", status=400),
        secret("api:case-correct", case, method="post", data={"camera": "Hall", **times}),
        Call("api:video-list", data={"camera": "Hall", "search": "hall", "status": "ready"}),
        secret("api:video-list", data={"case": case}),
        secret("api:video-list", method="post", data={"case": case}, status=400),
        *(secret(f"api:video-{name}", video.pk) for name in ("detail", "thumbnail", "timeline")),
        *(secret(f"api:video-{name}", video.pk, 0) for name in ("frame", "piece")),
        secret("api:video-detail", video.pk, method="patch", data={"camera": "Yard"}),
        secret("api:video-detail", video.pk, method="delete", status=204),
        secret("api:video-correct", video.pk, method="post", data=times),
        secret("api:video-reindex", video.pk, method="post"),
        *(secret(f"api:video-{name}", video.pk, method="post", status=409) for name in STOPPING),
        secret("api:video-clock", video.pk),
        secret("api:video-clock", video.pk, method="post", data={"keeps_times": True}),
        secret("api:video-format", video.pk, method="post", data={"aspect": None}),
        Call("api:upload-list", method="post", status=201),
        secret("api:upload-detail", upload),
        secret("api:upload-detail", upload, method="patch", data=b"a", status=204),
        secret("api:upload-detail", upload, method="delete", status=204),
    ]


def camera_calls(video):
    moment = {"camera": "Hall", "time": "2024-03-01T00:00"}
    played = {"stretches": [[0, 1, 1]]}
    parts = ("calendar", "days", "viewing-totals", "viewing-stretches", "viewing-csv")
    return [
        *(secret(f"api:video-{name}", video.pk) for name in ("neighbours", "activity")),
        secret("frontend:changes", video.pk),
        secret("api:video-changes", video.pk, data={"box": "40,40,80,80", "camera": True}),
        secret("api:case-footage", video.case_id, data=moment),
        *(secret(f"frontend:{name}", data={"case": video.case_id}) for name in ("days", "viewing")),
        *(secret(f"api:case-{name}", video.case_id, data={"camera": "Hall"}) for name in parts),
        secret("api:video-viewing", video.pk, method="patch", data=played, status=204),
    ]


def custody_calls(video, share):
    case, parts = video.case_id, ("log", "log-csv", "shares", "closing")
    return [
        Call("frontend:log"),
        secret("frontend:log", data={"case": case}),
        secret("api:video-deletion", video.pk),
        *(secret(f"api:case-{name}", case) for name in parts),
        secret("api:case-share", case, share.pk, method="delete", status=204),
        secret("api:case-hold", case, method="post"),
        secret("api:case-hold", case, method="delete", status=204),
        secret("api:case-close", case, method="post", data={"name": "Heron"}, status=204),
        *(Call(f"admin:indexing_case_{name}") for name in ("changelist", "add")),
        *(secret(f"admin:indexing_case_{name}", case) for name in ("change", "history", "close")),
        secret("admin:indexing_case_delete", case, status=403),
    ]


def visit_calls(video, visit):
    stopping = (f"api:video-visits-{name}" for name in STOPPING)
    return [
        Call("frontend:visits"),
        secret("frontend:visits", data={"case": video.case_id}),
        secret("api:case-visits", video.case_id),
        secret("api:case-visit-filters", video.case_id, data={"line": "Hall"}),
        Call("api:visit-list"),
        secret("api:visit-list", data={"video": video.pk, "frame": 6}),
        secret("api:visit-list", data={"case": video.case_id}),
        secret("api:visit-detail", visit.pk),
        secret("api:visit-view", visit.pk, 0),
        *(secret(name, video.pk, method="post", status=409) for name in stopping),
    ]


def search_calls(video, search, hit, share):
    pictures = ("hit-crop", "hit-picture", "hit-heat-map")
    parts = ("detail", "sources", "judgements", "timeline", "shares", "deletion", "image", "crop")
    queries = [{"video": video.pk, "frame": hit.frame}, {"search": search.pk}, {"hit": hit.pk}]
    rejection = {"hits": [hit.pk], "verdict": "rejected"}
    return [
        Call("api:search-list"),
        secret("api:search-list", data={"case": video.case_id}),
        *(secret("api:search-list", method="post", data=each, status=201) for each in queries),
        secret("api:search-list", method="post", data={"refine": search.pk}, status=400),
        *(secret(f"api:search-{name}", search.pk) for name in parts),
        *(secret(f"api:search-{name}", search.pk, hit.pk) for name in pictures),
        *(secret(f"api:search-{name}", search.pk, method="post", status=409) for name in STOPPING),
        secret("api:search-hit-view", search.pk, hit.pk, hit.frame),
        secret("api:search-hit", search.pk, hit.pk, method="patch", data={"note": "Seen"}),
        secret("api:search-hits", search.pk, method="patch", data=rejection),
        secret("api:search-detail", search.pk, method="patch", data={"name": "The badge"}),
        secret("api:search-shares", search.pk, method="post", data={"redact": False}, status=201),
        secret("api:search-detail", search.pk, method="delete", status=204),
        secret("api:search-share", search.pk, share.pk, method="delete", status=204),
        secret("api:search-exhibit", search.pk, method="post", data={"hits": [hit.pk]}),
    ]


def track_calls(video, hit, visit, track, person_search):
    starts = [{"hit": hit.pk}, {"video": video.pk, "frame": 0, "box": "40,40,80,80"}]
    starts.append({"visit": visit.pk})
    by_hand = np.array([(20, 2, [1, 1, 9, 9], np.nan, 0)], STEP).tobytes()
    addition = track.additions.create(kind="box", before="hand", after="hand", steps=by_hand)
    return [
        secret("api:track-candidates", track.pk),
        secret("api:track-join", track.pk, method="post", data={"visit": visit.pk}),
        secret("api:track-extend", track.pk, method="post", data={"frame": 9, "box": "1,1,9,9"}),
        secret("api:track-addition", track.pk, addition.pk, method="delete"),
        *(Call(name) for name in ("frontend:tracks", "api:track-list")),
        *(secret(name, track.pk) for name in ("frontend:track", "api:track-detail")),
        secret("api:track-list", data={"case": video.case_id}),
        secret("api:track-list", data={"video": video.pk}),
        *(secret("api:track-list", method="post", data=each, status=201) for each in starts),
        secret("api:track-detail", track.pk, method="patch", data={"last_frame": 1}),
        secret("api:track-detail", track.pk, method="delete", status=204),
        *(secret(f"api:track-{name}", track.pk, method="post", status=409) for name in STOPPING),
        secret("api:track-cut", track.pk, track.cuts.create(last_frame=1).pk, method="delete"),
        secret("api:track-crop", track.pk),
        secret("api:track-step-crop", track.pk, 1),
        secret("api:track-exhibit", track.pk, method="post"),
        secret("api:search-list", method="post", data={"track": track.pk}, status=201),
        secret("api:search-view", person_search, 1),
    ]


def subject_calls(client, video, search, hit, visit):
    def make(**query):
        return client.post("/api/v1/subjects/", {"name": "Grey", **query}).json()

    subject, other = make(hit=hit.pk)["id"], make(visit=visit.pk)["id"]
    views = client.post(f"/api/v1/subjects/{subject}/views/", {"search": search.pk}).json()["views"]
    (sighting,) = client.get(f"/api/v1/subjects/{subject}/chronology/").json()["results"]
    link = client.post(f"/api/v1/subjects/{subject}/shares/", {"redact": False}).json()["id"]
    place = {"video": video.pk, "frame": 0, "box": "40,40,80,80"}
    origins = [{"hit": hit.pk}, {"visit": visit.pk}, place]
    pictures = ("hit-crop", "hit-picture", "hit-heat-map")
    parts = (
        "detail",
        "chronology",
        "conflicts",
        "inbox",
        "sources",
        "judgements",
        "shares",
        "deletion",
    )
    made, one = {"method": "post", "status": 201}, sighting["id"]
    return [
        *(Call(name) for name in ("frontend:subjects", "frontend:inbox")),
        *(Call(name) for name in ("api:subject-list", "api:inbox")),
        *(secret(f"frontend:subject{page}", subject) for page in ("", "-offers", "-inbox")),
        *(secret(name, data={"case": video.case_id}) for name in ("api:subject-list", "api:inbox")),
        secret("api:subject-list", data={"search": search.pk}),
        *(
            secret("api:subject-list", data={"name": "Blue", **each}, **made)
            for each in [*origins, {"search": search.pk}]
        ),
        *(secret(f"api:subject-{name}", subject) for name in parts),
        *(secret(f"api:subject-{name}", subject, one) for name in pictures),
        secret("api:subject-detail", subject, method="patch", data={"watched": False}),
        secret("api:subject-views", subject, data={"visit": visit.pk}, **made),
        secret("api:subject-view", subject, views[1]["id"], method="delete"),
        *(secret("api:subject-hits", subject, data=each, **made) for each in origins),
        secret("api:subject-hit", subject, one, method="patch", data={"note": "Seen"}),
        secret("api:subject-searches", subject, **made),
        secret("api:subject-offers", subject, data={"search": search.pk}),
        secret("api:subject-shares", subject, data={"redact": False}, **made),
        secret("api:subject-share", subject, link, method="delete", status=204),
        secret("api:subject-detail", subject, method="delete", status=204),
        secret("api:subject-check", subject, method="post"),
        secret("api:subject-merge", subject, method="post", data={"subject": other}),
        secret("api:subject-split", subject, data={"name": "Blue", "hits": [one]}, **made),
    ]


def zone_calls(client, video):
    drawing = {"name": "Door", "video": video.pk, "points": "0,0 200,0 200,150 0,150"}
    zone = client.post("/api/v1/zones/", drawing).json()["id"]
    parts = ("detail", "passes", "passes-csv", "deletion")
    return [
        *(Call(name) for name in ("frontend:zones", "api:zone-list")),
        secret("frontend:new-zone", video.pk),
        secret("frontend:zone", zone),
        secret("api:zone-list", data={"case": video.case_id}),
        secret("api:zone-list", data={"video": video.pk}),
        secret("api:zone-list", method="post", data=drawing | {"name": "Gate"}, status=201),
        *(secret(f"api:zone-{name}", zone) for name in parts),
        secret("api:zone-detail", zone, method="patch", data={"name": "Hatch"}),
        secret("api:zone-detail", zone, method="delete", status=204),
    ]


def export_calls(client, video, search, hit):
    asked = {"search": search.pk, "hits": [hit.pk], "redact": False, "film": False}
    export = client.post("/api/v1/exports/", asked, format="json").json()
    pk, item = export["id"], export["items"][0]["id"]
    plan = Plan(range(1), (640, 480), ()).as_json()
    ExportItem.objects.update(plan=plan)
    Export.objects.update(status="done", stage="planning")
    edits = {"edits": {}, "edit_count": 0}
    return [
        *(Call(name) for name in ("frontend:exports", "api:export-list")),
        *(secret(name, pk) for name in ("frontend:export", "api:export-detail")),
        secret("api:export-list", data={"case": video.case_id}),
        secret("api:export-list", method="post", data=asked, status=201),
        secret("api:export-item", pk, item),
        secret("api:export-item", pk, item, method="patch", data=edits),
        secret("api:export-approve", pk, method="post"),
        *(secret(f"api:export-{name}", pk, status=409) for name in ("file", "film")),
        *(secret(f"api:export-{name}", pk, method="post", status=409) for name in STOPPING),
        secret("api:export-detail", pk, method="delete", status=204),
    ]


def player_calls(client, video):
    place, frames = {"video": video.pk, "frame": 1}, {"first_frame": 0, "last_frame": 1}
    bookmark = client.post("/api/v1/bookmarks/", place).json()["id"]
    return [
        Call("api:bookmark-list"),
        secret("api:bookmark-list", data={"case": video.case_id}),
        secret("api:bookmark-list", data={"video": video.pk}),
        secret("api:bookmark-list", method="post", data=place | {"frame": 2}, status=201),
        secret("api:bookmark-detail", bookmark),
        secret("api:bookmark-detail", bookmark, method="patch", data={"note": "The door"}),
        secret("api:bookmark-detail", bookmark, method="delete", status=204),
        secret("api:video-still", video.pk, method="post", data={"frame": 1}),
        secret("api:video-clip", video.pk, method="post", data=frames),
    ]


def link_calls(hit, share):
    pictures = ("hit-crop", "hit-picture", "hit-heat-map")
    return [
        Call("frontend:shared", (share.token,)),
        Call("api:shared-detail", (share.token,)),
        *(Call(f"api:shared-{name}", (share.token, hit.pk)) for name in pictures),
    ]


def admin_calls(video, visit, search, track, member):
    field = {"app_label": "indexing", "model_name": "forest", "field_name": "video"}
    kind = ContentType.objects.get_for_model(Video).pk
    calls = [
        *(Call(f"admin:{name}") for name in ("index", "jsi18n")),
        *(Call(f"admin:{name}") for name in ("password_change", "password_change_done")),
        Call("admin:login", status=302),
        Call("admin:logout", method="post", status=302),
        Call("admin:app_list", ("indexing",)),
        Call("admin:autocomplete", data=field),
        Call("admin:view_on_site", (kind, video.pk), status=404),
        Call("admin:auth_user_delete", (member.pk,)),
        secret("admin:indexing_forest_patches", video.forest.pk, 0),
    ]
    for row in (video, video.forest, visit.index, visit, search, track, video.case.log.first()):
        name = f"admin:{row._meta.app_label}_{row._meta.model_name}"
        editing = 200 if row is video else 403
        calls += [
            Call(f"{name}_changelist"),
            Call(f"{name}_add", status=editing),
            secret(f"{name}_change", row.pk),
            secret(f"{name}_history", row.pk),
            secret(f"{name}_delete", row.pk, status=editing),
        ]
    return calls


@pytest.fixture
def walk(command, badge_video, work):
    """A case with something of every kind in it. Its member and the outsider are superusers."""
    member, outsider = map(User.objects.create_superuser, ("member", "outsider"))
    heron = f"--case=#{open_case(member, 'Heron').pk}"
    command("ingest", badge_video, heron, "--camera=Hall", "--recorded=2024-03-01T00:00")
    Video.objects.update(suggested_query={"frame": 0, "box": [0, 0, 40, 40]})
    video = Video.objects.get()
    finding = {"frame": 0, "box": [0, 0, 40, 10]}
    ClockJob.objects.create(video=video, status="done", verdict="dated", finding=finding | CLOCK)
    LogEntry.objects.log_actions(member.pk, [video], action_flag=1)
    client = APIClient()
    client.force_login(member)
    client.post("/api/v1/searches/", {"video": video.pk, "frame": 0, "box": "40,40,80,80"})
    work()
    search = SearchJob.objects.get()
    hit, share = search.sightings.all()[0], make_share(member, search, 1, redact=False)
    box = [40, 40, 80, 80]
    search.sightings.update(stored_views=[[hit.frame, *box]])
    steps = np.array([(frame, frame / 10, box, 1, 1) for frame in range(3)], STEP).tobytes()
    outcome = {"status": "done", "steps": steps, "before": "video", "after": "lost"}
    outcome |= {"start": 0, "end": 0.2, "confidence": 1}
    track = Track.objects.create(video=video, frame=0, time=0, box=box, **outcome)
    person_search = client.post("/api/v1/searches/", {"track": track.pk}).json()["id"]
    (visit,) = plant_visits(video, [found(dict.fromkeys(range(5, 8), box))])
    calls = [
        *page_calls(video, search),
        *footage_calls(video, begin_upload(member, "more.mp4", 2).id),
        *search_calls(video, search, hit, share),
        *camera_calls(video),
        *custody_calls(video, share),
        *visit_calls(video, visit),
        *track_calls(video, hit, visit, track, person_search),
        *subject_calls(client, video, search, hit, visit),
        *zone_calls(client, video),
        *export_calls(client, video, search, hit),
        *player_calls(client, video),
        *admin_calls(video, visit, search, track, member),
    ]
    return calls, link_calls(hit, share), member, outsider


def methods_of(view):
    """Those that an API view answers. A page does not say."""
    kind = getattr(view, "cls", None)
    handled = getattr(view, "actions", None) or filter(partial(hasattr, kind), METHODS)
    return set(handled) & set(kind.http_method_names) if kind else set()


def routes(patterns, namespace=""):
    for entry in patterns:
        if isinstance(entry, URLResolver):
            inner = f"{entry.namespace}:" if entry.namespace else ""
            yield from routes(entry.url_patterns, namespace + inner)
        elif entry.name or namespace != "admin:":  # the admin's unnamed routes only redirect
            yield f"{namespace}{entry.name}", methods_of(entry.callback)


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
