import json

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from tests import footage


def test_having_nothing_to_search_is_not_an_error(command, badge_query, capsys):
    (result,) = command("find", badge_query)
    assert (result["hits"], result["coverage"]["searched"]) == ([], 0)
    call_command("find", str(badge_query))
    assert "Nothing was searched." in capsys.readouterr().out


def test_the_table_gives_sightings_and_coverage(hall, badge_query, capsys):
    call_command("find", str(badge_query), "--box", footage.QUERY_BOX)
    printed = capsys.readouterr().out
    assert "hall.mp4" in printed.splitlines()[0]
    assert "Searched 12 s in 1 of 1 source" in printed
    assert "Sampled at 1 frame a second, and fine detail between" in printed


def test_a_refused_query_does_not_stop_a_batch(hall, command, tmp_path):
    footage.write_query(tmp_path / "queries" / "badge.png")
    good = {"image": "queries/badge.png", "box": [40, 30, 48, 48]}
    bad = [
        {**good, "box": [40, 30, 2, 2]},
        {**good, "box": [1, 2, 3]},
        {**good, "image": "absent.png"},
        {"image": good["image"], "bbox": good["box"]},
        "badge.png",
    ]
    (tmp_path / "batch.json").write_text(json.dumps({"queries": [*bad, good]}), "utf-8-sig")
    *refused, answered = command("find", "--batch", tmp_path / "batch.json")
    assert len(refused) == len(bad)
    assert all(each["error"] and not each["hits"] for each in refused)
    assert not any(each["coverage"]["searched"] for each in refused)
    assert footage.appearances(answered["hits"][:2]) == [2, 8]
    assert answered["elapsed"] > 0


def test_cases_cameras_videos_and_hours_narrow_a_search(hall, yard, command, badge_query, tmp_path):
    command("ingest", footage.write_stills(tmp_path / "photos"), "--case", "Harbour")

    def find(*options):
        (result,) = command("find", badge_query, "--box", footage.QUERY_BOX, *options)
        cameras = {hit["camera"] for hit in result["hits"]}
        return cameras, result["coverage"]["searched"], result["coverage"]["excluded"]

    assert find() == ({"Hall", "Yard", ""}, 3, 0)
    assert find("--case", "Harbour") == ({"Yard", ""}, 2, 0)
    assert find("--camera", "Hall", "--camera", "Yard") == ({"Hall", "Yard"}, 2, 1)
    assert find("--video", "photos") == ({""}, 1, 2)
    assert find("--video", "photos", "--camera", "Yard") == (set(), 0, 3)
    assert find("--day-from", "23:00", "--day-to", "12:01") == ({"Hall", "Yard", ""}, 3, 0)
    assert find("--day-from", "12:01", "--day-to", "12:00") == (set(), 0, 3)
    assert find("--case", "Harbour", "--to", "2024-03-01T11:00") == (set(), 0, 2)
    assert find("--to", "2024-03-01T11:00Z") == ({"Yard"}, 1, 2)
    with pytest.raises(CommandError, match="different time zones"):
        find("--to", "2024-03-01T11:00")


def test_any_orientation_finds_a_turned_query(hall, command, tmp_path):
    turned = np.rot90(footage.scene(badge_at=(40, 30))[30:78, 40:88]).copy()
    query = footage.write_picture(tmp_path / "turned.png", turned)
    (upright,) = command("find", query)
    (anyhow,) = command("find", query, "--any-orientation")
    assert footage.appearances(anyhow["hits"][:2]) == [2, 8]
    assert all(hit["score"] < anyhow["hits"][1]["score"] for hit in upright["hits"])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--box", "1,2,3"], "not a box"),
        (["--box", "1,2,nan,4"], "not a box"),
        (["--box", "10,10,2,2"], "small"),
        (["--from", "yesterday"], "not a date"),
        (["--from", "2024-03-02", "--to", "2024-03-01"], "must be after"),
        (["--exclude", "2024-03-02"], "not a range"),
        (["--case", "Absent"], "no case called"),
        (["--camera", "Absent"], "--camera: There is no"),
        (["--video", "absent.mp4"], "--video: There is no"),
        (["--day-from", "9"], "--day-from: .* not a time of day"),
        (["--limit", "0"], "whole number"),
        (["--profile", "other"], "invalid choice"),
    ],
)
def test_bad_options_are_explained(command, badge_query, options, complaint):
    with pytest.raises(CommandError, match=complaint):
        command("find", badge_query, *options)


@pytest.mark.parametrize(("text", "complaint"), [("{", "not valid JSON"), ("[]", "must hold")])
def test_a_file_that_is_no_batch_is_explained(command, tmp_path, text, complaint):
    (tmp_path / "batch.json").write_text(text)
    with pytest.raises(CommandError, match=complaint):
        command("find", "--batch", tmp_path / "batch.json")
