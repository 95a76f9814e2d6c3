"""Leases, on real rows. The tests in tests/houghsite/survival/ kill real workers."""

import io
import os
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection
from django.db.models.functions import Now

from indexing import storage
from indexing.footage import library, uploads
from indexing.footage.deletion import delete_video
from indexing.footage.index_folders import remove_replaced_indexes
from indexing.jobs import heartbeat, leases, recovery
from indexing.models import IndexJob, Segment
from indexing.pipeline import forest, tasks


@pytest.fixture
def job(data_dir, badge_video):
    with badge_video.open("rb") as file:
        library.add_footage("", [(badge_video.name, file)], library.Details())
    return IndexJob.objects.get()


def test_a_doubled_message_does_the_work_once(job):
    for _ in range(2):
        tasks.run_job(job.pk)
    training = IndexJob.objects.get(step="train")
    for _ in range(2):
        tasks.run_job(training.pk)
    assert list(IndexJob.objects.values_list("status", "attempts")) == [("done", 1)] * 2
    assert Segment.objects.count() == 1


def test_only_a_lapsed_lease_is_taken_over_and_its_old_holder_can_record_nothing(job):
    first = leases.claim(IndexJob, job.pk)
    assert leases.claim(IndexJob, job.pk) is None
    IndexJob.objects.update(lease_expires=Now())
    second = leases.claim(IndexJob, job.pk)
    assert second.job.attempts == 2
    with pytest.raises(leases.LeaseLost):
        first.fail("too late")
    with second.finishing():
        pass
    assert IndexJob.objects.values_list("status", "error").get() == ("done", "")


def test_an_unexpected_error_is_tried_a_bounded_number_of_times(job):
    tries = []

    def fail(lease):
        tries.append(lease.job.attempts)
        raise OSError(5, "Input/output error", "/a/private/path")

    while lease := leases.claim(IndexJob, job.pk):
        leases.attempt(lease, fail)
    job.refresh_from_db()
    assert tries == [1, 2, 3]
    assert (job.status, job.error) == ("failed", "Failed 3 times: Input/output error")


def test_a_full_disk_costs_no_attempt_however_long_it_lasts(job):
    def fill_the_disk(lease):
        Path("/dev/full").write_text("a segment")

    for _ in range(leases.MAX_ATTEMPTS + 1):
        leases.attempt(leases.claim(IndexJob, job.pk), fill_the_disk)
        assert leases.claim(IndexJob, job.pk) is None  # it pauses between tries
        IndexJob.objects.update(lease_expires=Now())
    job.refresh_from_db()
    assert (job.status, job.attempts) == ("queued", 0)
    assert "disk is full" in job.error
    tasks.run_job(job.pk)
    job.refresh_from_db()
    assert (job.status, job.error) == ("done", "")


@pytest.mark.parametrize(("kills", "status"), [(9, "done"), (10, "failed")])
def test_a_job_outlasts_many_kills_but_not_endless_ones(job, kills, status):
    for _ in range(kills):
        assert leases.claim(IndexJob, job.pk)
        IndexJob.objects.update(lease_expires=Now())
    tasks.run_job(job.pk)
    job.refresh_from_db()
    assert job.status == status


def test_a_job_whose_worker_lives_is_not_taken_for_abandoned(job):
    def work(lease):
        recovery.free_abandoned()
        with lease.finishing():
            pass

    leases.attempt(leases.claim(IndexJob, job.pk), work)
    assert IndexJob.objects.values_list("status", "attempts").get() == ("done", 1)


def test_only_what_killed_processes_left_is_swept_away(hall, data_dir):
    left = [hall.index_folder / "forest-0" / "0.segment", hall.cache_folder / ".old.partial"]
    wanted = [hall.cache_folder / ".new.partial", *hall.forest.folder.iterdir(), hall.original]
    for path in [*left, wanted[0]]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    os.utime(left[1], (0, 0))
    with storage.receiving() as receive:
        wanted.append(receive("on its way in", io.BytesIO(b"footage")).path)
        storage.remove_abandoned_files()
        remove_replaced_indexes()
        assert [path for path in left + wanted if path.exists()] == wanted


def test_an_upload_that_the_database_cannot_take_need_not_be_sent_again(data_dir, badge_video):
    user, content = User.objects.create_user("sender"), badge_video.read_bytes()
    upload = uploads.begin_upload(user, "hall.mp4", len(content))
    upload.append(0, len(content), [content])

    def refuse(execute, sql, *rest):
        if sql.startswith('INSERT INTO "indexing_forest"'):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    def add():
        with uploads.finished_uploads(user, [upload.id]) as files:
            return library.add_footage("", files, library.Details(user=user))[0]

    with connection.execute_wrapper(refuse), pytest.raises(OperationalError):
        add()
    assert not list((data_dir / "originals").iterdir())
    assert add().original.read_bytes() == content


def test_stopping_on_purpose_costs_no_attempt(job):
    leases.claim(IndexJob, job.pk)
    recovery.release(heartbeat.OWN_NAME)
    assert leases.claim(IndexJob, job.pk).job.attempts == 1


def test_a_video_deleted_while_it_is_indexed_leaves_no_file(job, data_dir, monkeypatch):
    tasks.run_job(job.pk)
    write_segments = forest._write_segments

    def delete_first(forest, samples):
        samples = list(samples)
        delete_video(job.forest.video)
        forest.folder.mkdir(parents=True)
        return write_segments(forest, iter(samples))

    monkeypatch.setattr(forest, "_write_segments", delete_first)
    tasks.run_job(IndexJob.objects.get(step="train").pk)
    assert not list((data_dir / "index").iterdir())
    assert not Segment.objects.exists()
