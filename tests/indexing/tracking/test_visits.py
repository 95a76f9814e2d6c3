"""By motion and the real detector together."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image

from indexing.attributes.matching import CLEAR_BAG, clear_colours, unpack_colours
from indexing.boxes import iou
from indexing.demo.backdrops import courtyard
from indexing.demo.scenes import Scene, draw_frame
from indexing.networks import detector
from indexing.tracking.chunk_file import camera_moved, chunk_to_bytes
from indexing.tracking.chunks import TrackerInput
from indexing.tracking.following import follow
from indexing.tracking.parameters import DEFAULT_PARAMETERS
from indexing.tracking.steps import CONFIDENT, track_confidence
from indexing.tracking.trajectories import Trajectory
from indexing.tracking.visits import join_slices, slices, visits_in_still, watch_slice
from tests.indexing.tracking.scenes import BLUE, RED, box_of, film, share_on, walk

pytestmark = pytest.mark.usefixtures("module_models")

WALKER, STANDER = walk(RED, (17, 23), 20, 330), walk(BLUE, (0, 40), 420, 420, feet=260)


def people_in(footage):
    path, survey = footage.path, footage.survey
    results = [watch_slice(path, survey, each, lambda _share: None) for each in slices(survey)]
    visits = [each for each in join_slices(survey, results) if each.kind == "person"]
    return sorted(visits, key=lambda each: each.steps["frame"][0])


def track_of(visit):
    return Trajectory(*(visit.steps[name] for name in visit.steps.dtype.names))


def with_flashing_sign(pixels, frame):
    pixels[20:60, 30:46] = (255, 40, 0) if frame % 7 < 3 else (0, 0, 90)
    return pixels


@pytest.fixture(scope="module")
def yard(tmp_path_factory, module_models):
    """Its visits, and how often the detector ran."""
    path = tmp_path_factory.mktemp("visits") / "yard.mp4"
    footage, scans, detect = (
        film(path, [WALKER, STANDER], 40, with_flashing_sign),
        [],
        detector.detect,
    )
    assert len(slices(footage.survey)) == 2
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(detector, "detect", lambda pixels: scans.append(1) or detect(pixels))
        return people_in(footage), len(scans)


def test_one_who_walks_and_one_who_stands_are_a_visit_each_and_a_sign_is_none(yard):
    (stander, walker), _ = yard
    assert share_on(track_of(stander), STANDER) > 0.95
    assert share_on(track_of(walker), WALKER) > 0.85
    assert (stander.before, stander.after, walker.before) == ("video", "video", "edge")
    assert track_confidence(stander.steps) >= CONFIDENT


def test_views_are_of_the_person_and_come_from_both_slices(yard):
    views = yard[0][1].views
    assert len(views) == 5 and {view.frame < 200 for view in views} == {True, False}
    assert all(iou(view.box, box_of(WALKER, view.frame)) > 0.5 for view in views)


def test_a_visit_has_the_colours_of_its_coat_and_a_picture(yard):
    (stander, walker), _ = yard
    coats = unpack_colours([stander.colours, walker.colours])[:, 0]
    assert [clear_colours(coat) for coat in coats] == [["blue"], ["red"]]
    assert walker.bag < CLEAR_BAG
    assert Image.open(io.BytesIO(walker.picture)).height > walker.views[0].box[3]


def test_the_detector_rests_while_only_the_sign_changes(yard):
    assert yard[1] < 5 * 6 + 15  # five scans for each second of the walk, and a few others


def test_a_moving_camera_is_followed(tmp_path):
    walker = walk(RED, (0, 3), 150, 250, feet=260)
    footage = film(tmp_path / "pan.mp4", [walker], 3, lambda pixels, n: np.roll(pixels, 6 * n, 1))
    track = follow(footage, 0, box_of(walker, 0)).track
    assert len(track.frames) > 25
    for frame, box in zip(track.frames, track.boxes, strict=True):
        assert iou(box, np.add(box_of(walker, frame), (6 * frame, 0, 0, 0))) > 0.4


@pytest.mark.parametrize(("reach", "is_noted"), [(2, False), (90, True)])
def test_a_camera_that_turns_is_told_from_one_that_sways(tmp_path, reach, is_noted):
    def turning(pixels, frame):
        return np.roll(pixels, round(reach * np.sin(max(frame - 10, 0) * np.pi / 20)), 1)

    footage = film(tmp_path / "turn.mp4", [], 3, turning)
    footage = TrackerInput(footage.path, footage.survey, detections={})
    chunk = footage.watch(range(30), DEFAULT_PARAMETERS, lambda frame: None)
    moved = camera_moved(chunk_to_bytes(chunk))
    assert 1 < moved < 1.6 if is_noted else moved is None


def test_from_overhead_motion_serves_where_the_detector_sees_nobody(tmp_path):
    def from_above(pixels, frame):
        if 50 <= frame < 110:
            centre = (60 + 6 * (frame - 50), 190)
            cv2.ellipse(pixels, centre, (20, 12), 20, 0, 360, (20, 30, 120), -1)
            cv2.circle(pixels, centre, 7, (40, 25, 10), -1)
        return pixels

    (visit,) = people_in(film(tmp_path / "above.mp4", [], 21, from_above))
    assert len(visit.steps) > 50
    assert all(iou(s["box"], (6 * s["frame"] - 260, 177, 40, 26)) > 0.5 for s in visit.steps)


def test_each_person_in_a_still_is_a_visit():
    pixels, _ = draw_frame(Scene(courtyard().resize((480, 270)), (WALKER, STANDER), 40, 10), 200)
    boxes = [each.views[0].box for each in visits_in_still(pixels) if each.kind == "person"]
    assert len(boxes) == 2
    assert all(
        max(iou(box, box_of(each, 200)) for box in boxes) > 0.5 for each in (WALKER, STANDER)
    )


def test_a_car_that_fills_the_view_from_overhead_is_one_visit(tmp_path):
    def from_above(pixels, frame):
        top = 270 - 9 * (frame - 50)
        cv2.rectangle(pixels, (180, top), (290, top + 200), (170, 20, 30), -1)
        return pixels

    footage = film(tmp_path / "car.mp4", [], 21, from_above)
    results = [watch_slice(footage.path, footage.survey, range(210), lambda _share: None)]
    (visit,) = join_slices(footage.survey, results)
    assert visit.steps["frame"][0] < 56 and visit.steps["frame"][-1] > 96
