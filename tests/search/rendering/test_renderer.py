import numpy as np
import pytest

from indexing.media.pictures import read_picture
from indexing.models import Video
from indexing.networks import detector
from indexing.networks.store import ModelsUnavailable
from indexing.tracking.steps import STEP
from search.models import Sighting, Track
from search.rendering.renderer import Renderer, plan_for
from search.rendering.shots import shot_of
from tests.footage import write_picture
from tests.indexing.tracking.scenes import RATE, box_of
from tests.search.redaction.crossing import (
    FRAME,
    FRAMES,
    STANDER,
    SUBJECT,
    film_crossing,
    frames_of,
    painted,
    shows_only_the_subject,
)


@pytest.fixture(scope="module")
def crossing_file(tmp_path_factory):
    return film_crossing(tmp_path_factory.mktemp("rendering") / "crossing.mp4")


@pytest.fixture
def crossing(command, crossing_file):
    command("ingest", crossing_file, "--no-visits")
    return Video.objects.get()


def badge_on(frame):
    x, y, width, height = box_of(SUBJECT, frame)
    return [x + width / 3, y + height / 4, width / 3, width / 3]


def badge_sighting(video, frame=FRAME):
    """Seen only for a second."""
    path = [[each / RATE, *badge_on(each)] for each in (FRAME - 5, FRAME + 5)]
    return Sighting(
        video=video, frame=frame, box=badge_on(FRAME), time=1.5, start=1, end=2, path=path
    )


def test_a_pattern_keeps_its_wearer_in_every_kind_of_picture(models, crossing, monkeypatch):
    shot = shot_of(badge_sighting(crossing))
    plain, redacted = Renderer(shot, redacted=False), Renderer(shot, redacted=True)
    stander = box_of(STANDER, FRAME)
    assert painted(read_picture(plain.picture()), stander) < 0.2
    assert shows_only_the_subject(read_picture(redacted.picture()), FRAME)
    x, y, width, height = np.rint(stander).astype(int)
    assert read_picture(redacted.heat_map())[y : y + height, x : x + width].std() < 2
    assert redacted.crop() != plain.crop()
    clip = frames_of(redacted.clip())
    assert len(clip) == FRAMES == len(frames_of(plain.clip()))
    assert all(shows_only_the_subject(pixels, frame) for frame, pixels in enumerate(clip))

    monkeypatch.delattr(detector, "detect")  # the plan is cached
    plan = plan_for(shot)
    everyone = [each.id for each in plan.people]
    reviewed = Renderer(shot, True, plan.edited({"revealed": everyone}))
    assert painted(read_picture(reviewed.picture()), stander) < 0.2


def test_a_track_shows_its_person_only_on_the_frames_that_it_keeps(models, crossing):
    steps = np.array([(n, n / RATE, box_of(SUBJECT, n), 1, 1) for n in range(10, 15)], STEP)
    shot = shot_of(Track(video=crossing, steps=steps.tobytes()), range(10, 20))
    frames = dict(Renderer(shot, redacted=True).frames())
    assert all(shows_only_the_subject(frames[frame], frame) for frame in range(10, 15))
    assert all(painted(frames[frame], box_of(SUBJECT, frame)) > 0.95 for frame in range(15, 20))


def test_a_still_is_redacted(models, command, crossing_file, tmp_path):
    write_picture(tmp_path / "yard.png", frames_of(crossing_file)[FRAME])
    command("ingest", tmp_path / "yard.png", "--no-visits")
    shot = shot_of(badge_sighting(Video.objects.get(), frame=0))
    assert shows_only_the_subject(Renderer(shot, redacted=True).pixels(), FRAME)


def test_without_the_models_a_redacted_picture_is_refused(crossing):
    shot = shot_of(badge_sighting(crossing))
    assert Renderer(shot, redacted=False).picture().exists()
    redacted = Renderer(shot, redacted=True)
    for make in (redacted.picture, redacted.crop, redacted.heat_map, redacted.clip):
        with pytest.raises(ModelsUnavailable):
            make()
