import re

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from indexing.boxes import iou
from tests.processes import Site
from tests.search.tracks.street import FIRST, FRAME, box_of, detections, film, panned_box


def track(*arguments):
    call_command("track", *map(str, arguments))


def box_on(out, frame):
    rows = np.loadtxt(out, delimiter=",")
    (row,) = rows[rows[:, 0] == frame + 1]
    return list(row[2:6] - [1, 1, 0, 0])


def test_any_file_is_tracked_with_no_database(street_file, tmp_path):
    site, out = Site(tmp_path / "data"), tmp_path / "new" / "tracks.txt"
    assert "Wrote" in site.manage("track", street_file, "--out", out).stdout
    assert iou(box_on(out, FRAME), box_of(FIRST, FRAME)) > 0.5
    assert not list(site.data_dir.glob("*.sqlite3"))


@pytest.mark.parametrize("options", [[], ["--no-forest"]])
def test_a_moving_camera_is_tracked_only_with_detections(panning_file, tmp_path, options):
    out, given = tmp_path / "tracks.txt", tmp_path / "boxes.txt"
    with pytest.raises(CommandError, match="camera moves"):
        track(panning_file, "--out", out, *options)
    assert not list(tmp_path.iterdir())
    given.write_text(detections())
    track(panning_file, "--detections", given, "--out", out, *options)
    assert box_on(out, FRAME) == pytest.approx(panned_box(FRAME), abs=0.5)


def test_the_times_at_which_the_camera_moves_are_named(tmp_path, capsys):
    track(film(tmp_path / "late.mp4", seconds=32, pans_from=20), "--out", tmp_path / "tracks.txt")
    assert re.search(r"Nobody was tracked from 20\.\d to 32\.0 s, where", capsys.readouterr().err)
    assert iou(box_on(tmp_path / "tracks.txt", FRAME), box_of(FIRST, FRAME)) > 0.5


def test_bad_input_is_named_and_nothing_is_lost(panning_file, tmp_path):
    out, given, link = (tmp_path / name for name in ("tracks.txt", "boxes.txt", "link.txt"))
    out.write_text("earlier")
    given.write_text("1,-1,5,5,9,9,1\n61,-1,5,5,9,9,1\n")
    link.symlink_to(given)
    for words, arguments in [
        (r"boxes.txt: Line 2 .* frames 1 to 60", [panning_file, "--detections", given]),
        ("none.txt: No such file", [panning_file, "--detections", tmp_path / "none.txt"]),
        ("none.mp4: No such file", [tmp_path / "none.mp4"]),
        ("boxes.txt: ", [given]),
        ("would replace", [panning_file, "--out", panning_file]),
        ("would replace", [panning_file, "--detections", given, "--out", link]),
        ("ordinary file", [panning_file, "--out", tmp_path]),
        ("not a folder", [panning_file, "--out", given / "tracks.txt"]),
    ]:
        with pytest.raises(CommandError, match=words):
            track("--out", out, *arguments)
    assert out.read_text() == "earlier" and given.read_text().startswith("1,-1")
