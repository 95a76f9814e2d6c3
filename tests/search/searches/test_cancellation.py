"""Cancelling and retrying, and what is said when work or files are missing."""

import pytest

from indexing.jobs import heartbeat, leases
from indexing.media import survey
from indexing.models import IndexJob, Segment, Video
from indexing.pipeline import tasks
from search.models import SearchJob
from tests import footage
from tests.search.calls import SEARCHES, address, logged, sources


@pytest.fixture
def find(search, badge_query):
    def run():
        with badge_query.open("rb") as image:
            return search(image=image, box=footage.QUERY_BOX)

    return run


def test_cancelled_indexing_is_not_wholly_searched_and_a_retry_keeps_its_slices(
    hall, find, admin_client, tmp_path, monkeypatch, work
):
    monkeypatch.setattr(survey.Survey, "slices", lambda _: [range(60), range(60, 120)])
    with footage.write_video(tmp_path / "yard.mp4", seed=1).open("rb") as file:
        added = admin_client.post("/api/v1/videos/", {"file": file, "case": hall.case_id}).json()
    video = f"/api/v1/videos/{added['id']}/"
    for _ in ("the survey", "the first slice"):
        tasks.run_job(IndexJob.objects.claimable().first().pk)
    lease = leases.claim(IndexJob, IndexJob.objects.claimable().get().pk)
    kept = set(Segment.objects.values_list("pk", flat=True))

    cancelled = admin_client.post(f"{video}cancel/").json()

    assert (cancelled["status"], cancelled["cancelled"]) == ("failed", True)
    assert cancelled["progress"] == 0.5
    assert cancelled["forests"][0]["status"] == "failed"
    with pytest.raises(leases.LeaseLost), lease.finishing():
        pass
    for status in ("failed", "cancelled"):
        assert admin_client.get("/api/v1/videos/", {"status": status}).json()["count"] == 1
    assert admin_client.post(f"{video}cancel/").status_code == 409
    gap = sources(admin_client, find())[0]
    assert (gap["state"], gap["seconds_searched"], gap["seconds_unavailable"]) == ("partial", 6, 6)
    assert "cancelled" in gap["reason"]

    retried = admin_client.post(f"{video}retry/").json()
    assert (retried["status"], retried["cancelled"], retried["error"]) == ("queued", False, "")
    work()

    assert admin_client.get(video).json()["status"] == "ready"
    assert kept < set(Segment.objects.values_list("pk", flat=True))
    hits = [hit for hit in find()["hits"] if hit["video"] == added["id"]]
    assert footage.appearances(hits) == [2, 8]
    assert admin_client.post(f"{video}retry/").status_code == 409
    assert len(logged("cancelled")) == len(logged("retried")) == 1


def test_a_cancelled_search_ends_as_failed_and_can_be_retried(found, admin_client, work):
    queued = admin_client.post(SEARCHES, {"search": found["id"]}).json()

    cancelled = admin_client.post(f"{address(queued)}cancel/").json()
    work()

    assert admin_client.get(address(queued)).json() == cancelled
    assert (cancelled["status"], cancelled["cancelled"]) == ("failed", True)
    assert cancelled["coverage"]["searched"] == 0
    assert admin_client.get(SEARCHES).json()["results"][0]["status"] == "failed"
    assert admin_client.post(f"{address(queued)}retry/").json()["status"] == "queued"
    work()
    done = admin_client.get(address(queued)).json()
    assert (done["status"], done["cancelled"], done["error"]) == ("done", False, "")
    assert footage.appearances(done["hits"]) == [2, 8]
    for action in ("cancel", "retry"):
        assert admin_client.post(f"{address(done)}{action}/").status_code == 409
    assert len(logged("cancelled")) == len(logged("retried")) == 1


def test_the_admin_cancels_and_retries(found, hall, admin_client):
    admin_client.post(f"/api/v1/videos/{hall.pk}/reindex/")
    queued = admin_client.post(SEARCHES, {"search": found["id"]}).json()["id"]

    for action, status in (("cancel", "cancelled"), ("retry", "queued")):
        for page, pk in (("indexing/video", hall.pk), ("search/searchjob", queued)):
            admin_client.post(f"/admin/{page}/", {"action": action, "_selected_action": pk})
        assert Video.objects.get().forest.status == status
        assert SearchJob.objects.get(pk=queued).status == status


def test_a_queue_with_no_worker_is_reported(data_dir, admin_client):
    heartbeat.beat("search")

    workers = admin_client.get("/api/v1/workers/").json()
    assert not workers.pop("starting")
    assert "fetch_models" in workers.pop("models")
    assert workers.pop("search") and not any(workers.values())
    assert "No indexing worker" in admin_client.get("/admin/indexing/video/").text
    assert "No search worker" not in admin_client.get("/admin/search/searchjob/").text


def test_a_damaged_index_is_not_searched_until_it_is_made_again(hall, find, admin_client):
    next(hall.forest.folder.glob("*.segment")).write_bytes(b"junk")

    (source,) = sources(admin_client, find())

    assert (source["state"], source["needs_indexing"]) == ("unavailable", True)
    admin_client.post(f"/api/v1/videos/{hall.pk}/reindex/")
    assert footage.appearances(find()["hits"]) == [2, 8]


def test_adding_the_file_again_restores_a_lost_original(hall, admin_client, badge_video):
    timeline = f"/api/v1/videos/{hall.pk}/timeline/"
    hall.original.unlink()
    assert "Add the same file again" in admin_client.get(timeline).json()["detail"]

    with badge_video.open("rb") as file:
        admin_client.post("/api/v1/videos/", {"file": file, "case": hall.case_id})

    assert admin_client.get(timeline).status_code == 200


@pytest.mark.parametrize("part", ["survey_path", "original"])
def test_a_lost_file_gives_a_reason_and_no_picture(found, hall, admin_client, data_dir, part):
    video, hit, path = f"/api/v1/videos/{hall.pk}/", found["hits"][0], getattr(hall, part)
    pictures = [f"{video}{name}/" for name in ("frames/77", "thumbnail", "pieces/0")]
    pictures += [hit[name] for name in ("crop", "picture", "heat_map")]
    path.unlink()

    for _ in ("missing", "junk"):
        answers = [admin_client.get(url) for url in pictures]
        exhibit = {"hits": [hit["id"]]}
        answers.append(admin_client.post(f"{address(found)}exhibit/", exhibit, "application/json"))
        assert [answer.status_code for answer in answers] == [409] * len(answers)
        assert not any(str(data_dir) in answer.json()["detail"] for answer in answers)
        for page in (found["page"], f"/videos/{hall.pk}/", video, address(found)):
            assert admin_client.get(page).status_code == 200
        path.write_bytes(b"junk" * 100)
