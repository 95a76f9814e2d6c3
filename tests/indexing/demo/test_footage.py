import numpy as np
import pytest
from PIL import Image

from indexing.demo.emblems import EMBLEMS, draw_emblem
from indexing.demo.footage import draw_demo, small_scene
from indexing.demo.scenes import draw_video
from indexing.media.survey import survey_video
from indexing.media.video import read_frame


def emblem_at(path, frame, box):
    """The design that the middle of the box is nearest to."""
    x, y, width, height = box
    picture = Image.fromarray(read_frame(path, survey_video(path), frame))
    seen = np.asarray(picture.resize((8, 8), box=(x, y, x + width, y + height)), float)

    def difference(name):
        design = draw_emblem(name)
        design = np.asarray(design.crop(design.getbbox()).resize((8, 8)), float)
        return np.abs(seen - design[..., :3])[2:-2, 2:-2].mean()

    nearest = min(EMBLEMS, key=difference)
    return nearest if difference(nearest) < 35 else None


@pytest.mark.parametrize("emblem", EMBLEMS)
def test_true_boxes_lie_on_the_emblem(tmp_path, emblem):
    path = tmp_path / "video.mp4"
    truth = draw_video(path, small_scene(emblem))
    assert [each.frame for each in truth] == list(range(10, 31))
    assert {emblem_at(path, each.frame, each.box) for each in truth[::10]} == {emblem}


def test_a_scene_is_filmed_to_the_same_bytes_each_time(tmp_path):
    for name in "ab":
        draw_video(tmp_path / name, small_scene())
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_the_first_search_is_for_an_emblem_that_every_camera_saw(tmp_path):
    demo = draw_demo(tmp_path)
    assert emblem_at(demo.query.source.path, demo.query.frame, demo.query.box) == "fox"
    assert all("fox" in {each.emblem for each in source.truth} for source in demo.sources)
    assert len({source.recorded.date() for source in demo.sources}) == 3
