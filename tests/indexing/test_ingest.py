import hashlib
import json
import os
import shutil
import stat

import numpy as np
import pytest
from django.core.management import CommandError

from indexing import library
from indexing.models import Forest, Segment, Video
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


def test_an_original_is_kept_once_read_only_under_its_hash(hall, command, badge_video, tmp_path):
    command("ingest", shutil.copy(badge_video, tmp_path / "copy.mp4"))
    (original,) = hall.original.parent.iterdir()
    assert original.name == hashlib.sha256(badge_video.read_bytes()).hexdigest()
    assert stat.S_IMODE(original.stat().st_mode) == 0o400
    library.delete_video(hall)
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
    library.delete_video(Video.objects.get(name="photos"))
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
