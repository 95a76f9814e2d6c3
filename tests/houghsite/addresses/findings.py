"""The addresses of searches, tracks and subjects, and of handing them over."""

import numpy as np

from search.models import STEP, Export, ExportItem
from search.redaction.plans import Plan
from tests.houghsite.addresses.calls import STOPPING, Call, secret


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


def link_calls(hit, share):
    pictures = ("hit-crop", "hit-picture", "hit-heat-map")
    return [
        Call("frontend:shared", (share.token,)),
        Call("api:shared-detail", (share.token,)),
        *(Call(f"api:shared-{name}", (share.token, hit.pk)) for name in pictures),
    ]
