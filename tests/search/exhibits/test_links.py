"""Links for people with no account."""

import shutil

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from indexing.models import Video
from search.exhibits.links import tidy_links
from search.models import SearchJob, Share
from tests.indexing.tracking.scenes import box_of
from tests.search.calls import address, judge, logged, picture
from tests.search.redaction import crossing

PICTURES = ("crop", "picture", "heat_map")


@pytest.fixture
def share(found, admin_client):
    asked = {"days": 2, "redact": False, "hits": [hit["id"] for hit in found["hits"]]}
    response = admin_client.post(f"{address(found)}shares/", asked)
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
        assert abs(picture(client, hits[0][name]) - own.astype(int)).mean() < 2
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
    assert (made.username, set(made.details)) == (
        "admin",
        {"link", "expires", "sightings", "redacted"},
    )
    visits = [each.details for each in logged("viewed") if not each.username]
    assert visits == [{"link": share["id"]}]


def test_a_link_needs_a_finished_search_and_a_bounded_life(found, admin_client):
    shares = f"{address(found)}shares/"
    for days in (0, 91, "ever"):
        assert "days" in admin_client.post(shares, {"days": days}).json()
    SearchJob.objects.update(status="running")
    assert admin_client.post(shares).status_code == 409
    assert not Share.objects.exists()


def make_link(member, origin, **asked):
    made = member.post(f"{origin}shares/", {"redact": False, **asked}, "application/json")
    assert made.status_code == 201, made.json()
    return f"/api/v1/shared/{made.json()['url'].split('/')[-2]}/"


def held(client, link):
    return [hit["id"] for hit in client.get(link).json()["hits"]]


def test_a_link_holds_only_what_was_chosen(found, admin_client, client):
    first, second = likely = [hit for hit in found["hits"] if hit["strength"] == "likely"]
    every = [hit["id"] for hit in found["hits"]]
    origin = address(found)
    assert held(client, make_link(admin_client, origin)) == [hit["id"] for hit in likely]
    judge(admin_client, found, first, verdict="rejected")
    assert held(client, make_link(admin_client, origin)) == [second["id"]]
    judge(admin_client, found, first, verdict="confirmed")
    link = make_link(admin_client, origin)
    judge(admin_client, found, second, verdict="confirmed")  # too late for that link
    assert held(client, link) == [first["id"]]
    for other in set(every) - {first["id"]}:
        for name in ("crop", "picture", "heat-map"):
            assert client.get(f"{link}hits/{other}/{name}/").status_code == 404
    assert held(client, make_link(admin_client, origin, hits=every[-1:])) == every[-1:]
    for hits in ([], [max(every) + 1]):
        refused = admin_client.post(f"{origin}shares/", {"hits": hits}, "application/json")
        assert list(refused.json()) == ["hits"]
    unredactable = admin_client.post(f"{origin}shares/")
    assert (unredactable.status_code, Share.objects.count()) == (409, 4)


def test_a_subjects_link_hides_bystanders_and_drops_what_is_rejected(
    models, command, admin_client, client, tmp_path
):
    command("ingest", crossing.film_crossing(tmp_path / "crossing.mp4"), "--no-visits")
    box = ",".join(map(str, box_of(crossing.SUBJECT, crossing.FRAME)))
    asked = {"name": "Red", "video": Video.objects.get().pk, "frame": crossing.FRAME, "box": box}
    subject = f"/api/v1/subjects/{admin_client.post('/api/v1/subjects/', asked).json()['id']}/"
    plain = client.get(make_link(admin_client, subject)).json()["hits"][0]
    assert not crossing.shows_only_the_subject(picture(client, plain["picture"]), crossing.FRAME)

    link = f"/api/v1/shared/{admin_client.post(f'{subject}shares/').json()['url'].split('/')[-2]}/"
    (hit,) = client.get(link).json()["hits"]
    assert "Red" not in client.get(link).text
    assert crossing.shows_only_the_subject(picture(client, hit["picture"]), crossing.FRAME)
    x, y, width, height = map(round, box_of(crossing.STANDER, crossing.FRAME))
    assert picture(client, hit["heat_map"])[y : y + height, x : x + width].std((0, 1)).max() < 2

    admin_client.patch(f"{subject}hits/{hit['id']}/", {"verdict": "rejected"}, "application/json")
    assert (held(client, link), client.get(hit["crop"]).status_code) == ([], 404)


@pytest.mark.parametrize("end", ["removed", "inactive", "deleted"])
def test_a_link_ends_for_good_with_its_makers_access(
    found, hall, member_of, admin_client, client, end
):
    kept = make_link(admin_client, address(found))
    link = make_link(member_of(hall.case), address(found))
    maker, case = User.objects.latest("pk"), f"/api/v1/cases/{hall.case_id}/"
    assert len(admin_client.get(f"{case}shares/").json()) == 2
    if end == "removed":
        admin_client.delete(f"{case}members/{maker.username}/")
        admin_client.post(f"{case}members/", {"username": maker.username})
    elif end == "inactive":
        for maker.is_active in (False, True):
            maker.save()
    else:
        maker.delete()
    assert (client.get(link).status_code, client.get(kept).status_code) == (404, 200)
    (live,) = admin_client.get(f"{case}shares/").json()
    assert live["created_by"] == "admin" and len(logged("revoked")) == 1


def test_a_case_gives_no_link_that_also_shows_another_case(
    yard, search, hall, member_of, admin_client, client
):
    both = search(video=hall.pk, frame=0, box="40,40,80,80")
    link, listing = make_link(admin_client, address(both)), f"/api/v1/cases/{yard.case_id}/shares/"
    member = member_of(yard.case)
    (listed,) = member.get(listing).json()
    assert (listed["url"], listed["page"]) == ("", "")
    readers = "“Harbour” and “Ingested footage” can open this link: admin."
    assert readers in admin_client.get(both["page"]).text
    member.delete(f"{listing}{listed['id']}/")
    assert client.get(link).status_code == 404


def test_restoring_a_backup_revives_no_link(found, share, link, admin_client, client, data_dir):
    backup = shutil.copytree(data_dir / "links", data_dir.parent / "backup")
    admin_client.delete(f"{address(found)}shares/{share['id']}/")
    later = make_link(admin_client, address(found))
    Share.objects.update(revoked=None)  # the database goes back
    assert client.get(link).status_code == 404
    shutil.copytree(backup, data_dir / "links", dirs_exist_ok=True)  # and so do the files
    assert client.get(link).status_code == 404
    tidy_links()
    assert "restored" in logged("revoked")[-1].details["because"]
    assert client.get(later).status_code == 200
