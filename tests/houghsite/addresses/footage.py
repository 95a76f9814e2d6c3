"""The addresses of cases, footage and what is seen in it, and of the admin."""

from django.contrib.contenttypes.models import ContentType

from indexing.models import Video
from tests.houghsite.addresses.calls import STOPPING, Call, secret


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
