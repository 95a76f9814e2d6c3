"""A page may still show a hit that its search has since dropped."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.db.models import F

from indexing.footage.deletion import delete_video
from indexing.jobs.cancellation import cancel_job
from indexing.models import Video
from search.models import DroppedHit, SearchJob
from search.searches import tasks
from tests import footage
from tests.search.calls import SEARCHES, address, judge, picture, share_all

PICTURES = ("crop", "picture", "heat_map")


@pytest.fixture
def outranked(command, search, badge_query, admin_client, tmp_path, monkeypatch):
    """A finished search for one hit, and the worse one that it listed while it ran."""
    command("ingest", footage.write_video(tmp_path / "other.mp4", seed=1))
    with badge_query.open("rb") as image:
        whole = search(image=image, box=footage.QUERY_BOX)
    queued = admin_client.post(SEARCHES, {"repeat": whole["id"], "limit": 1}).json()
    rankings, early = tasks.Inquiry.rankings, []

    def with_the_best_found_last(inquiry, of_forests):
        *_, final = rankings(inquiry, of_forests)
        yield replace(final, answered=1, sightings=final.sightings[1:])
        early.extend(admin_client.get(address(queued)).json()["hits"])
        yield final

    monkeypatch.setattr(tasks.Inquiry, "rankings", with_the_best_found_last)
    SearchJob.objects.get(pk=queued["id"]).run()
    (hit,) = early
    return admin_client.get(address(queued)).json(), hit, whole["hits"][1]


def test_an_outranked_hit_keeps_its_own_pictures(outranked, admin_client):
    done, hit, same = outranked
    (best,) = done["hits"]
    assert best["id"] != hit["id"]
    for name in PICTURES:
        shown = picture(admin_client, hit[name]).tobytes()
        assert shown == picture(admin_client, same[name]).tobytes()
        assert shown != picture(admin_client, best[name]).tobytes()


def test_it_is_not_counted_judged_or_shown_to_others(outranked, found, admin_client, member_of):
    done, hit, _ = outranked
    counts = {
        each["id"]: each["hit_count"] for each in admin_client.get(SEARCHES).json()["results"]
    }
    assert counts[done["id"]] == 1
    assert judge(admin_client, done, hit, verdict="confirmed").status_code == 404
    assert member_of().get(hit["crop"]).status_code == 404
    for other in (f"/api/v1/shared/{share_all(admin_client, done)}/", address(found)):
        assert admin_client.get(f"{other}hits/{hit['id']}/crop/").status_code == 404


def test_it_is_forgotten_in_time(outranked, admin_client):
    _, hit, _ = outranked
    for age, status in ((DroppedHit.KEPT - timedelta(minutes=1), 200), (timedelta(minutes=2), 404)):
        DroppedHit.objects.update(dropped=F("dropped") - age)
        DroppedHit.forget_old()
        assert admin_client.get(hit["crop"]).status_code == status


def test_it_goes_with_its_video(outranked, admin_client):
    _, hit, _ = outranked
    delete_video(Video.objects.get(pk=hit["video"]))
    assert not DroppedHit.objects.exists()
    assert admin_client.get(hit["crop"]).status_code == 404


def test_the_hits_of_a_cancelled_search_keep_their_pictures_after_a_retry(
    found, admin_client, admin_user
):
    SearchJob.objects.update(status=SearchJob.Status.QUEUED)
    assert cancel_job(admin_user, SearchJob.objects.get())

    assert admin_client.post(f"{address(found)}retry/").json()["hits"] == []

    for name in PICTURES:
        assert picture(admin_client, found["hits"][0][name]).size
