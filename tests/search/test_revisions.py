"""Correcting a frame rate or a shape leaves no old time or box anywhere."""

import csv
import io
import zipfile
from dataclasses import replace

import av
import pytest

from indexing.boxes import iou
from indexing.jobs import leases
from indexing.models import Video
from indexing.pipeline import survey as survey_step
from search.models import SearchJob, Sighting
from tests import footage
from tests.search.calls import (
    SEARCHES,
    address,
    figures,
    judge,
    judged,
    logged,
    picture,
    share_all,
    sources,
)

TWICE_AS_WIDE = "8:3"


def correct(client, video, **fields):
    return client.post(f"/api/v1/videos/{video.pk}/format/", fields, "application/json")


def widened(box):
    x, y, width, height = box
    return pytest.approx([2 * x, y, 2 * width, height], abs=0.02)


def test_what_was_assumed_is_told_until_it_is_corrected(hall, command, admin_client, tmp_path):
    with av.open(str(tmp_path / "gate.mjpeg"), "w") as container:
        stream = container.add_stream("mjpeg", 10)
        stream.width, stream.height, stream.pix_fmt = 704, 288, "yuvj420p"
        for _ in range(10):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(footage.scene(), "rgb24")))
    command("ingest", tmp_path / "gate.mjpeg")
    gate = Video.objects.get(name="gate.mjpeg")
    shown = ("assumed_frame_rate", "doubtful_shape", "duration", "width", "height")

    def facts(answer):
        return [answer.json()[name] for name in shown]

    assert facts(admin_client.get(f"/api/v1/videos/{hall.pk}/")) == [None, False, 12, 256, 192]
    assert facts(admin_client.get(f"/api/v1/videos/{gate.pk}/")) == [25, True, 0.4, 704, 288]
    corrected = correct(admin_client, gate, frame_rate=5, aspect="4:3")
    assert facts(corrected) == [None, False, 2, 704, 528]
    assert corrected.json()["warnings"] == []
    assert facts(correct(admin_client, gate, frame_rate=None)) == [25, False, 0.4, 704, 528]


def test_earlier_searches_follow_a_correction(hall, search, admin_client, work):
    box = footage.badge_box(25)
    before = search(video=hall.pk, frame=25, box=",".join(map(str, box)))
    old = before["hits"][0]
    judge(admin_client, before, old, verdict="confirmed")
    refined = search(refine=before["id"])
    share = share_all(admin_client, before)
    frame = f"/api/v1/videos/{hall.pk}/frames/25/"
    etag = admin_client.get(frame)["ETag"]
    for url in (old["picture"], old["heat_map"], before["query"]["image"]):
        assert picture(admin_client, url).shape == (192, 256, 3)

    assert correct(admin_client, hall, frame_rate=5, aspect=TWICE_AS_WIDE).status_code == 200

    after = admin_client.get(address(before)).json()
    new = after["hits"][0]
    assert (new["frame"], new["verdict"]) == (old["frame"], "confirmed")
    assert new["time"] == pytest.approx(new["frame"] / 5)
    assert (new["start"], new["end"]) == pytest.approx((2 * old["start"], 2 * old["end"]))
    assert new["box"] == widened(old["box"])
    assert new["path"][-1][0] == pytest.approx(2 * old["path"][-1][0])
    assert new["path"][-1][1:] == widened(old["path"][-1][1:])
    assert after["query"]["box"] == widened(box)
    (example,) = SearchJob.objects.get(pk=refined["id"]).examples
    assert example["box"] == new["box"]
    assert all(new[name] != old[name] for name in ("crop", "picture", "heat_map"))
    for url in (new["picture"], new["heat_map"], after["query"]["image"]):
        assert picture(admin_client, url).shape == (192, 512, 3)
    x, _, width, _ = new["box"]
    assert x < Sighting.objects.get(pk=new["id"]).voting_patches[:, 0].mean() < x + width
    assert admin_client.get(frame, headers={"If-None-Match": etag}).status_code == 200
    changed = {"seconds_searched": 24, "samples_per_second": [1], "retimed": 1, "reshaped": 1}
    assert figures(after) == figures(before) | changed | {"whole_samples_per_second": [0.5]}
    assert "timing and shape" in sources(admin_client, after)[0]["reason"]
    shared = admin_client.get(f"/api/v1/shared/{share}/").json()["hits"][0]
    assert (shared["box"], shared["time"]) == (new["box"], new["time"])
    chosen = {"hits": [new["id"]]}
    exhibit = admin_client.post(f"{address(after)}exhibit/", chosen, "application/json")
    table = zipfile.ZipFile(io.BytesIO(exhibit.getvalue())).read("sightings.csv")
    (row,) = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert (float(row["seconds"]), float(row["stated_frame_rate"])) == (new["time"], 5)
    assert logged("corrected")[-1].details["stated_frame_rate"] == [None, 5]
    assert not hall.index_folder.exists() and not hall.cache_folder.exists()

    best = search(search=before["id"])["hits"][0]
    x, y, width, height = footage.badge_box(best["frame"])
    assert iou(best["box"], [2 * x, y, 2 * width, height]) > 0.7
    assert best["time"] == pytest.approx(best["frame"] / 5)
    assert Video.objects.get().duration == 24


@pytest.mark.parametrize("table_is_lost", [False, True])
def test_indexing_again_brings_everything_to_the_times_that_are_read_now(
    table_is_lost, hall, found, search, admin_client, work, monkeypatch
):
    judge(admin_client, found, found["hits"][0], verdict="confirmed")
    reindex = f"/api/v1/videos/{hall.pk}/reindex/"
    admin_client.post(reindex, {"profile": "paper"})
    work()
    assert Video.objects.get().revision == 0
    read = survey_step.survey_as_stated

    def read_with_a_hole(video):  # as a later version might: a minute is gone from 6 s on
        survey = read(video)
        times = survey.times + 60 * (survey.times >= 6)
        return replace(survey, times=times, duration=72.0, missing=((6.0, 66.0),))

    monkeypatch.setattr(survey_step, "survey_as_stated", read_with_a_hole)
    if table_is_lost:
        hall.survey_path.unlink()

    admin_client.post(reindex)
    work()

    after = admin_client.get(address(found)).json()
    assert after["hits"][0]["verdict"] == "confirmed"
    assert footage.appearances(found["hits"]) == [2, 8]
    for old, new in zip(found["hits"], after["hits"], strict=True):
        shift = 60 * (old["time"] >= 6)
        assert new["time"] == pytest.approx(old["time"] + shift)
        if not table_is_lost:
            assert [new["start"], new["path"][-1][0]] == pytest.approx(
                [time + 60 * (time >= 6) for time in (old["start"], old["path"][-1][0])]
            )
        assert new["start"] <= new["time"] <= new["end"]
    assert figures(after) == figures(found) | {"retimed": 1}
    for profile in ("default", "paper"):
        late = search(search=found["id"], profile=profile, **{"from": "2024-03-01T12:01:00"})
        assert late["coverage"]["seconds_searched"] == 6
        assert late["hits"] and all(hit["time"] >= 66 for hit in late["hits"])
    assert Video.objects.get().revision == 1


def test_indexing_a_damaged_original_again_moves_nothing(
    command, admin_client, work, badge_query, tmp_path
):
    command("ingest", footage.write_video(tmp_path / "hall.ts"))
    video = Video.objects.get()
    content = video.original.read_bytes()
    video.original.chmod(0o600)
    video.original.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))

    admin_client.post(f"/api/v1/videos/{video.pk}/reindex/")
    work()

    after = admin_client.get(f"/api/v1/videos/{video.pk}/").json()
    assert (after["status"], after["indexed"], after["duration"]) == ("failed", True, 12)
    assert "Add the same file again" in after["error"]
    (result,) = command("find", badge_query, "--box", footage.QUERY_BOX)
    assert footage.appearances(result["hits"]) == [2, 8]


def test_a_correction_replaces_the_forests_and_touches_no_search(hall, found, admin_client):
    admin_client.post(f"/api/v1/videos/{hall.pk}/reindex/", {"profile": "paper"})
    running = admin_client.post(SEARCHES, {"search": found["id"]}).json()
    lease = leases.claim(SearchJob, running["id"])

    stored = list(Sighting.objects.values())

    forests = correct(admin_client, hall, aspect=TWICE_AS_WIDE).json()["forests"]

    statuses = [(forest["profile"], forest["status"]) for forest in forests]
    assert statuses == [("default", "queued"), ("paper", "queued")]
    with lease.finishing():
        pass
    assert list(Sighting.objects.values()) == stored


def test_a_verdict_follows_its_sighting_through_several_corrections(
    hall, found, search, admin_client
):
    first, second = found["hits"][:2]
    judge(admin_client, found, first, verdict="confirmed")
    correct(admin_client, hall, frame_rate=5, aspect=TWICE_AS_WIDE)
    judge(admin_client, found, second, verdict="rejected")
    correct(admin_client, hall, frame_rate=None, aspect=None)

    for later in (admin_client.get(address(found)).json(), search(search=found["id"])):
        for old, new, verdict in zip(
            (first, second), judged(later), ("confirmed", "rejected"), strict=True
        ):
            assert (new["frame"], new["verdict"]) == (old["frame"], verdict)
            for name in ("time", "start", "end", "box"):
                assert new[name] == pytest.approx(old[name], abs=0.01)


def test_a_refused_or_idle_correction_changes_nothing(hall, admin_client):
    wrong = [{}, *({"frame_rate": rate} for rate in (0, -1, "nan", "inf", "fast"))]
    wrong += [{"aspect": aspect} for aspect in ("16:0", "wide", "nan", "100:1", "")]

    assert {correct(admin_client, hall, **fields).status_code for fields in wrong} == {400}
    assert correct(admin_client, hall, aspect=None).json()["status"] == "ready"
    hall.original.unlink()
    assert correct(admin_client, hall, frame_rate=5).status_code == 409
    assert Video.objects.get().forest == hall.forest
    assert not logged("corrected")
