"""A search must never claim footage that it did not search."""

import io
import random
from datetime import timedelta

import numpy as np
import pytest

from indexing.engine.segment import FORMAT_VERSION
from indexing.footage import cancellation, library
from indexing.jobs import leases
from indexing.media.survey import Survey
from indexing.models import IndexJob, Segment, Still, Video
from indexing.pipeline import tasks
from search.coverage.plan import plan_search
from search.coverage.source_plan import describe
from search.coverage.totals import summarise
from search.filters.ranges import DateFilter
from search.filters.scope import Scope
from tests import footage

NOON = "2024-03-01T12:00"


@pytest.fixture
def find(command, badge_query):
    return lambda *options: command("find", badge_query, "--box", footage.QUERY_BOX, *options)[0]


def counts(result):
    return tuple(result["coverage"][name] for name in ("searched", "excluded", "unavailable"))


def reason(result):
    return result["coverage"]["sources"][0]["reason"]


@pytest.fixture
def in_three_slices(data_dir, badge_video, monkeypatch):
    """The badge video, surveyed, and its three training jobs of four seconds each."""
    monkeypatch.setattr(Survey, "slices", lambda _: [range(n, n + 40) for n in (0, 40, 80)])
    with badge_video.open("rb") as file:
        library.add_footage("", [(badge_video.name, file)], library.Details())
    tasks.run_job(IndexJob.objects.get().pk)
    slices = list(IndexJob.objects.filter(step="train").order_by("first_frame"))
    assert len(slices) == 3
    return slices


def test_a_whole_video_is_searched_at_a_stated_rate(hall, find):
    result = find()
    assert footage.appearances(result["hits"][:2]) == [2, 8]
    assert counts(result) == (1, 0, 0)
    assert result["coverage"]["seconds_searched"] == footage.SECONDS
    assert result["coverage"]["sources"][0]["samples_per_second"] == 2


def test_exclusion_comes_before_ranking(hall, find):
    best = find("--limit", 1)["hits"][0]
    start, other = (2, 8) if best["time"] < 6 else (8, 2)
    result = find("--limit", 1, "--exclude", f"{NOON}:{start - 1:02}/{NOON}:{start + 3:02}")
    assert footage.appearances(result["hits"]) == [other]
    assert (result["coverage"]["seconds_searched"], result["coverage"]["seconds_excluded"]) == (
        8,
        4,
    )


def test_a_sighting_across_an_edge_is_reported_only_inside(hall, find):
    hits = find("--from", f"{NOON}:03", "--to", f"{NOON}:07")["hits"]
    assert footage.appearances(hits) == [2]
    assert all(3 <= hit["start"] <= hit["time"] <= hit["end"] <= 7 for hit in hits)


def test_a_forest_outside_the_dates_is_never_opened(hall, find):
    (hall.forest.folder / Segment.objects.get().file_name).unlink()
    assert counts(find("--from", "2024-03-02")) == (0, 1, 0)
    assert counts(find("--to", NOON)) == (0, 1, 0)


def test_a_segment_outside_the_dates_is_never_opened(in_three_slices, work, find):
    work()
    Video.objects.update(recorded=f"{NOON}Z")
    first = Segment.objects.first()
    (first.forest.folder / first.file_name).unlink()
    result = find("--from", f"{NOON}:06")
    assert counts(result) == (1, 0, 0)
    assert footage.appearances(result["hits"]) == [8]


@pytest.mark.parametrize("harm", ["missing", "cut"])
def test_an_unreadable_segment_is_reported_and_ingest_mends_it(
    hall, find, command, badge_video, harm
):
    path = hall.forest.folder / Segment.objects.get().file_name
    path.unlink() if harm == "missing" else path.write_bytes(path.read_bytes()[:500])
    result = find()
    assert counts(result) == (0, 0, 1)
    assert result["coverage"]["seconds_unavailable"] == footage.SECONDS
    assert "could not be read" in reason(result)
    assert str(hall.index_folder) not in reason(result)
    command("ingest", badge_video)
    assert counts(find()) == (1, 0, 0)


def test_a_window_between_two_samples_is_not_searched(hall, find):
    result = find("--from", f"{NOON}:02.01", "--to", f"{NOON}:02.09")
    assert counts(result) == (0, 0, 1)
    assert "No sampled frame" in reason(result)
    result = find("--from", f"{NOON}:02.01", "--exclude", f"{NOON}:02.09/{NOON}:06")
    assert result["coverage"]["seconds_searched"] == 6
    assert "No sampled frame" in reason(result)


def test_undated_footage_is_searched_whatever_the_dates(hall, find):
    Video.objects.update(recorded=None)
    result = find("--from", "2030-01-01")
    assert footage.appearances(result["hits"]) == [2, 8]
    assert result["coverage"]["undated"] == 1


def test_footage_taken_out_or_of_another_format_is_not_searched(hall, find):
    hall.forests.update(format_version=FORMAT_VERSION + 1)
    result = find()
    assert (counts(result), result["hits"]) == ((0, 0, 1), [])
    assert "a later version" in reason(result)
    Video.objects.update(searchable=False)
    result = find()
    assert (counts(result), result["hits"]) == ((0, 0, 1), [])
    assert reason(result) == "Taken out of searches."


def test_a_video_is_searched_as_far_as_it_is_indexed(in_three_slices, find):
    assert counts(find()) == (0, 0, 1)
    tasks.run_job(in_three_slices[2].pk)
    result = find()
    assert footage.appearances(result["hits"]) == [8]
    assert (counts(result), result["coverage"]["partial"]) == ((0, 0, 1), 1)
    assert result["coverage"]["seconds_searched"] == 4
    assert reason(result) == "Still being indexed."


def test_a_slice_that_keeps_killing_its_worker_fails_alone(in_three_slices, work, find):
    IndexJob.objects.filter(pk=in_three_slices[0].pk).update(attempts=leases.MAX_ATTEMPTS)
    work()
    result = find()
    assert footage.appearances(result["hits"]) == [8]
    assert counts(result) == (0, 0, 1)
    assert "Indexing failed: The worker crashed" in reason(result)


def test_the_old_forest_serves_until_the_new_one_is_whole(hall, work, find):
    old = hall.forest.folder
    library.start_indexing(hall, samples_per_second=0)
    assert find()["coverage"]["sources"][0]["samples_per_second"] == 2
    work()
    result = find("--from", f"{NOON}:02.05", "--to", f"{NOON}:02.35")
    assert result["coverage"]["sources"][0]["samples_per_second"] == 0
    assert footage.appearances(result["hits"]) == [2]
    assert not old.exists()


def test_each_still_is_filtered_by_its_own_date(command, find, tmp_path):
    command("ingest", footage.write_stills(tmp_path / "photos"))
    assert {hit["frame"] for hit in find()["hits"][:2]} == {1, 2}
    result = find("--exclude", "2024-05-02/2024-05-02")
    assert result["hits"][0]["still"] == "3.jpg"
    assert result["hits"][0]["recorded"] == "2024-05-03T12:00:00+00:00"
    assert 1 not in {hit["frame"] for hit in result["hits"]}
    assert (result["coverage"]["stills_searched"], result["coverage"]["stills_excluded"]) == (2, 1)
    command("ingest", tmp_path / "photos", "--recorded", "2020-01-01T00:00")
    assert counts(find("--from", "2024-01-01")) == (0, 1, 0)


def test_seconds_add_up_and_lost_ones_are_never_counted_as_searched(in_three_slices, work):
    work()
    Video.objects.update(recorded=f"{NOON}Z", missing=[[12, 15]], pauses=[[1, 3], [7, 10]])
    video = Video.objects.get()
    video.forests.update(lost=[[5, 6]])
    chance = random.Random(1)
    for _ in range(100):
        holes = [sorted(chance.sample(range(-2, 18), 2)) for _ in range(chance.randrange(4))]
        times = [[video.recorded + timedelta(seconds=s) for s in hole] for hole in holes]
        sources = plan_search(Scope([video.case]), DateFilter(excluded=times), "default")
        coverage = summarise(describe(sources, {}))
        recorded = set(range(15)) - {1, 2, 7, 8, 9}
        wanted = {s for s in recorded if not any(a <= s < b for a, b in holes)}
        readable = wanted - {5, 12, 13, 14}
        assert coverage["seconds_excluded"] == len(recorded - wanted)
        assert coverage["seconds_searched"] + coverage["seconds_unavailable"] == len(wanted)
        assert coverage["seconds_searched"] == len(readable)
        assert coverage["searched"] + coverage["excluded"] + coverage["unavailable"] == 1


def said(result):
    return [fact["text"] for fact in result["coverage"]["facts"]]


@pytest.mark.parametrize(
    ("rate", "words"),
    [
        (0.5, "1 frame in 2 s"),
        (1, "1 frame a second"),
        (1.5, "1 frame a second, and fine detail between"),
        (2, "1 frame a second, and fine detail between"),
        (5, "5 frames a second"),
        (25, "10 frames a second"),
    ],
)
def test_the_stated_rate_is_that_of_the_frames_stored_whole(hall, work, find, rate, words):
    library.start_indexing(hall, samples_per_second=rate)
    work()
    stored = np.frombuffer(Segment.objects.get().sample_times)
    result = find()
    assert result["coverage"]["whole_samples_per_second"] == [len(stored) / footage.SECONDS]
    assert said(result)[-1] == f"Sampled at {words}"


@pytest.mark.parametrize(
    ("dates", "searched", "unavailable"),
    [((), 2, 1), (("--from", "2024-05-02"), 1, 1), (("--exclude", "2024-05-02/2024-05-02"), 2, 0)],
)
def test_a_still_counts_only_if_the_serving_forest_holds_it(
    data_dir, work, find, tmp_path, dates, searched, unavailable
):
    files = sorted(footage.write_stills(tmp_path / "photos").iterdir())
    opened = [(path.name, io.BytesIO(path.read_bytes())) for path in files]
    library.add_footage("photos", opened, library.Details())
    tasks.run_job(IndexJob.objects.get().pk)
    original = Still.objects.get(frame=1).original
    original.rename(aside := tmp_path / "aside")
    original.write_bytes(b"damaged")
    work()
    aside.replace(original)

    def amounts():
        coverage = find(*dates)["coverage"]
        return coverage["stills_searched"], coverage["stills_unavailable"], coverage["damaged"]

    assert amounts() == (searched, unavailable, unavailable)
    Still.objects.update(error="")  # as a later forest does, though it may never serve
    assert amounts() == (searched, unavailable, unavailable)
    Still.objects.update(error="It has been damaged since.")
    assert amounts() == (searched, unavailable, unavailable)


def test_an_older_index_is_not_searched_and_says_that_it_waits(hall, find, work):
    library.start_indexing(hall)
    # Before the upgrade, so it does not stop the rebuilding.
    cancellation.cancel_indexing(None, hall)
    hall.forests.update(format_version=FORMAT_VERSION - 1)
    assert find()["coverage"]["waiting"] == 1
    library.start_indexing(hall)

    result = find()
    coverage = result["coverage"]
    assert not result["hits"]
    assert (counts(result), coverage["seconds_searched"]) == ((0, 0, 1), 0)
    assert (coverage["waiting"], coverage["seconds_unavailable"]) == (1, footage.SECONDS)
    assert said(result)[0] == "Searched 0 of 1 source"
    assert "Waiting for the index to be rebuilt after an upgrade: 1 source" in said(result)
    assert "waiting to be rebuilt" in reason(result) and "again" not in reason(result)
    assert not coverage["sources"][0]["needs_indexing"]

    cancellation.cancel_indexing(None, hall)
    result = find()
    assert (counts(result), result["coverage"]["waiting"]) == ((0, 0, 1), 0)
    assert "cancelled. Index it again." in reason(result)
    assert result["coverage"]["sources"][0]["needs_indexing"]

    cancellation.retry_indexing(None, hall)
    work()
    result = find()
    assert (counts(result), result["coverage"]["caveat"]) == ((1, 0, 0), "")
