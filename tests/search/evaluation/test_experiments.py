import re

import pytest
from django.core.management import CommandError, call_command

from indexing.engine.profiles import DEFAULT, PAPER
from search.evaluation.experiments import BIG_PAPER
from search.evaluation.images import text_pictures
from search.evaluation.trials import run_trial
from tests.footage import badge_box


@pytest.mark.parametrize("profile", [PAPER, DEFAULT])
def test_text_on_white_has_no_votes_in_the_background(profile):
    trial = run_trial(text_pictures(chequered=False), profile)
    assert trial.found == 10 and trial.background_share == 0


def test_a_chequerboard_needs_the_larger_forest():
    footage = text_pictures(chequered=True)
    small, large, default = (run_trial(footage, each) for each in (PAPER, BIG_PAPER, DEFAULT))
    assert 4 <= small.found < large.found == default.found == 10
    assert small.background_share > large.background_share > default.background_share


def test_the_command_writes_figures_and_a_table(tmp_path, badge_video):
    box = ",".join(map(str, badge_box(25)))
    call_command("experiments", tmp_path, "--video", badge_video, "--frame", "25", "--box", box)
    table = (tmp_path / "results.md").read_text().splitlines()
    assert len(table) == 7 and "120 frames" in table[6]
    measured = [line.split("|")[3:5] for line in table[2:6]]  # not the published column
    paper, default = (
        [int(re.match(r" (\d+) of 10;", cell)[1]) for cell in column]
        for column in zip(*measured, strict=True)
    )
    assert default == [10] * 4
    assert paper[1] == paper[3] == 10 and 4 <= paper[2] < 10
    assert len(list(tmp_path.glob("*.png"))) == 10


def test_a_frame_that_the_video_lacks_is_refused(tmp_path, badge_video):
    options = "--video", badge_video, "--frame", "999", "--box", "0,0,40,40"
    with pytest.raises(CommandError, match="frames 0 to 119"):
        call_command("experiments", tmp_path, *options)
