"""A plain bag is carried, turned and put down. A box round either look finds the other."""

import cv2
import numpy as np
import pytest

from indexing.boxes import iou
from indexing.models import Video
from tests import footage
from tests.planting import photograph

ROOM = photograph("chelsea", (448, 240)) // 2 + 100
CARRIED, PUT_DOWN, GONE = 20, 60, 120  # frames
UPRIGHT = np.array([(-12, -24), (12, -24), (22, 24), (0, 24), (-22, 24)])
SLUMPED = np.array([(-24, -4), (24, -22), (12, 8), (-4, 22), (-24, 22)])


def box_at(frame):
    return [40 + 3 * min(frame, PUT_DOWN), 90, 56, 56]


def frame_at(frame):
    share, pixels = np.clip((frame - 30) / (PUT_DOWN - 30), 0, 1), ROOM.copy()
    outline = UPRIGHT + share * (SLUMPED - UPRIGHT) + np.add(box_at(frame)[:2], 28)
    if frame < GONE:
        cv2.fillPoly(pixels, [outline.astype(np.int32)], (25, 28, 35), cv2.LINE_AA)
    return pixels


@pytest.fixture
def shown(command, tmp_path):
    """The hits that a page shows without being asked, for a box on one frame."""
    video = footage.write_frames(tmp_path / "hall.mp4", map(frame_at, range(160)))
    command("ingest", video, "--no-visits")

    def find(frame, *options):
        picture = footage.write_picture(tmp_path / "query.png", frame_at(frame))
        (result,) = command("find", picture, "--box", ",".join(map(str, box_at(frame))), *options)
        return [hit for hit in result["hits"] if hit["score"] >= 0.3]

    return find


def strengths_at(hits, frame):
    there = (hit for hit in hits if hit["start"] <= frame / footage.RATE <= hit["end"])
    return [hit["strength"] for hit in there if iou(hit["box"], box_at(hit["frame"])) > 0.5]


@pytest.mark.parametrize(("boxed", "other"), [(CARRIED, 100), (100, CARRIED)])
def test_each_look_finds_the_other_but_never_the_empty_place(shown, boxed, other, request):
    assert strengths_at(shown(boxed), other) == []  # without the models
    request.getfixturevalue("models")
    hits = shown(boxed)
    assert (strengths_at(hits, boxed), strengths_at(hits, other)) == (["likely"], ["possible"])
    assert all(hit["end"] < GONE / footage.RATE for hit in hits)


def test_without_the_original_the_index_alone_answers(shown, request):
    alone = shown(CARRIED)
    request.getfixturevalue("models")
    Video.objects.get().original.unlink()
    assert shown(CARRIED) == alone != []
