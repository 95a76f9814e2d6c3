"""Calls to the API that several tests make."""

import io

from indexing.media.pictures import read_picture
from indexing.models import AuditEntry

SEARCHES = "/api/v1/searches/"


def address(search):
    return f"{SEARCHES}{search['id']}/"


def sources(client, search):
    return client.get(f"{address(search)}sources/").json()["results"]


def figures(search):
    """Its coverage, without what is concluded from it."""
    return {k: v for k, v in search["coverage"].items() if k not in ("facts", "caveat", "stale")}


def judge(client, search, hit, /, **fields):
    return client.patch(f"{address(search)}hits/{hit['id']}/", fields, "application/json")


def judged(search):
    return [hit for hit in search["hits"] if hit["judgements"]]


def logged(action):
    return list(AuditEntry.objects.filter(action=action).order_by("pk"))


def picture(client, url):
    response = client.get(url, headers={"Accept": "image/*"})
    assert response.status_code == 200
    assert "private" in response["Cache-Control"]
    return read_picture(io.BytesIO(response.getvalue()))


def share_all(client, search):
    """Gives the token of a link to all of its hits, unredacted, so that no models are needed."""
    asked = {"hits": [hit["id"] for hit in search["hits"]], "redact": False}
    made = client.post(f"{address(search)}shares/", asked, "application/json")
    return made.json()["url"].split("/")[-2]
