"""Links for people with no account."""

import pytest
from django.utils import timezone

from search.models import SearchJob, Share
from tests.search.calls import address, judge, logged, picture

PICTURES = ("crop", "picture", "heat_map")


@pytest.fixture
def share(found, admin_client):
    response = admin_client.post(f"{address(found)}shares/", {"days": 2})
    assert response.status_code == 201
    return response.json()


@pytest.fixture
def link(share):
    return f"/api/v1/shared/{share['url'].split('/')[-2]}/"


def test_a_link_shows_the_sightings_and_nothing_else(found, link, client, admin_client, hall):
    judge(admin_client, found, found["hits"][0], verdict="confirmed", note="ask the caretaker")
    response = client.get(link)
    hits = response.json()["hits"]
    assert [hit["box"] for hit in hits] == [hit["box"] for hit in found["hits"]]
    assert (hits[0]["verdict"], response.json()["coverage"]) == ("confirmed", found["coverage"])
    for secret in (found["id"], hall.name, hall.sha256, hall.case.name, "admin", "caretaker"):
        assert secret not in response.text
    assert not {"video", "path", "judged_by"} & set(hits[0])
    for name in PICTURES:
        assert link in hits[0][name]
        own = picture(admin_client, found["hits"][0][name])
        assert (picture(client, hits[0][name]) == own).all()
    for part in ("image/", "crop/", "sources/", "timeline/", "shares/"):
        assert client.get(link + part).status_code == 404


def test_a_link_shows_no_hit_of_another_search(found, link, search, client):
    other = search(search=found["id"])["hits"][0]
    assert client.get(f"{link}hits/{other['id']}/picture/").status_code == 404


@pytest.mark.parametrize("end", ["revoked", "expired"])
def test_pictures_stop_with_the_link_and_are_never_cached(
    found, share, link, client, admin_client, end
):
    hit = client.get(link).json()["hits"][0]
    urls = [link, *(hit[name] for name in PICTURES)]
    answers = [client.get(url) for url in urls]
    assert all("no-store" in answer["Cache-Control"] for answer in answers)
    if end == "revoked":
        for _ in range(2):
            assert admin_client.delete(f"{address(found)}shares/{share['id']}/").status_code == 204
        assert admin_client.get(f"{address(found)}shares/").json()[0]["revoked"]
        assert len(logged("revoked")) == 1
    else:
        Share.objects.update(expires=timezone.now())
    for url, before in zip(urls, answers, strict=True):
        again = client.get(url, headers={"If-None-Match": before.get("ETag", "")})
        assert again.status_code == 404


def test_deleting_a_video_takes_it_out_of_shared_views(found, link, client, admin_client, hall):
    crop = client.get(link).json()["hits"][0]["crop"]
    picture(client, crop)
    admin_client.delete(f"/api/v1/videos/{hall.pk}/")
    after = client.get(link).json()
    assert (after["hits"], after["removed_hits"]) == ([], len(found["hits"]))
    assert client.get(crop).status_code == 404


def test_sharing_and_one_visit_are_logged_without_the_token(share, link, client):
    for _ in range(2):
        picture(client, client.get(link).json()["hits"][0]["crop"])
    (made,) = logged("shared")
    assert (made.username, set(made.details)) == ("admin", {"link", "expires"})
    visits = [each.details for each in logged("viewed") if not each.username]
    assert visits == [{"link": share["id"]}]


def test_a_link_needs_a_finished_search_and_a_bounded_life(found, admin_client):
    shares = f"{address(found)}shares/"
    for days in (0, 91, "ever"):
        assert "days" in admin_client.post(shares, {"days": days}).json()
    SearchJob.objects.update(status="running")
    assert admin_client.post(shares).status_code == 409
    assert not Share.objects.exists()
