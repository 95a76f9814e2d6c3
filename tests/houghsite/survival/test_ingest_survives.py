"""A real `ingest`, killed or let down by its decoder."""

import json
import os
import random
import signal
import subprocess
import time

from tests import footage
from tests.houghsite.survival.outcomes import ANY_DECODING, PICTURES, SAMPLING, index_of, jobs_of
from tests.processes import Site, processes, sql, wait_until


def test_killed_at_random_moments_it_ends_with_the_same_index(tmp_path, unbroken, faults):
    # No lease lapses in this test: each run must see for itself that the last one is dead.
    site = Site(tmp_path / "data", HOUGHSITE_LEASE_SECONDS="3600", **faults.environment)
    last, chance = unbroken.videos[-1], random.Random(1)
    faults.inject(last, "hang", SAMPLING)  # so that no run can finish before it is killed
    for _ in range(4):
        with site.start("ingest", *unbroken.videos, stdout=subprocess.DEVNULL) as ingest:
            time.sleep(chance.uniform(0.2, 1.5))
            ingest.kill()
    for _ in range(3):
        with site.start("ingest", *unbroken.videos) as ingest:
            worker = faults.wait_for(last, times=len(faults.struck(last)) + 1)
            ingest.kill()
        wait_until(lambda: worker not in processes(), "the orphan to end")  # noqa: B023
    faults.lift(last)
    # What kills at the two worst moments leave, which chance seldom hits.
    (next(site.data_dir.glob("index/*/forest-4")) / ".0.partial").write_text("half a segment")
    (site.data_dir / "tmp" / "receiving-0").mkdir()
    (site.data_dir / "tmp" / "receiving-0" / "copy").write_text("half a video")

    site.manage("ingest", *unbroken.videos)
    assert index_of(site.data_dir) == unbroken.index
    assert sql(site, "SELECT DISTINCT status FROM indexing_indexjob") == [("done",)]
    assert not list(site.data_dir.glob("tmp/receiving-*"))
    site.manage("verify")


def test_files_that_crash_the_decoder_fail_alone(tmp_path, unbroken, faults):
    site = Site(tmp_path / "data", **faults.environment)
    good, late, early = unbroken.videos[:3]
    misnamed = tmp_path / "misnamed" / "video.jpg"
    misnamed.parent.mkdir()
    misnamed.write_bytes(early.read_bytes())
    photos = footage.write_stills(tmp_path / "photos")
    faults.inject(late, "crash", SAMPLING)
    faults.inject(misnamed, "crash", ANY_DECODING)
    faults.inject(photos / "2.jpg", "crash", PICTURES)

    result = site.manage("ingest", late, good, misnamed.parent, photos, "--json", status=1)
    report = json.loads(result.stdout)
    errors = {each["path"]: each["error"] for each in report["errors"]}
    assert set(errors) == {str(late), str(misnamed), str(photos / "2.jpg")}
    assert all("crash" in error for error in errors.values())
    assert [each["status"] for each in report["sources"]] == ["failed", "ready", "failed", "ready"]
    assert len(faults.struck(late)) == len(faults.struck(misnamed)) == 3
    assert jobs_of(site, good.name) == [("done", 1)] * 2
    assert sql(site, "SELECT name FROM indexing_still WHERE width") == [("1.jpg",), ("3.jpg",)]


def test_a_decoder_that_hangs_is_stopped(tmp_path, unbroken, faults):
    site = Site(tmp_path / "data", HOUGHSITE_STALL_SECONDS="1.5", **faults.environment)
    video = unbroken.videos[0]
    faults.inject(video, "hang", ANY_DECODING)
    assert "Failed 3 times: The worker hung" in site.manage("ingest", video, status=1).stderr
    assert [status for status, _ in jobs_of(site, video.name)] == ["failed"]


def test_a_killed_worker_costs_its_job_an_attempt_and_ctrl_c_does_not(tmp_path, unbroken, faults):
    site = Site(tmp_path / "data", HOUGHSITE_INDEXING_WORKERS="1", **faults.environment)
    video = unbroken.videos[0]
    faults.inject(video, "hang", SAMPLING)
    with site.start("ingest", video) as ingest:
        os.kill(faults.wait_for(video), signal.SIGKILL)
        worker = faults.wait_for(video, times=2)
        ingest.send_signal(signal.SIGINT)
    assert ingest.returncode == 130 and worker not in processes()
    assert sorted(jobs_of(site, video.name)) == [("done", 1), ("queued", 1)]
