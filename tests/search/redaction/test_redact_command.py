import av
import numpy as np
import pytest
from django.core.management import CommandError, call_command

from search.redaction.plans import Plan, PlannedPerson, as_rows
from tests.indexing.tracking.scenes import box_of
from tests.search.redaction.crossing import (
    FRAME,
    FRAMES,
    SUBJECT,
    film_crossing,
    frames_of,
    shows_only_the_subject,
)

KEEP = ",".join(map(str, box_of(SUBJECT, FRAME)))


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """With sound, and a title."""
    folder = tmp_path_factory.mktemp("redact")
    silent = film_crossing(folder / "plain.mp4")
    with av.open(silent) as plain, av.open(folder / "crossing.mp4", "w") as output:
        output.metadata["title"] = "Private title"
        pictures = output.add_stream_from_template(plain.streams.video[0])
        sound = output.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), "f4"), "fltp", "mono")
        silence.sample_rate = 8000
        output.mux([*sound.encode(silence), *sound.encode(None)])
        for packet in filter(lambda each: each.size, plain.demux(video=0)):
            packet.stream = pictures
            output.mux(packet)
    return folder / "crossing.mp4"


def redact(video, out, frame=FRAME, keep=KEEP):
    call_command("redact", str(video), f"--frame={frame}", f"--keep={keep}", f"--out={out}")


def test_only_the_subject_is_left_and_nothing_else_of_the_file(models, video, tmp_path):
    redact(video, out := tmp_path / "out.mp4")
    frames = frames_of(out)
    assert np.shape(frames) == (FRAMES, 270, 480, 3)
    assert all(shows_only_the_subject(pixels, frame) for frame, pixels in enumerate(frames))
    with av.open(out) as container:
        assert [each.codec_context.name for each in container.streams] == ["h264"]
        assert container.duration / av.time_base == pytest.approx(3)
    assert b"Private title" in video.read_bytes() and b"Private title" not in out.read_bytes()


@pytest.mark.parametrize(
    ("person", "words"),
    [
        ({"is_candidate": True}, "more than one person, so everyone is obscured"),
        ({}, "Nobody was found"),
        ({"is_subject": True, "unsure": [[3, 5]]}, "hard to follow on frames 3 to 5"),
    ],
)
def test_doubts_are_told(video, tmp_path, monkeypatch, capsys, person, words):
    planned = PlannedPerson(1, as_rows([[0, 0, 0, 9, 9]]), **person)
    plan = Plan(range(FRAMES), (480, 270), (planned,))
    monkeypatch.setattr("search.redaction.planning.plan_stretch", lambda *_given: plan)
    redact(video, tmp_path / "out.mp4")
    assert words in capsys.readouterr().err


def test_without_the_models_nothing_is_written(video, tmp_path):
    with pytest.raises(CommandError, match=r"cannot be hidden.*fetch_models"):
        redact(video, tmp_path / "out.mp4")
    assert not list(tmp_path.iterdir())


def test_bad_input_is_named_and_nothing_is_lost(video, tmp_path):
    (out := tmp_path / "out.mp4").write_text("earlier")
    for words, arguments in [
        ("frames 0 to 29", (video, out, 30)),
        ("frames 0 to 29", (video, out, -1)),
        ("not a box", (video, out, 0, "1,2,3")),
        ("outside the picture", (video, out, 0, "480,0,10,10")),
        ("would replace", (video, video)),
        ("No such file", (tmp_path / "none.mp4", out)),
    ]:
        with pytest.raises(CommandError, match=words):
            redact(*arguments)
    assert out.read_text() == "earlier"
