"""Footage is indexed into visits after its forest, whatever happens on the way."""

import pytest
from django.core.management import CommandError, call_command

from indexing.boxes import iou
from indexing.footage import library
from indexing.footage.folders import Source
from indexing.jobs.models import deliver
from indexing.models import IndexJob, Video, Visit, VisitIndex, VisitJob
from indexing.networks import store
from indexing.pipeline import visits as pipeline
from indexing.pipeline.foreground import index_videos
from indexing.pipeline.rebuild import rebuild_next
from indexing.tracking import visits as tracker
from tests import footage
from tests.visits import film_walker, walker_box


@pytest.fixture(scope="module")
def walk_file(tmp_path_factory):
    return film_walker(tmp_path_factory.mktemp("footage") / "walk.mp4")


@pytest.fixture
def shown(admin_client):
    def show(video, action=None):
        address = f"/api/v1/videos/{video.pk}/"
        answer = admin_client.post(f"{address}{action}/") if action else admin_client.get(address)
        return answer.json()

    return show


@pytest.fixture
def halves(monkeypatch):
    def slices(survey):
        return [range(survey.frame_count // 2), range(survey.frame_count // 2, survey.frame_count)]

    monkeypatch.setattr(tracker, "slices", slices)


@pytest.fixture
def add(data_dir, tmp_path):
    """Queues a second of footage with nobody in it."""

    def run(seed):
        path = footage.write_video(tmp_path / f"{seed}.mp4", seed, seconds=1)
        return Source(path).add(library.Details())[0]

    return run


def run_due():
    """Does the next job that a cluster would take."""
    job = VisitJob.due().first()
    deliver(job._meta.label, job.pk)
    return job


def test_a_walk_across_two_slices_is_one_visit(models, halves, command, walk_file, shown):
    (source,) = command("ingest", walk_file, "--no-visits")["sources"]
    video = Video.objects.get()
    assert (source["status"], source["visits_status"]) == ("ready", "queued")
    run_due(), run_due()
    assert (shown(video)["visits_status"], shown(video)["visits_progress"]) == ("indexing", 0.5)

    # A slice's file is lost, as in a restore, and that slice alone is watched again.
    VisitJob.objects.get(step="watch", status="done").result_path.unlink()
    (source,) = command("ingest", walk_file)["sources"]

    assert (source["visits_status"], source["visit_count"]) == ("ready", Visit.objects.count())
    (visit,) = Visit.objects.filter(kind="person")
    assert visit.start < 1 and visit.end > 3
    assert iou(visit.box, walker_box(visit.frame)) > 0.5
    vectors, owner, table = visit.index.vectors()
    assert (owner == visit.number).sum() == len(visit.views) and len(vectors) == len(owner)
    assert table[visit.number].tolist()[1:3] == (visit.first_frame, visit.last_frame)
    assert list(visit.index.folder.iterdir()) == [visit.index.vectors_path]


def test_without_the_models_footage_waits_for_them(add, shown, work, capsys, tmp_path, request):
    videos = [add(seed) for seed in range(2)]
    call_command("ingest", *tmp_path.glob("*.mp4"))
    assert capsys.readouterr().err.count(store.missing()) == 1
    rebuild_next()
    before = shown(videos[0])
    assert (before["status"], before["visits_status"]) == ("ready", "failed")
    assert (before["visits_error"], before["visit_count"]) == (store.missing(), None)

    request.getfixturevalue("models")
    assert shown(videos[0])["visits_status"] == "queued"
    for _ in range(3):
        rebuild_next()
    assert run_due().index.video == videos[1] and VisitIndex.objects.count() == 1

    # New footage's forest comes first, then its visits, and then the backlog's.
    new = add(2)
    assert not VisitJob.due()
    index_videos([new.pk])
    order = []
    while VisitJob.due():
        order.append(run_due().index.video)
        rebuild_next()
    assert list(dict.fromkeys(order)) == [new, videos[1], videos[0]] and order[2] == new
    assert {shown(video)["visits_status"] for video in order} == {"ready"}


def test_every_forest_comes_before_any_visit(models, add):
    first, second = add(0), add(1)
    index_videos([first.pk])
    job = VisitJob.objects.get()
    deliver(job._meta.label, job.pk)
    assert VisitJob.objects.get().status == "queued"
    index_videos([second.pk])
    assert run_due() == job


def test_an_older_index_serves_until_it_is_replaced(models, add, work, shown):
    video = add(0)
    work()
    VisitIndex.objects.update(tracker_version=0)
    old = VisitIndex.objects.get()
    rebuild_next()
    run_due()
    assert Video.objects.get().ready_visits == old and old.vectors_path.exists()
    # It is upgraded again meanwhile.
    VisitIndex.objects.update(tracker_version=0)
    work()
    assert VisitIndex.objects.get().is_current and not old.folder.exists()
    assert shown(video)["visits_status"] == "ready"


def test_cancelled_visits_wait_for_retry_and_keep_their_slices(models, halves, add, shown, work):
    video = add(0)
    index_videos([video.pk])
    run_due()
    done = run_due()
    cancelled = shown(video, "visits/cancel")
    assert (cancelled["status"], cancelled["visits_status"]) == ("ready", "failed")
    assert (
        cancelled["visits_cancelled"] and "already ended" in shown(video, "visits/cancel")["detail"]
    )
    rebuild_next()
    assert not VisitJob.due()

    assert shown(video, "visits/retry")["visits_progress"] == 0.5
    assert done not in VisitJob.due()
    work()
    assert shown(video)["visits_status"] == "ready"
    assert "can be retried" in shown(video, "visits/retry")["detail"]


def test_a_slice_that_fails_takes_nothing_with_it(
    models, halves, walk_file, command, monkeypatch, shown, work
):
    watch = tracker.watch_slice

    def watch_badly(path, survey, frames, on_progress):
        return watch(path, survey, frames, on_progress) if frames.start else 1 / 0

    with monkeypatch.context() as patch:
        patch.setattr(tracker, "watch_slice", watch_badly)
        (source,) = command("ingest", walk_file)["sources"]
    index = VisitIndex.objects.get()
    assert (source["visits_status"], index.lost, index.unread_frames) == (
        "ready",
        [[0, 2]],
        [[0, 20]],
    )
    assert "not looked for in 2.0 s" in source["warnings"][0]
    assert Visit.objects.filter(kind="person", start__gte=2).exists()
    assert shown(index.video)["visits_incomplete"]
    retried = shown(index.video, "visits/retry")
    assert (retried["visits_status"], retried["visits_incomplete"]) == ("queued", False)


def test_an_unreadable_still_takes_nothing_with_it(models, data_dir, tmp_path, work, monkeypatch):
    from skimage.data import astronaut

    monkeypatch.setattr(pipeline, "STILLS_PER_SLICE", 2)
    folder = tmp_path / "stills"
    for name, pixels in [("1.jpg", footage.scene()), ("3.jpg", astronaut()[::2, ::2])]:
        footage.write_picture(folder / name, pixels)
    (folder / "2.jpg").write_bytes((folder / "1.jpg").read_bytes()[:40])
    with pytest.raises(CommandError, match="1 file"):
        call_command("ingest", folder)
    visit = Visit.objects.get(kind="person")
    assert (visit.still.name, visit.frame, visit.index.unread_frames) == ("3.jpg", 2, [[1, 2]])


def test_only_a_damaged_index_is_made_again(models, add, work, shown, capsys):
    video = add(0)
    work()
    index = VisitIndex.objects.get()
    shown(video, "reindex")
    work()
    assert VisitIndex.objects.get() == index

    index.vectors_path.write_bytes(b"damaged")
    with pytest.raises(CommandError):
        call_command("verify")
    assert "the index of visits is damaged" in capsys.readouterr().out
    jobs = list(IndexJob.objects.all())
    call_command("verify", "--rebuild")
    assert list(IndexJob.objects.all()) == jobs

    VisitIndex.objects.get().vectors_path.unlink()
    assert shown(video, "reindex")["visits_status"] == "queued"
    work()
    call_command("verify")


def test_a_correction_or_deletion_takes_the_visits_with_it(
    models, add, work, admin_client, data_dir
):
    video = add(0)
    work()
    old = VisitIndex.objects.get()
    corrected = admin_client.post(f"/api/v1/videos/{video.pk}/format/", {"frame_rate": 5}).json()
    assert (corrected["visits_status"], corrected["visit_count"]) == ("queued", None)
    work()
    assert VisitIndex.objects.get(status="ready") != old
    admin_client.delete(f"/api/v1/videos/{video.pk}/")
    assert not VisitJob.objects.exists() and not any((data_dir / "index").iterdir())
