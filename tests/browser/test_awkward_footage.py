"""However a video is stored, the page plays and shows the frame whose number it gives."""

import base64
import io
from fractions import Fraction

import numpy as np

from indexing.media.pictures import read_picture
from indexing.media.survey import survey_video
from tests.browser.steps import add_video
from tests.indexing.media.footage import (
    HEIGHT,
    WIDTH,
    number_in,
    numbered,
    overwrite,
    read,
    write_dav,
    write_video,
)

CANVAS = "document.querySelector('#viewport canvas').toDataURL()"
# The page's own callback was asked for first, so it has already put the number up.
WATCH_PLAYBACK = """() => {
    const video = document.querySelector("#viewport video");
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [176, 144];
    window.played = [];
    video.requestVideoFrameCallback(function note(_, { mediaTime }) {
        video.requestVideoFrameCallback(note);
        if (video.paused || video.seeking) return;
        const picture = new VideoFrame(video);
        canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
        // A busy browser may have gone on to the next frame by now.
        if (Math.abs(picture.timestamp / 1e6 - mediaTime) < 1e-3) {
            const frame = document.querySelector("#frame-number").valueAsNumber;
            played.push([frame, canvas.toDataURL()]);
        }
        picture.close();
    });
}"""
SPARSE_AND_LATE = [90_000 + n for n in (0, 9, 20, *range(24, 45))]


def sideways_and_squeezed(stream):
    stream.codec_context.sample_aspect_ratio = Fraction(2)
    stream.set_display_rotation(-90)


def write_growing(path):
    first = write_video(path, "h264", numbers=range(12)).read_bytes()
    second = write_video(path, "h264", numbers=range(12, 24), size=(264, 216)).read_bytes()
    path.write_bytes(first + second)


def write_sparse_and_late(path):
    write_video(
        path, "mpegts", numbers=SPARSE_AND_LATE, draw=lambda n: numbered(SPARSE_AND_LATE.index(n))
    )


def write_turned(path):
    details = {"size": (HEIGHT // 2, WIDTH), "prepare": sideways_and_squeezed}
    write_video(path, numbers=range(24), draw=lambda n: np.rot90(numbered(n)), **details)


def write_dahua(path):
    write_dav(path, "libx265", numbers=range(24), late=700)


def pixels_of(address):
    return read_picture(io.BytesIO(base64.b64decode(address.split(",")[1])))


def play_through(visitor, last_frame):
    """(the number that the page gave, the number in the picture), for the frames that it played."""
    visitor.wait_for_frame(0)
    visitor.page.evaluate(WATCH_PLAYBACK)
    for _ in range(5):  # a busy browser may drop every frame
        visitor.button("Play").click()
        visitor.wait_for_frame(last_frame)
        if played := visitor.page.evaluate("played"):
            return [(frame, number_in(pixels_of(picture))) for frame, picture in played]
        visitor.go_to_frame(0)
    raise AssertionError("no frame was played")


def test_the_page_plays_and_shows_the_frames_that_were_indexed(site, visit, tmp_path):
    visitor = visit("first")
    for write in (write_turned, write_sparse_and_late, write_growing, write_dahua):
        write(path := tmp_path / write.__name__)
        visitor.page.goto(f"{site.url}/videos/{add_video(site, path)['id']}/")
        assert [each for each in play_through(visitor, 23) if each[0] != each[1]] == [], path.name
        visitor.go_to_frame(13)
        indexed = read(path, survey_video(path))[0][13]
        assert indexed.shape == (HEIGHT, WIDTH, 3)
        assert np.array_equal(pixels_of(visitor.page.evaluate(CANVAS)), indexed), path.name


def test_playback_goes_on_past_damage_that_only_the_browser_finds(site, visit, tmp_path):
    path = write_video(tmp_path / "video", settings={"b-pyramid": "none"})
    survey = survey_video(path)
    packet = survey.packet_of_frame[16]  # neither sampled nor referred to
    start, end = survey.packets["position"][packet : packet + 2]
    overwrite(path, start + 5, end, noise=True)
    video = add_video(site, path)
    assert survey_video(path).playback == "original"

    visitor = visit("first", f"/videos/{video['id']}/")
    visitor.wait_for_frame(0)
    with visitor.page.expect_response(lambda response: "encoded=true" in response.url):
        visitor.button("Play").click()
    visitor.wait_for_frame(49)
