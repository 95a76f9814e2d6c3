"""Leases, on real rows. tests/houghsite/test_serve.py kills real workers."""

import pytest
from django.utils import timezone

from indexing import building, jobs, library
from indexing.models import IndexJob, Segment


@pytest.fixture
def job(data_dir, badge_video):
    with badge_video.open("rb") as file:
        library.add_footage("", [(badge_video.name, file)], library.Details())
    return IndexJob.objects.get()


def test_a_doubled_message_does_the_work_once(job):
    for _ in range(2):
        building.run_job(job.pk)
    training = IndexJob.objects.get(step="train")
    for _ in range(2):
        building.run_job(training.pk)
    assert list(IndexJob.objects.values_list("status", "attempts")) == [("done", 1)] * 2
    assert Segment.objects.count() == 1


def test_only_a_lapsed_lease_is_taken_over_and_its_old_holder_can_record_nothing(job):
    first = jobs.claim(IndexJob, job.pk)
    assert jobs.claim(IndexJob, job.pk) is None
    IndexJob.objects.update(lease_expires=timezone.now())
    second = jobs.claim(IndexJob, job.pk)
    assert second.job.attempts == 2
    with pytest.raises(jobs.LeaseLost):
        first.fail("too late")
    with second.finishing():
        pass
    assert IndexJob.objects.values_list("status", "error").get() == ("done", "")


def test_an_unexpected_error_is_tried_a_bounded_number_of_times(job):
    tries = []

    def fill_the_disk(lease):
        tries.append(lease.job.attempts)
        raise OSError(28, "No space left on device", "/a/private/path")

    while lease := jobs.claim(IndexJob, job.pk):
        jobs.attempt(lease, fill_the_disk)
    job.refresh_from_db()
    assert tries == [1, 2, 3]
    assert (job.status, job.error) == ("failed", "Failed 3 times: No space left on device")


def test_stopping_on_purpose_costs_no_attempt(job):
    jobs.claim(IndexJob, job.pk)
    IndexJob.objects.held_by(jobs.HOLDER).hand_back()
    assert jobs.claim(IndexJob, job.pk).job.attempts == 1


def test_a_video_deleted_while_it_is_indexed_leaves_no_file(job, data_dir, monkeypatch):
    building.run_job(job.pk)
    write_segments = building._write_segments

    def delete_first(forest, samples):
        samples = list(samples)
        library.delete_video(job.forest.video)
        forest.folder.mkdir(parents=True)
        return write_segments(forest, iter(samples))

    monkeypatch.setattr(building, "_write_segments", delete_first)
    building.run_job(IndexJob.objects.get(step="train").pk)
    assert not list((data_dir / "index").iterdir())
    assert not Segment.objects.exists()
