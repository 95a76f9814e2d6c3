import base64
import io

import av
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from indexing.media.pictures import read_picture
from indexing.media.survey import survey_video
from indexing.media.viewing import (
    Piece,
    viewing_copy,
    viewing_pieces,
    widened_for_copying,
    write_clip,
)
from tests.indexing.media.footage import HEIGHT, WIDTH, number_in, numbered, overwrite, write_video

SEEK_THEN_PLAY = """async ([encoded, time]) => {
    const video = document.body.appendChild(document.createElement("video"));
    const until = (event) => new Promise((resolve, reject) => {
        video.addEventListener(event, resolve);
        video.onerror = () => reject(new Error(video.error.message));
        setTimeout(() => reject(new Error(`no ${event} event`)), 60_000);
    });
    video.muted = true;
    video.src = `data:video/mp4;base64,${encoded}`;
    await until("loadeddata");
    video.playbackRate = 16;
    await Promise.all([until("ended"), video.play()]);
    video.requestVideoFrameCallback(function watch(_, frame) {
        if (Math.abs(frame.mediaTime - time) < 0.1) video.dispatchEvent(new Event("shown"));
        else video.requestVideoFrameCallback(watch);
    });
    video.currentTime = time;
    // A busy browser may not report a frame that it shows, so ask for it again.
    const asking = setInterval(() => (video.currentTime = time), 2000);
    await until("shown");
    clearInterval(asking);
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
    canvas.getContext("2d").drawImage(video, 0, 0);
    return canvas.toDataURL().split(",")[1];
}"""


def shown(path):
    with av.open(path) as copy:
        return [(frame.time, frame.to_ndarray(format="rgb24")) for frame in copy.decode(video=0)]


def test_an_original_that_plays_is_served_as_it_is(tmp_path):
    path = write_video(tmp_path / "video", numbers=range(100), rate=5)
    survey = survey_video(path)
    assert viewing_pieces(survey) == [Piece(0, 0, 20)]
    assert viewing_copy(path, survey, 0, tmp_path / "cache") == path
    with pytest.raises(IndexError):
        viewing_copy(path, survey, 1, tmp_path / "cache")


@pytest.mark.parametrize(
    ("details", "is_copied"),
    [
        ({}, True),
        ({"container": "mpegts"}, True),
        ({"container": "h264"}, True),
        ({"rate": 2, "settings": {"g": "100", "sc_threshold": "0"}}, False),
        ({"codec": "mpeg4"}, False),
    ],
)
def test_a_clip_is_copied_from_a_near_key_frame_or_else_encoded(tmp_path, details, is_copied):
    path = write_video(tmp_path / "video", **details)
    survey, original = survey_video(path), shown(path)
    for asked in (range(15, 30), range(17, 22), range(41, 50)):
        frames = widened_for_copying(survey, asked)
        assert frames.start <= asked.start and asked.stop <= frames.stop
        assert is_copied or frames == asked
        write_clip(path, survey, frames, tmp_path / "clip")
        times, pictures = zip(*shown(tmp_path / "clip"), strict=True)
        assert [number_in(each) for each in pictures] == list(frames)
        assert times == pytest.approx(survey.times[frames] - survey.times[frames.start], abs=1e-4)
        assert np.array_equal(pictures, [original[n][1] for n in frames]) or not is_copied


@pytest.mark.parametrize(
    "details",
    [
        {"container": "mpegts"},
        {"container": "mpegts", "settings": {"x264-params": "open-gop=1"}},
        {"container": "matroska", "settings": {"g": "250"}},
        {"size": (175, 143), "pixel_format": "yuv444p"},
    ],
    ids=["remuxed", "open groups", "one key frame", "odd size"],
)
def test_pieces_follow_on_and_each_starts_at_its_own_zero(tmp_path, details):
    numbers = [*range(60), *range(70, 120)]
    path = write_video(tmp_path / "video", numbers=numbers, rate=5, **details)
    survey = survey_video(path)
    pieces = viewing_pieces(survey)
    assert len(pieces) > 2
    assert [each.start for each in pieces] == [0, *(each.end for each in pieces[:-1])]
    assert pieces[-1].end == survey.duration
    seen = [
        (piece.start + time, number_in(pixels))
        for place, piece in enumerate(pieces)
        for time, pixels in shown(viewing_copy(path, survey, place, tmp_path / "cache"))
    ]
    assert seen == [(pytest.approx(number / 5), number) for number in numbers]


def test_a_lost_frame_is_black_and_the_rest_still_play(tmp_path):
    path = write_video(tmp_path / "video", settings={"bf": "0"})
    at = survey_video(path).packets["position"]
    overwrite(path, at[22], at[24])
    frames = shown(viewing_copy(path, survey_video(path), 0, tmp_path))
    assert [n for n, (_, pixels) in enumerate(frames) if pixels.max() < 20] == [22, 23]
    assert [number_in(pixels) for _, pixels in frames[24:]] == list(range(24, 50))


def test_a_copy_is_kept_until_the_video_is_corrected(tmp_path):
    path = write_video(tmp_path / "video", "h264")
    copy = viewing_copy(path, survey_video(path), 0, tmp_path)
    made = copy.stat().st_ino
    assert viewing_copy(path, survey_video(path), 0, tmp_path).stat().st_ino == made
    corrected = survey_video(path, frame_rate=10, aspect=2)
    time, pixels = shown(viewing_copy(path, corrected, 0, tmp_path))[10]
    assert (time, pixels.shape, number_in(pixels)) == (1, (144, 288, 3), 10)


def test_chromium_plays_each_kind_of_copy_and_shows_the_right_frame(tmp_path, chromium_path):
    sideways = {
        "size": (HEIGHT, WIDTH),
        "draw": lambda number: np.rot90(numbered(number)),
        "prepare": lambda stream: stream.set_display_rotation(-90),
    }
    kinds = [
        ("original", sideways),
        ("remux", {"container": "mpegts"}),
        ("encode", {"container": "mov", "codec": "libx265", "sound": "pcm_alaw", **sideways}),
    ]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium_path).new_page()
        for playback, details in kinds:
            path = write_video(tmp_path / playback, rate=5, **details)
            survey = survey_video(path)
            pieces = viewing_pieces(survey)
            copy = viewing_copy(path, survey, len(pieces) - 1, tmp_path / "cache")
            time = survey.times[41] - pieces[-1].start + 0.01
            png = page.evaluate(
                SEEK_THEN_PLAY, [base64.b64encode(copy.read_bytes()).decode(), time]
            )
            pixels = read_picture(io.BytesIO(base64.b64decode(png)))
            assert survey.playback == playback
            assert (pixels.shape, number_in(pixels)) == ((HEIGHT, WIDTH, 3), 41)
