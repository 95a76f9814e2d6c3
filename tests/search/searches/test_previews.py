"""A search of large stills looks at their reduced copies."""

import shutil

import cv2
import numpy as np
import pytest

from indexing.boxes import iou
from indexing.footage.deletion import delete_video
from indexing.footage.previews import preview_pixels
from indexing.media.errors import UnreadableMedia
from indexing.models import Video
from tests import footage
from tests.planting import badge, photograph, plant

LARGE = 2400, 1800
PLACES = [((500, 400), 300), ((1900, 1300), 160), ((1200, 900), 36)]


def ingest_folder(command, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    boxes = []
    for number, place in enumerate(PLACES):
        pixels, box = plant(photograph("rocket", LARGE), badge(0), *place)
        footage.write_picture(folder / f"{number}.jpg", pixels)
        boxes.append(box)
    footage.write_picture(folder / "small.jpg", photograph())
    command("ingest", folder, "--no-visits")
    return Video.objects.get(), boxes


def previews_of(video):
    return {path.name: cv2.imread(str(path)).shape for path in video.cache_folder.glob("preview-*")}


def test_hits_are_in_the_pixels_of_the_originals_with_or_without_the_cache(
    command, tmp_path, models
):
    video, boxes = ingest_folder(command, tmp_path)
    made = previews_of(video)
    assert made == {f"preview-{number}.jpg": (900, 1200, 3) for number in range(len(PLACES))}
    pixels, box = plant(photograph("chelsea"), badge(0), (160, 120), 90)
    query = footage.write_picture(tmp_path / "query.png", pixels)

    def find():
        (result,) = command("find", query, "--box", ",".join(str(round(side)) for side in box))
        return result["hits"]

    hits = find()
    best = {hit["frame"]: hit for hit in hits[: len(PLACES)]}
    assert all(iou(best[frame]["box"], box) > 0.7 for frame, box in enumerate(boxes))
    shutil.rmtree(video.cache_folder)
    assert find() == hits
    assert previews_of(video) == made


def test_a_source_deleted_during_a_search_leaves_no_preview(command, tmp_path, monkeypatch):
    video, _ = ingest_folder(command, tmp_path)
    shutil.rmtree(video.cache_folder)

    def decode_while_deleting(_):
        delete_video(Video.objects.get())
        return np.zeros((*LARGE[::-1], 3), np.uint8)

    monkeypatch.setattr("indexing.footage.previews.still_pixels", decode_while_deleting)
    with pytest.raises(UnreadableMedia):
        preview_pixels(video, 0)
    assert not video.cache_folder.exists()
