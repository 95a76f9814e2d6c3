import numpy as np
import pytest
from skimage import data

from indexing.demo.backdrops import courtyard
from indexing.demo.scenes import Scene, draw_frame
from search.recognition.whole_things import groups_by_shape, thing_in
from tests.visits import WALKER


def group_of(pixels, box):
    thing = thing_in(pixels, box, groups_by_shape(box))
    return thing and thing.group


@pytest.mark.parametrize(
    ("part", "group"),
    [
        ((0, 0, 1, 1), "person"),
        ((-0.3, -0.08, 1.6, 1.16), "person"),  # drawn loosely
        ((0.1, 0.15, 0.8, 0.4), None),  # the torso
        ((0.2, 0, 0.6, 0.18), None),  # the head
        ((0.1, 0.5, 0.8, 0.5), None),  # the legs
        ((2.5, 0, 1, 1), None),  # nobody
    ],
)
def test_only_the_whole_of_a_person_is_one(models, part, group):
    pixels, (truth,) = draw_frame(Scene(courtyard().reduce(2), (WALKER,), 4), 15)
    box = np.multiply(part, truth.wearer[2:] * 2) + np.r_[truth.wearer[:2], 0, 0]
    assert group_of(pixels, tuple(box)) == group


def test_a_motorbike_is_a_vehicle_but_not_its_wheel_nor_a_face(models):
    motorbike = data.stereo_motorcycle()[0]
    assert group_of(motorbike, (115, 70, 575, 385)) == "vehicle"
    assert group_of(motorbike, (500, 270, 190, 185)) is None
    assert group_of(data.astronaut(), (160, 20, 130, 200)) is None
