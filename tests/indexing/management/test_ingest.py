import hashlib
import json
import os
import shutil
import stat

import numpy as np
import pytest
from django.core.management import CommandError

from indexing.footage.cancellation import cancel_indexing
from indexing.footage.deletion import delete_video
from indexing.footage.uploads import LARGEST_BYTES
from indexing.models import Forest, IndexJob, Segment, Video
from tests import footage


def test_a_folder_gives_a_source_per_video_and_one_for_its_stills(command, badge_video, tmp_path):
    folder = footage.write_stills(tmp_path / "inquiry" / "photos").parent
    shutil.copy(folder / "photos" / "1.jpg", folder / "photos" / "0 copy.jpg")
    shutil.copy(badge_video, folder / os.fsdecode(b"caf\xe9.mp4"))
    shutil.copy(badge_video, folder / "misnamed.jpg")
    (folder / "notes.txt").write_text("from the shop")
    (folder / "loop").symlink_to(folder)
    alone = footage.write_query(tmp_path / "alone.png")

    report = command("ingest", folder, alone)
    assert {(each["source"], each["frames"], each["status"]) for each in report["sources"]} == {
        ("caf\\xe9.mp4", 120, "ready"),
        ("misnamed.jpg", 120, "ready"),
        ("photos", 4, "ready"),
        ("alone.png", 1, "ready"),
    }
    assert report["skipped"] == [str(folder / "notes.txt")]
    names = Video.objects.get(name="photos").stills.values_list("name", flat=True)
    assert list(names) == ["0 copy.jpg", "1.jpg", "2.jpg", "3.jpg"]


def test_clutter_is_skipped_and_listed_whatever_it_is_called(command, badge_video, tmp_path):
    noise = np.random.default_rng(0).bytes
    clutter = {
        "Thumbs.db": b"\xd0\xcf\x11\xe0" + noise(5000),
        ".DS_Store": b"\0\0\0\1Bud1",
        "._hall.mp4": b"\0\5\x16\7" + bytes(4092),
        "notes": b"The free camera by the door was off.",
        "export.sqlite": noise(9000),
        "empty": b"",
        "Player/Player.exe": b"MZ" + noise(9000),
        "Player/codec.dll": b"MZ" + noise(9000),
        "Player/filter.ax": b"MZ" + noise(9000),
        "Player/config.dat": noise(300),
        "Player/data/fonts.pak": noise(3 << 20),
    }
    folder = tmp_path / "disc"
    (folder / "Player" / "data").mkdir(parents=True)
    for name, content in clutter.items():
        (folder / name).write_bytes(content)
    disguised = ["Player/data/0001.dat", "no suffix", "statement.txt", ".hidden.mp4"]
    for name in disguised:
        shutil.copy(badge_video, folder / name)
    raw = footage.write_video(tmp_path / "raw.h264", seconds=1).read_bytes()
    (folder / "Player" / "ch01.bin").write_bytes(b"a recorder's header" * 9 + raw)

    report = command("ingest", folder)
    assert set(report["skipped"]) == {str(folder / name) for name in clutter}
    ready = {each["path"] for each in report["sources"] if each["status"] == "ready"}
    assert ready == {str(folder / name) for name in [*disguised, "Player/ch01.bin"]}


def test_what_may_be_footage_is_kept_and_explained_though_unreadable(
    command, badge_video, tmp_path
):
    noise = np.random.default_rng(0).bytes
    unreadable = {
        "zeroed.avi": bytes(900),
        "encrypted.dav": noise(900),
        "cut short": badge_video.read_bytes()[:900],
        "unknown.xyz": noise(2 << 20),
    }
    (folder := tmp_path / "disc").mkdir()
    for name, content in unreadable.items():
        (folder / name).write_bytes(content)
    with pytest.raises(CommandError, match="4 file"):
        command("ingest", folder)
    for name, content in unreadable.items():
        video = Video.objects.get(name=name)
        assert (video.forest.status, video.original.read_bytes()) == ("failed", content)
        assert video.forest.error


def test_two_files_with_one_name_are_both_kept(command, tmp_path):
    for seed in (1, 2):
        (folder := tmp_path / "disc" / str(seed)).mkdir(parents=True)
        footage.write_video(folder / "ch01.mp4", seed, seconds=1)
    sources = command("ingest", tmp_path / "disc")["sources"]
    assert [(each["source"], each["status"]) for each in sources] == [("ch01.mp4", "ready")] * 2
    assert len({video.original.read_bytes() for video in Video.objects.all()}) == 2


def test_a_file_past_the_limit_is_refused_uncopied(command, data_dir, tmp_path, capsys):
    with (tmp_path / "huge.mp4").open("wb") as file:
        file.truncate(LARGEST_BYTES + 1)
    with pytest.raises(CommandError):
        command("ingest", tmp_path / "huge.mp4")
    assert "at most 250 GB" in capsys.readouterr().err
    assert not list((data_dir / "originals").iterdir())


@pytest.mark.parametrize("is_missing", [False, True])
@pytest.mark.parametrize("pattern", ["originals/*", "index/*/frames.npz", "index/*/*/*.segment"])
def test_running_again_mends_a_file(hall, command, badge_video, data_dir, pattern, is_missing):
    (path,) = data_dir.glob(pattern)
    sound = path.read_bytes()
    path.unlink()
    if not is_missing:
        path.write_bytes(sound[:500] + bytes([sound[500] ^ 1]) + sound[501:])
    assert command("ingest", badge_video)["sources"][0]["status"] == "ready"
    assert [each.read_bytes() == sound for each in data_dir.glob(pattern)] == [True]


def test_cancelled_work_is_reported_and_finished_by_the_next_run(command, badge_video, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(IndexJob, "run", lambda _job: cancel_indexing(None, Video.objects.get()))
        with pytest.raises(CommandError, match="1 file"):
            command("ingest", badge_video)
    assert Forest.objects.get().status == "cancelled"
    assert command("ingest", badge_video)["sources"][0]["status"] == "ready"


def test_an_original_is_kept_once_read_only_under_its_hash(hall, command, badge_video, tmp_path):
    command("ingest", shutil.copy(badge_video, tmp_path / "copy.mp4"))
    (original,) = hall.original.parent.iterdir()
    assert original.name == hashlib.sha256(badge_video.read_bytes()).hexdigest()
    assert stat.S_IMODE(original.stat().st_mode) == 0o400
    delete_video(hall)
    assert original.read_bytes() == badge_video.read_bytes()


def test_running_again_adds_nothing_and_touches_no_other_forest(
    hall, command, badge_video, tmp_path
):
    def state():
        segment = Segment.objects.get(forest__video=hall)
        return segment.pk, (segment.forest.folder / segment.file_name).stat().st_mtime_ns

    before = state()
    report = command("ingest", badge_video, footage.write_stills(tmp_path / "photos"))
    assert [each["new"] for each in report["sources"]] == [False, True]
    delete_video(Video.objects.get(name="photos"))
    assert state() == before
    assert Video.objects.get().camera == "Hall"


def test_per_second_indexes_again_at_that_rate(hall, command, badge_video):
    command("ingest", badge_video, "--per-second", 0)
    assert Forest.objects.get().samples_per_second == 0
    assert len(np.frombuffer(Segment.objects.get().sample_times)) == hall.frame_count
    with pytest.raises(CommandError, match="0 for every frame"):
        command("ingest", badge_video, "--per-second", -1)


def test_unreadable_files_are_named_and_the_rest_indexed(command, badge_video, tmp_path, capsys):
    photos = footage.write_stills(tmp_path / "photos")
    (photos / "1b.jpg").write_bytes(b"")
    (tmp_path / "broken.mp4").write_bytes(b"no video here" * 50)
    with pytest.raises(CommandError, match="3 file"):
        command("ingest", tmp_path / "broken.mp4", tmp_path / "absent.mp4", photos, badge_video)
    printed = capsys.readouterr()
    errors = {each["path"]: each["error"] for each in json.loads(printed.out)["errors"]}
    assert set(errors) == {str(tmp_path / n) for n in ("broken.mp4", "absent.mp4", "photos/1b.jpg")}
    assert all(f"{path}: error: {why}" in printed.err for path, why in errors.items())
    statuses = dict(Forest.objects.values_list("video__name", "status"))
    assert statuses == {"broken.mp4": "failed", "photos": "ready", "hall.mp4": "ready"}
    assert Video.objects.get(name="photos").stills.get(name="2.jpg").frame == 2


@pytest.mark.parametrize("side", [8, 200])
def test_a_picture_too_small_or_plain_gets_a_warning(command, tmp_path, side):
    plain = footage.write_picture(tmp_path / "plain.png", np.zeros((side, side, 3), np.uint8))
    (source,) = command("ingest", plain)["sources"]
    assert source["status"] == "ready"
    assert "too small or too plain" in source["warnings"][0]
