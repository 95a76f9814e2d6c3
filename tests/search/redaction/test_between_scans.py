"""Someone who is in view only on frames that the detector was not due to see."""

import numpy as np
import pytest

from indexing.demo.backdrops import courtyard
from indexing.demo.scenes import Scene, draw_frame
from indexing.media.encoding import Mp4Writer
from indexing.media.survey import survey_video
from search.redaction import watching
from search.redaction.films import shown_frames
from search.redaction.planning import plan_stretch
from search.redaction.subject import Kept
from tests.indexing.tracking.scenes import BLUE, RED, box_of, walk
from tests.search.redaction.crossing import painted

RATE, FRAMES, SEEN_ON = 25, range(7), 4  # frames 0, 3 and 6 are due
SUBJECT, BRIEF = walk(RED, (0, 1), 150, 150), walk(BLUE, (0, 1), 330, 330)


@pytest.mark.parametrize("pan", [0, 8], ids=["still camera", "moving camera"])
def test_someone_on_one_frame_between_scans_is_hidden(models, tmp_path, monkeypatch, pan):
    backdrop, path = courtyard().resize((480, 270)), tmp_path / "brief.mp4"
    with Mp4Writer(path, 420, 270) as film:
        for frame in FRAMES:
            scene = Scene(backdrop, (SUBJECT, BRIEF)[: 1 + (frame == SEEN_ON)], 1, RATE)
            film.add(draw_frame(scene, frame)[0][:, pan * frame :][:, :420], 1 / RATE)
    scanned, scan = [], watching.scan_out_of_turn
    monkeypatch.setattr(
        watching, "scan_out_of_turn", lambda frame: scanned.append(frame.number) or scan(frame)
    )
    survey = survey_video(path)
    plan = plan_stretch(path, survey, FRAMES, Kept.on_one_frame(0, box_of(SUBJECT, 0)))

    pixels = dict(shown_frames(path, survey, FRAMES, plan))[SEEN_ON]
    shift = np.array([pan * SEEN_ON, 0, 0, 0])
    assert painted(pixels, box_of(BRIEF, 0) - shift) == 1
    assert painted(pixels, box_of(SUBJECT, 0) - shift) < 0.2
    assert scanned == [SEEN_ON]
