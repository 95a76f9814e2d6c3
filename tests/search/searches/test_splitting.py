"""A search that is split, with this process standing in for the other clusters."""

import shutil
from operator import attrgetter

import pytest

from indexing.footage import library
from indexing.footage.deletion import delete_video
from indexing.jobs import heartbeat
from indexing.jobs.cancellation import cancel_job
from indexing.models import Video
from indexing.pipeline.foreground import index_videos
from search.models import SearchJob, SearchPart, Sighting
from search.searches import splitting, tasks
from tests import footage
from tests.search.calls import SEARCHES

STORED = ("rank", "video_id", "still_id", "frame", "time", "start", "end", "box", "path", "score")


@pytest.fixture
def ask(hall, command, badge_video, badge_query, search, tmp_path):
    """Searches three videos, of which two are alike and so tie, and a folder of stills."""
    twin = shutil.copy(badge_video, tmp_path / "twin.mp4")
    other = footage.write_video(tmp_path / "other.mp4", seed=1)
    command("ingest", twin, other, footage.write_stills(tmp_path / "stills"))

    def run(**fields):
        with badge_query.open("rb") as image:
            result = search(image=image, box=footage.QUERY_BOX, **fields)
        rows = Sighting.objects.filter(search=result["id"])
        stored = [(*attrgetter(*STORED, "strength")(row), bytes(row.support)) for row in rows]
        return stored, result["coverage"]

    return run


@pytest.fixture
def split(data_dir, settings, monkeypatch):
    """From now on searches are split, and `meanwhile` runs once their parts are queued."""

    def begin(meanwhile):
        settings.SPLIT_MEGABYTES = 0
        monkeypatch.setattr(heartbeat, "live_clusters", lambda queue: ["north", "south"])

        def share_out_and_pause(*arguments):
            parts = share_out(*arguments)
            meanwhile(parts)
            outcomes.append(sorted(SearchPart.objects.values_list("status", flat=True)))
            return parts

        monkeypatch.setattr(splitting, "_share_out", share_out_and_pause)
        return outcomes

    share_out, outcomes = splitting._share_out, []
    return begin


def help_with(parts):
    tasks.run_parts(parts[0].pk)


def test_it_stores_what_one_machine_would_whoever_searches_the_parts(ask, split):
    requests = [{}, {"limit": 3}, {"to": "2024-03-01T12:00:06"}]
    expected = [ask(**fields) for fields in requests]
    assert len(expected[0][0]) >= 8 and expected[0] != expected[2]
    for helper, status in [(help_with, "done"), (lambda parts: None, "queued")]:
        outcomes = split(helper)
        assert [ask(**fields) for fields in requests] == expected
        assert outcomes[-3] == [status] * 4
    assert not SearchPart.objects.exists()


def test_one_cluster_or_a_small_index_is_not_split(ask, split, settings, monkeypatch):
    outcomes = split(help_with)
    settings.SPLIT_MEGABYTES = 1000
    ask()
    settings.SPLIT_MEGABYTES = 0
    monkeypatch.setattr(heartbeat, "live_clusters", lambda queue: ["north"])
    ask()
    assert outcomes == []


def test_footage_that_changes_under_it_is_owned_up_to(ask, split, hall):
    whole = ask()

    def index_again(parts):
        if not outcomes:
            library.start_indexing(hall)
            index_videos([hall.pk])
        help_with(parts)

    outcomes = split(index_again)
    assert ask() == whole
    assert outcomes == [["done"] * 3 + ["failed"], ["done"] * 4]

    deleted = Video.objects.get(name="other.mp4")
    kept = [row[1:] for row in whole[0] if row[1] != deleted.pk]
    split(lambda parts: (delete_video(deleted), help_with(parts)))
    rows, coverage = ask()
    assert (coverage["searched"], coverage["unavailable"]) == (3, 0)  # it began again
    assert [row[1:] for row in rows] == kept


def test_cancelling_leaves_no_part_and_vouches_for_nothing(
    hall, command, split, admin_client, admin_user, badge_query, work, tmp_path
):
    command("ingest", footage.write_stills(tmp_path / "stills"))
    outcomes = split(lambda parts: (cancel_job(admin_user, parts[0].search), help_with(parts)))
    with badge_query.open("rb") as image:
        admin_client.post(SEARCHES, {"image": image, "box": footage.QUERY_BOX})
    work()
    assert outcomes == [[]]
    assert list(SearchJob.objects.values_list("status", "coverage")) == [("cancelled", None)]
