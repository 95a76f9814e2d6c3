"""From footage with a clock burnt in to its times, with the real networks."""

import io
from datetime import UTC, datetime, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from PIL import Image

from indexing.footage import library
from indexing.models import AuditEntry, ClockJob, Video
from indexing.pipeline.foreground import index_videos, read_clocks
from search.coverage.extents import extent_of, on_clock, wanted_seconds
from search.filters.ranges import DateFilter
from tests.clocks import START, with_text, write_clock
from tests.footage import write_picture

RIGHT = "2024-03-15T14:30:05-04:00"
DAY_FIRST = "%d/%m/%Y %H:%M:%S"
LOCAL_AS_UTC = {"creation_time": "2024-03-15T14:30:05Z"}


@pytest.fixture(autouse=True)
def clocks_are_read(settings):
    settings.READ_CLOCKS = True


@pytest.fixture
def api(sign_in):
    return sign_in("root", is_superuser=True)


@pytest.fixture
def add(api, command):
    def ingest(path, *options):
        (source,) = command("ingest", path, "--time-zone=America/New_York", *options)["sources"]
        return source

    return ingest


def seen(api, source):
    return api.get(f"/api/v1/videos/{source['id']}/").json()


def decide(api, source, **choice):
    return api.post(f"/api/v1/videos/{source['id']}/clock/", choice, format="json")


def still_times(api, source):
    stills = api.get(f"/api/v1/videos/{source['id']}/timeline/").json()["stills"]
    return [(each["time_source"], each["recorded"] and each["recorded"][5:19]) for each in stills]


def test_only_a_full_ingest_waits_for_the_clock(api, add, tmp_path):
    path = write_clock(tmp_path / "a.mp4")
    source = add(path, "--no-visits")
    assert (source["recorded"], seen(api, source)["picture_clock"]["pending"]) == (None, True)
    source = add(path)
    assert (source["recorded"], source["time_source"], source["warnings"]) == (RIGHT, "picture", [])
    crop = api.get(seen(api, source)["picture_clock"]["finding"]["crop"])
    width, height = Image.open(io.BytesIO(crop.getvalue())).size
    assert 15 < height < 35 and 160 < width < 280


def test_the_picture_overrules_the_file_unless_a_member_says_not(api, add, tmp_path):
    source = add(write_clock(tmp_path / "a.mp4", metadata=LOCAL_AS_UTC))
    assert source["recorded"] == RIGHT
    assert "where the file gives 2024-03-15T10:30:05-04:00" in source["warnings"][0]
    finding = seen(api, source)["picture_clock"]["finding"]
    assert (finding["shown"], finding["time_source"]) == (RIGHT, "metadata")
    library.start_indexing(Video.objects.get())
    index_videos([source["id"]])
    assert seen(api, source)["recorded"] == RIGHT
    assert decide(api, source, keeps_times=True).json()["recorded"] == finding["stated"]
    assert AuditEntry.objects.filter(details__keeps_times=[False, True], username="root").exists()


def test_a_pause_is_reported_though_the_start_is_right(add, tmp_path):
    source = add(write_clock(tmp_path / "20240315_143005.mp4", lambda t: t + 600 * (t >= 2)))
    assert (source["recorded"], source["time_source"]) == (RIGHT, "name")
    assert "jumps or drifts" in source["warnings"][0]


def test_a_typed_time_stands_and_runs_on_through_a_pause(add, tmp_path):
    path = write_clock(tmp_path / "a.mp4", lambda t: t + 600 * (t >= 2))
    assert add(path, "--recorded=2024-06-01T09:00Z")["recorded"] == "2024-06-01T05:00:00-04:00"
    assert Video.objects.get().clock_time(3) == datetime(2024, 6, 1, 9, 10, 3, tzinfo=UTC)


def test_a_change_of_zone_has_the_two_compared_again(api, add, command, tmp_path):
    (source,) = command("ingest", write_clock(tmp_path / "a", metadata=LOCAL_AS_UTC))["sources"]
    assert seen(api, source)["picture_clock"]["comparison"] == "agrees"
    api.patch(f"/api/v1/cases/{source['case']}/", {"time_zone": "America/New_York"})
    read_clocks([source["id"]])
    assert seen(api, source)["recorded"] == RIGHT


def test_pauses_and_resets_reach_the_filter_and_the_timeline(add, tmp_path):
    add(write_clock(tmp_path / "a", lambda t: t + 600 * (t >= 2) - 4200 * (t >= 4), seconds=6))
    video, start = Video.objects.get(), datetime.fromisoformat(RIGHT)
    ahead = [(video.clock_time(t) - start).total_seconds() for t in (1.8, 2, 3.8, 4)]
    assert ahead == pytest.approx([1.8, 602, 603.8, -3596], abs=0.5)

    def wanted(low, high):
        dates = DateFilter(start + timedelta(seconds=low), start + timedelta(seconds=high))
        return wanted_seconds(video, dates)

    assert wanted(300, 900) == [(2, 4)]
    assert wanted(-3600, 300) == [(0, 2), (4, 6)]
    assert wanted(10, 500) == []
    first, last = extent_of(video, None)
    assert (first - start.timestamp(), last - first) == pytest.approx((-3596, 4200), abs=0.5)
    assert on_clock(video, [(0, 6)])[2] == pytest.approx((0, 2))


@pytest.mark.parametrize(
    ("start", "jump"),
    [(datetime(2024, 3, 10, 1, 59, 58), 3600), (datetime(2024, 11, 3, 1, 59, 58), -3600)],
)
def test_a_change_of_the_clocks_is_no_pause(add, tmp_path, start, jump):
    add(write_clock(tmp_path / "a.mp4", lambda t: t + jump * (t >= 2), start))
    video = Video.objects.get()
    assert (video.clock_time(3) - video.clock_time(0)).total_seconds() == pytest.approx(3)


def test_an_assumed_frame_rate_is_corrected(add, tmp_path):
    options = {"container": "mjpeg", "codec": "mjpeg", "pixel_format": "yuvj420p"}
    source = add(write_clock(tmp_path / "a.mjpeg", seconds=8, **options))
    video = Video.objects.get()
    assert (source["status"], source["duration"], video.stated_frame_rate) == ("ready", 8, 5)
    late = video.clock_time(7) - datetime.fromisoformat(RIGHT)
    assert late.total_seconds() == pytest.approx(7, abs=0.3)


def test_an_ambiguous_date_waits_for_the_cameras_other_files(api, add, tmp_path):
    def gate(day, camera):
        path = write_clock(
            tmp_path / f"{day}{camera}", start=START.replace(day=day), layout=DAY_FIRST
        )
        return add(path, f"--camera={camera}")

    early = gate(4, "Gate")
    assert early["recorded"] is None
    assert "2024-03-04T14:30:05-05:00 or 2024-04-03T14:30:05-04:00" in early["warnings"][0]
    gate(15, "Yard")
    assert seen(api, early)["picture_clock"]["comparison"] == "ambiguous"
    gate(16, "Gate")
    assert seen(api, early)["recorded"] == "2024-03-04T14:30:05-05:00"


def test_a_members_answer_dates_the_whole_camera(api, add, tmp_path):
    sources = [
        add(write_picture(tmp_path / f"{day}.jpg", with_text(f"0{day}/03/2024 14:30:05")))
        for day in (4, 5)
    ]
    assert decide(api, sources[0], date_order="ymd").status_code == 400
    assert decide(api, sources[0], date_order="dmy").json()["recorded"][:10] == "2024-03-04"
    assert seen(api, sources[1])["recorded"][:10] == "2024-03-05"


def test_an_answer_leaves_another_cameras_stills_in_the_folder_alone(api, add, tmp_path):
    for name, top in [("a", 4), ("b", 136), ("c", 4)]:
        write_picture(tmp_path / "mixed" / f"{name}.jpg", with_text("04/03/2024 14:30:05", top))
    source = add(tmp_path / "mixed")
    assert decide(api, source, date_order="dmy").json()["picture_clock"]["finding"]["frame"] == 1
    decide(api, source, date_order="mdy")
    assert [time[:5] for _, time in still_times(api, source)] == ["03-04", "04-03", "03-04"]


def test_stills_are_all_read_only_if_they_need_it(api, add, tmp_path):
    def folder(name, taken):
        for n in range(7):
            text = with_text(f"2024-03-15 14:3{n}:05")
            write_picture(tmp_path / name / f"{n}.jpg", text, taken and taken.format(n))
        source = add(tmp_path / name)
        return still_times(api, source), len(ClockJob.objects.get(video=source["id"]).readings)

    times = [f"03-15T14:3{n}:05" for n in range(7)]
    assert folder("right", "2024:03:15 14:3{}:06")[1] == 5
    assert folder("wrong", "2024:03:15 09:3{}:05") == ([("picture", t) for t in times], 7)
    assert folder("undated", None) == ([("picture", t) for t in times], 7)


def test_a_date_in_the_scene_is_no_clock(api, add, tmp_path):
    poster = write_picture(tmp_path / "poster.jpg", with_text("2024-03-15 14:30:05", top=70))
    for source in map(add, [poster, write_clock(tmp_path / "fixed.mp4", lambda t: 0)]):
        assert (source["recorded"], seen(api, source)["picture_clock"]["comparison"]) == (None, "")


def test_stored_footage_keeps_its_time_and_is_flagged(api, add, settings, tmp_path):
    settings.READ_CLOCKS = False
    source = add(
        write_clock(tmp_path / "a.mp4", lambda t: t + 60 * (t >= 2), metadata=LOCAL_AS_UTC)
    )
    stored = datetime(2024, 3, 15, 12, tzinfo=UTC)  # as an earlier version read it
    Video.objects.update(recorded=stored, recorded_in_file=stored)
    migration = import_module("indexing.migrations.0012_clocks")
    migration.check_stored_footage(apps, connection.schema_editor())
    settings.READ_CLOCKS = True
    library.start_indexing(Video.objects.get())
    read_clocks([source["id"]])
    assert Video.objects.get().clock_time(3) == stored + timedelta(seconds=3)
    assert seen(api, source)["picture_clock"]["comparison"] == "disagrees"
    assert decide(api, source, keeps_times=False).json()["recorded"] == RIGHT
