"""Parts of files, zips and unread footage, from their arrival to their deletion."""

import io
import re
import zipfile
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from PIL import Image

from indexing.footage import frames, library, surveys
from indexing.footage.deletion import delete_video
from indexing.footage.editing import edit_video
from indexing.footage.folders import add_files
from indexing.media import picture_contents, raw_photos, zips
from indexing.media import survey as surveying
from indexing.media.leftovers import Leftovers
from indexing.models import Case, RecheckJob, Video
from indexing.pipeline import stills
from search.coverage.plan import UNCHECKED, plan_search
from search.filters.ranges import DateFilter
from search.filters.scope import Scope
from tests import footage
from tests.indexing.media import holders
from tests.indexing.media.footage import number_in, numbered, overwrite, write_video

ROOM, BADGE = footage.scene(1), footage.scene(2, (100, 60))


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """The bytes of a second without the badge, and of one with it."""
    path = tmp_path_factory.mktemp("clips") / "clip.mp4"
    return [footage.write_frames(path, [each] * 10).read_bytes() for each in (ROOM, BADGE)]


@pytest.fixture
def find(command, badge_query):
    def search():
        (found,) = command("find", badge_query, "--box", footage.QUERY_BOX)
        likely = [hit["source"] for hit in found["hits"] if hit["strength"] == "likely"]
        return sorted(likely), found["coverage"]

    return search


def fill(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def originals(data_dir):
    return sorted(path.read_bytes() for path in (data_dir / "originals").iterdir())


def test_each_part_is_a_source_that_shares_its_original(command, find, clips, tmp_path, data_dir):
    room = holders.encoded(ROOM)
    files = {
        "joined.mp4": b"".join(clips),
        "motion.jpg": room + clips[1],
        "two.jpg": room + holders.encoded(BADGE),
        "odd.jpg": holders.with_odd_tag(BADGE),
    }
    ingest = ["ingest", fill(tmp_path / "seized", files), "--no-visits", "--camera", "Gate"]
    ingest += ["--recorded", "2024-03-01T12:00:00"]
    parts = ["joined.mp4 (part 2)", "motion.jpg (clip)", "two.jpg (further pictures)"]

    told = command(*ingest)["sources"]

    assert sorted(each["source"] for each in told) == sorted([*parts, "joined.mp4", "seized"])
    names, coverage = find()
    assert (names, coverage["searched"]) == (sorted([*parts, "seized"]), 5)
    first, second = Video.objects.filter(name__startswith="joined").order_by("pk")
    assert (second.camera, second.recorded) == ("Gate", first.recorded + timedelta(seconds=1))
    assert originals(data_dir) == sorted(files.values())

    delete_video(second)
    assert len(command(*ingest)["sources"]) == Video.objects.count() == 5
    for video in Video.objects.filter(label=""):
        delete_video(video)
    call_command("verify")
    assert find()[0] == parts
    for video in Video.objects.all():
        delete_video(video)
    assert originals(data_dir) == []


def test_parts_follow_their_files_time_and_camera_until_given_their_own(command, clips, tmp_path):
    joined = fill(tmp_path, {"20240301_120000.mp4": b"".join(clips)}) / "20240301_120000.mp4"
    command("ingest", joined, "--no-visits")
    file, part = Video.objects.order_by("pk")
    own, second, hour = file.recorded, timedelta(seconds=1), timedelta(hours=1)

    def after_editing(video, **fields):
        edit_video(None, video, **fields)
        part.refresh_from_db()
        return part.camera, part.recorded, part.time_source

    assert after_editing(file, camera="Gate", recorded=own + hour) == (
        "Gate",
        own + hour + second,
        "user",
    )
    assert after_editing(file, recorded=None) == ("Gate", None, "user")
    assert after_editing(file, recorded=own) == ("Gate", own + second, "name")
    after_editing(part, camera="Yard", recorded=own - hour)
    assert after_editing(file, camera="Hall", recorded=own + hour) == ("Yard", own - hour, "user")


def test_a_clip_has_its_photographs_time(command, clips, tmp_path):
    room = holders.encoded(ROOM)
    files = {"IMG_20240315_120000.jpg": room, "IMG_20240315_130000.jpg": room + clips[0]}
    command(
        "ingest", fill(tmp_path / "seized", files), "--no-visits", "--recorded", "2024-03-15T12:05Z"
    )
    assert Video.objects.get(label="clip").recorded.isoformat() == "2024-03-15T13:05:00+00:00"
    folder = Video.objects.get(label="")
    edit_video(None, folder, recorded=folder.recorded + timedelta(minutes=2))
    assert Video.objects.get(label="clip").recorded.isoformat() == "2024-03-15T13:07:00+00:00"


def test_what_was_not_read_is_counted_as_not_searched(command, find, clips, tmp_path):
    whole = holders.encoded(BADGE, quality=95)
    files = {"a.jpg": whole, "b.jpg": whole[: len(whole) // 3]}
    files["c.mp4"] = clips[1] + np.random.default_rng(0).bytes(len(clips[1]))
    told = command("ingest", fill(tmp_path / "seized", files), "--no-visits")["sources"]
    assert all("not searched" in each["warnings"][0] for each in told)
    names, coverage = find()
    assert names == ["c.mp4", "seized"]
    assert (coverage["searched"], coverage["unavailable"]) == (0, 2)
    assert (coverage["stills_searched"], coverage["stills_unavailable"]) == (1, 1)
    assert coverage["seconds_unavailable"] == pytest.approx(1, abs=0.2)


def test_every_frame_of_a_short_animation_is_searched(command, find, tmp_path):
    others = [Image.fromarray(each) for each in (BADGE, ROOM)]
    data = holders.encoded(ROOM, "PNG", save_all=True, append_images=others, duration=100)
    command("ingest", fill(tmp_path / "seized", {"flash.png": data}), "--no-visits")
    assert find()[0] == ["flash.png"]


def test_a_zip_is_added_as_the_folder_that_it_holds(sign_in, work, find, clips, data_dir):
    photo, client = holders.encoded(BADGE), sign_in("member")
    inner = zipped({"../../étage.mp4": clips[1], "photos\\1.jpg": photo})
    archive = zipped({"/cam1/x.mp4": clips[0], "cam1": b"", "more.zip": inner, "notes.txt": b"."})

    def send():
        form = {"file": SimpleUploadedFile("export.zip", archive)}
        return client.post("/api/v1/videos/", form, format="multipart").json()

    added = send()
    work()

    assert (added["skipped"], added["duplicate"]) == (["cam1 (2)", "notes.txt"], False)
    assert sorted(each.path for each in Video.objects.filter(pk__in=added["sources"])) == [
        "export.zip/cam1/x.mp4",
        "export.zip/more.zip/photos",
        "export.zip/more.zip/étage.mp4",
    ]
    assert find()[0] == ["photos", "étage.mp4"]
    assert send()["duplicate"]
    assert originals(data_dir) == sorted([archive, photo, *clips])
    (data_dir / "originals" / added["archive_sha256"]).rename(aside := data_dir / "aside")
    with pytest.raises(CommandError):
        call_command("verify")
    aside.rename(data_dir / "originals" / added["archive_sha256"])
    for video in Video.objects.all():
        delete_video(video)
    assert originals(data_dir) == []


def test_a_damaged_file_in_a_zip_is_named_and_the_rest_are_searched(command, find, clips, tmp_path):
    files = {"export.zip": zipped({"bad.mp4": clips[0], "good.mp4": clips[1]})}
    folder = fill(tmp_path / "seized", files | {"player.zip": zipped({"player.exe": b"MZ"})})
    overwrite(folder / "export.zip", 500, 600)
    with pytest.raises(CommandError, match="1 file"):
        command("ingest", folder, "--no-visits")
    assert "bad.mp4: It is damaged." in Video.objects.get(name="export.zip").forest.error
    names, coverage = find()
    assert (names, coverage["searched"], coverage["unavailable"]) == (["good.mp4"], 1, 1)


def test_a_zip_past_a_limit_is_refused_and_leaves_nothing(data_dir, monkeypatch):
    monkeypatch.setattr(zips, "MAX_ZIP_FILES", 4)
    monkeypatch.setattr(zips, "_ALWAYS_ALLOWED_BYTES", 10_000)
    deep = zipped({"1.jpg": b"."})
    for _ in range(3):
        deep = zipped({"inner.zip": deep})
    for data, cause in [
        (deep, "at most 3 deep"),
        (zipped({"inner.zip": zipped({f"{n}.jpg": b"." for n in range(4)})}), "at most 4 files"),
        (zipped({"zeros.mp4": bytes(10**6)}), "100 times its size"),
        (zipped({"1.jpg": b"."})[:-30], "cut short"),
        (zipped({"notes.txt": b"."}), "no videos or pictures"),
    ]:
        with pytest.raises(library.Refused, match=cause):
            add_files("", [("export.zip", io.BytesIO(data))], library.Details())
    assert (Video.objects.count(), originals(data_dir)) == (0, [])
    assert list((data_dir / "tmp").glob("receiving-*")) == []


def test_footage_that_was_half_read_is_put_right_and_no_frame_moves(
    command, work, tmp_path, monkeypatch
):
    clip = write_video(tmp_path / "clip", numbers=range(14)).read_bytes()
    files = {"joined.mp4": clip * 2, "a.dng": holders.dng(numbered(7))}
    folder = fill(tmp_path / "seized", files | {"b.jpg": holders.encoded(numbered(8)) + clip})
    holed = holders.write_fragments(tmp_path / "holed.mp4")
    third = [found.start() - 4 for found in re.finditer(b"moof", holed.read_bytes())][2]
    overwrite(holed, third, third + 512)
    with monkeypatch.context() as earlier:
        earlier.setattr(surveying.joins, "with_layout", lambda data, part: part)
        earlier.setattr(surveying, "find_leftovers", lambda *_: Leftovers())
        earlier.setattr(stills, "picture_contents", lambda _: picture_contents.Contents())
        earlier.setattr(raw_photos, "may_be_raw", lambda _: False)
        command("ingest", folder, holed, "--no-visits")

    def pictures():
        videos = Video.objects.filter(label="")
        return {
            (each.name, n): frames.frame_pixels(each, n).tobytes()
            for each in videos
            for n in range(each.frame_count)
        }

    def reasons():
        return [
            each.reason for each in plan_search(Scope(Case.objects.all()), DateFilter(), "default")
        ]

    before = pictures()
    RecheckJob.objects.bulk_create(RecheckJob(video=each) for each in Video.objects.all())
    assert all(UNCHECKED in each for each in reasons())
    work()
    assert not any(UNCHECKED in each for each in reasons())

    assert before.items() < pictures().items()
    videos = {each.name: each for each in Video.objects.all()}
    assert {name: (each.frame_count, each.forest.status) for name, each in videos.items()} == {
        "holed.mp4": (38, "ready"),
        "joined.mp4": (14, "ready"),
        "joined.mp4 (part 2)": (14, "ready"),
        "seized": (2, "ready"),
        "a.dng (full size)": (1, "ready"),
        "b.jpg (clip)": (14, "ready"),
    }
    assert number_in(frames.frame_pixels(videos["a.dng (full size)"], 0)) == 7
    assert surveys.keeps_frames(videos["holed.mp4"], surveys.survey_as_stated(videos["holed.mp4"]))
