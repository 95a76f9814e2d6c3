"""Forests of an older format are replaced by themselves, once, and serve until then."""

from dataclasses import replace

import pytest

from indexing.engine.segment import FORMAT_VERSION
from indexing.footage import cancellation, library
from indexing.footage.folders import Source
from indexing.footage.frames import load_survey
from indexing.models import Forest, IndexJob, Segment, Video
from indexing.pipeline.rebuild import DAMAGED_ORIGINAL, backlog, rebuild_next
from indexing.pipeline.tasks import run_job
from tests import footage

OLD = FORMAT_VERSION - 1


def upgrade():
    Forest.objects.update(format_version=OLD)


def forests(video):
    return list(video.forests.order_by("pk").values_list("status", "format_version"))


def add(folder, name, seed):
    return Source(footage.write_video(folder / name, seed, seconds=1)).add(library.Details())[0]


@pytest.fixture
def rebuild_all(work):
    def run():
        for _ in range(4):
            rebuild_next()
            work()
        assert not backlog()

    return run


def test_the_old_forest_serves_until_its_one_replacement_is_whole(hall, work, admin_client):
    def shown():
        video = admin_client.get(f"/api/v1/videos/{hall.pk}/").json()
        return video["status"], video["indexed"], video["outdated"]

    upgrade()
    old = hall.forest
    assert shown() == ("ready", True, True)
    for _ in range(3):
        rebuild_next()
    assert forests(hall) == [("ready", OLD), ("queued", FORMAT_VERSION)]
    assert shown() == ("queued", True, True) and any(old.folder.iterdir())
    new = hall.forest
    work()
    rebuild_next()
    assert list(hall.forests.all()) == [new] and not old.folder.exists()
    assert shown() == ("ready", True, False)


def test_profiles_rates_and_settings_are_those_that_served(command, tmp_path, rebuild_all):
    def described():
        kept = ("video", "profile", "samples_per_second", "settings", "patch_count")
        return list(Forest.objects.filter(status="ready").order_by("video", "pk").values(*kept))

    path = footage.write_video(tmp_path / "yard.mp4", seconds=1)
    command("ingest", path, "--per-second", 5, "--seed", 7)
    command("ingest", path, "--profile", "paper", "--trees", 2)
    video = Video.objects.get()
    library.start_indexing(video, "paper", 1, {"depth": 3})
    cancellation.cancel_indexing(None, video)
    footage.write_stills(tmp_path / "stills")
    command("ingest", tmp_path / "stills")
    before = described()
    upgrade()
    rebuild_all()
    assert described() == before
    assert list(Forest.objects.values_list("format_version", flat=True)) == [FORMAT_VERSION] * 3


def test_new_footage_is_not_behind_the_backlog(data_dir, tmp_path, work):
    *_, newest = (add(tmp_path, f"{seed}.mp4", seed) for seed in range(3))
    work()
    upgrade()
    rebuild_next()
    added = add(tmp_path, "added.mp4", 3)
    order = []
    while job := IndexJob.objects.claimable().first():
        order.append(job.forest.video)
        run_job(job.pk)
        rebuild_next()
    assert order[:3] == [newest, added, added]
    assert {(each.status, each.format_version) for each in Forest.objects.all()} == {
        ("ready", FORMAT_VERSION)
    }


def test_a_cancelled_rebuild_waits_for_retry(hall, rebuild_all):
    upgrade()
    rebuild_next()
    cancellation.cancel_indexing(None, hall)
    rebuild_all()
    assert forests(hall) == [("ready", OLD), ("cancelled", FORMAT_VERSION)]
    cancellation.retry_indexing(None, hall)
    rebuild_all()
    assert forests(hall) == [("ready", FORMAT_VERSION)]


def test_a_failed_rebuild_is_not_repeated(hall, rebuild_all):
    upgrade()
    hall.survey_path.unlink()
    rebuild_next()
    new = hall.forest
    rebuild_all()
    assert forests(hall) == [("ready", OLD), ("failed", FORMAT_VERSION)] and hall.forest == new


def test_what_is_left_of_the_originals_does_not_replace_an_index(command, tmp_path, rebuild_all):
    footage.write_stills(tmp_path / "stills")
    command("ingest", tmp_path / "stills")
    video = Video.objects.get()
    upgrade()
    video.stills.last().original.unlink()
    rebuild_all()
    assert forests(video) == [("ready", OLD), ("failed", FORMAT_VERSION)]
    assert video.forest.error == DAMAGED_ORIGINAL
    command("ingest", tmp_path / "stills")
    assert forests(video) == [("ready", FORMAT_VERSION)]


def test_times_that_an_older_version_read_are_kept(hall, rebuild_all):
    survey = load_survey(hall)
    replace(survey, times=survey.times * 0.99).save(hall.survey_path)
    before = Video.objects.values().get(), hall.survey_path.read_bytes()
    upgrade()
    rebuild_all()
    assert forests(hall) == [("ready", FORMAT_VERSION)]
    assert (Video.objects.values().get(), hall.survey_path.read_bytes()) == before


def test_a_forest_that_was_only_queued_is_built_once(data_dir, tmp_path, rebuild_all):
    video = add(tmp_path, "yard.mp4", 0)
    queued = video.forest
    upgrade()
    rebuild_all()
    assert forests(video) == [("ready", FORMAT_VERSION)] and video.forest == queued


@pytest.mark.parametrize("status", ["indexing", "failed", "cancelled"])
def test_a_half_built_forest_is_rebuilt_unless_it_was_cancelled(
    data_dir, tmp_path, monkeypatch, rebuild_all, status
):
    monkeypatch.setattr("indexing.pipeline.survey.STILLS_PER_SLICE", 2)
    footage.write_stills(tmp_path / "stills")
    video, _ = Source(tmp_path / "stills", ["1.jpg", "2.jpg", "3.jpg"]).add(library.Details())
    while not Segment.objects.exists():
        run_job(IndexJob.objects.claimable().first().pk)
    if status != "indexing":
        cancellation.cancel_indexing(None, video)
        video.forests.update(status=status)
    upgrade()
    rebuild_all()
    assert forests(video) == [(status, OLD) if status == "cancelled" else ("ready", FORMAT_VERSION)]
    assert Segment.objects.count() == (1 if status == "cancelled" else 2)
