"""Every kind of video gives the right frame for each number, at the right time, however read."""

import random
from datetime import datetime
from fractions import Fraction
from functools import partial

import av
import numpy as np
import pytest

from indexing.media import packets
from indexing.media.file_types import is_still
from indexing.media.survey import survey_video
from indexing.media.video import read_frame
from indexing.media.viewing import viewing_copy, viewing_pieces
from tests.indexing.media.footage import (
    HEIGHT,
    WIDTH,
    assert_same,
    number_in,
    numbered,
    read,
    write_dav,
    write_video,
)
from tests.indexing.media.holders import write_hx, write_multipart


def kind(container, codec="libx264", **details):
    return partial(write_video, container=container, codec=codec, **details)


B_FRAMES = {"bf": "2"}
KINDS = {
    "mp4": kind("mp4"),
    "mp4, sound first": kind("mp4", sound="aac"),
    "mp4, open groups": kind("mp4", settings={"x264-params": "open-gop=1"}),
    "mp4, ten bits": kind("mp4", pixel_format="yuv420p10le"),
    "mp4, interlaced": kind("mp4", settings={"x264-params": "tff=1"}),
    "mp4, fragmented": kind("ismv"),
    "mov, hevc with a-law": kind("mov", "libx265", sound="pcm_alaw"),
    "3gp": kind("3gp", "mpeg4"),
    "matroska": kind("matroska"),
    "webm": kind("webm", "libvpx-vp9"),
    "avi, mpeg-4": kind("avi", "mpeg4", settings=B_FRAMES),
    "avi, h.264": kind("avi"),
    "avi, motion jpeg": kind("avi", "mjpeg", pixel_format="yuvj420p"),
    "wmv": kind("asf", "wmv2"),
    "flv": kind("flv"),
    "flv, sorenson": kind("flv", "flv"),
    "mxf": kind("mxf", "mpeg2video", settings=B_FRAMES),
    "transport stream": kind("mpegts", sound="aac"),
    "transport stream, hevc": kind("mpegts", "libx265"),
    "transport stream, intra refresh": kind("mpegts", settings={"intra-refresh": "1", "bf": "0"}),
    "program stream": kind("mpeg"),
    "program stream, mpeg-2": kind("vob", "mpeg2video", settings=B_FRAMES),
    "dav": write_dav,
    "dav, hevc with sound": partial(write_dav, codec="libx265", sound=True, late=640),
    "dav, with a file header": partial(write_dav, head=b"DAHUA".ljust(1024, b"\0"), late=310),
    "dav, after an index": partial(write_dav, head=b"DHII".ljust(5000, b"\0"), sound=True),
    "mp4, odd colour matrix": kind(
        "mp4", pixel_format="yuv420p10le", settings={"x264-params": "colormatrix=bt2020c"}
    ),
    "raw h.264": kind("h264"),
    "raw h.264, in order": kind("h264", settings={"bf": "0"}),
    "raw hevc": kind("hevc", "libx265"),
    "raw mpeg-1": kind("mpeg1video", "mpeg1video", settings=B_FRAMES),
    "raw mpeg-2": kind("mpeg2video", "mpeg2video", settings=B_FRAMES),
    "raw motion jpeg": kind("mjpeg", "mjpeg", pixel_format="yuvj420p"),
    "hx": write_hx,
    "hx, hevc": partial(write_hx, codec="libx265"),
    "multipart": write_multipart,
    "multipart, careless": partial(
        write_multipart, head=b"HTTP/1.0 200 OK\r\n\r\n", header=lambda *_: ""
    ),
    "gif": kind("gif", "gif", pixel_format="rgb8"),
}


@pytest.fixture(scope="module", params=KINDS)
def video(request, tmp_path_factory):
    path = KINDS[request.param](tmp_path_factory.mktemp("video") / "no-extension")
    return path, survey_video(path)


def test_frames_have_their_own_numbers_and_times(video):
    path, survey = video
    frames, lost = read(path, survey)
    assert not is_still(path.name, path)
    assert [number_in(pixels) for pixels in frames.values()] == list(frames) == list(range(50))
    assert survey.times == pytest.approx(np.arange(50) / 25, abs=1e-3)
    assert survey.duration == pytest.approx(2, abs=1e-3)
    assert (survey.width, survey.height) == (WIDTH, HEIGHT)
    assert (lost, survey.missing) == ([], ())
    assert len(survey.warnings) == (survey.assumed_frame_rate is not None)


def test_a_frame_is_the_same_whether_sampled_sliced_or_sought(video):
    path, survey = video
    frames, _ = read(path, survey)
    on_ticks = {frame: frames[frame] for frame in (0, 7, 13, 19, 25, 32, 38, 44)}
    for slices in (None, [range(11), range(11, 25), range(25, 39), range(39, 50)]):
        samples, lost = read(path, survey, 4, slices)
        assert_same(samples, on_ticks)
        assert lost == []
    order = [*random.Random(0).sample(range(50), 10), 49, 22, 23, 24, 25, 25, 24]
    assert [n for n in order if not np.array_equal(read_frame(path, survey, n), frames[n])] == []


def test_a_seek_does_not_read_the_file_from_its_start(video, monkeypatch):
    path, survey = video
    numbers = []

    def watched(*arguments, original=packets._numbered, **options):
        for number, packet in original(*arguments, **options):
            numbers.append(number)
            yield number, packet

    monkeypatch.setattr(packets, "_numbered", watched)
    read(path, survey, slices=[range(49, 50)])
    assert min(numbers) > 0 or len(survey.key_frames) == 1


def test_the_viewing_copy_shows_each_frame_at_its_time(video, tmp_path):
    path, survey = video
    assert len(viewing_pieces(survey)) == 1
    with av.open(viewing_copy(path, survey, 0, tmp_path)) as copy:
        frames = list(copy.decode(video=0))
        assert copy.streams.video[0].codec_context.name == "h264"
    assert frames[0].format.name in ("yuv420p", "yuvj420p")
    assert [number_in(frame.to_ndarray(format="rgb24")) for frame in frames] == list(range(50))
    assert [frame.time for frame in frames] == pytest.approx(survey.times, abs=1e-3)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_turned_and_mirrored_video_comes_out_upright(tmp_path, turns, mirrored):
    path = write_video(
        tmp_path / "video",
        numbers=range(5),
        size=(HEIGHT, WIDTH) if turns % 2 else (WIDTH, HEIGHT),
        draw=lambda n: np.rot90(numbered(n)[:, :: -1 if mirrored else 1], -turns),
        prepare=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    survey = survey_video(path)
    pixels = read_frame(path, survey, 3)
    assert pixels.shape == (survey.height, survey.width, 3) == (HEIGHT, WIDTH, 3)
    assert number_in(pixels) == 3


@pytest.mark.parametrize(
    ("stored", "pixel_aspect"), [((WIDTH, HEIGHT // 2), "1/2"), ((WIDTH // 2, HEIGHT), "2")]
)
def test_pixels_are_stretched_to_square_and_never_shrunk(tmp_path, stored, pixel_aspect):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)

    path = write_video(tmp_path / "video", numbers=range(5), size=stored, prepare=prepare)
    survey = survey_video(path)
    assert read_frame(path, survey, 3).shape == (HEIGHT, WIDTH, 3)
    assert not survey.assumed_square_pixels


def test_combing_is_removed(tmp_path):
    def combed(number):
        pixels = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        pixels[0::2, 20:60] = pixels[1::2, 100:140] = 255  # it moved between the two fields
        return pixels

    settings = {"x264-params": "tff=1"}
    path = write_video(tmp_path / "video", numbers=range(5), settings=settings, draw=combed)
    pixels = read_frame(path, survey_video(path), 2)[:-1]
    assert pixels[:, 24:56].min() > 200
    assert pixels[:, 104:136].max() < 50


@pytest.mark.parametrize("container", ["mp4", "matroska", "mpegts", "flv"])
def test_times_come_from_timestamps_and_count_from_the_first_frame(tmp_path, container):
    numbers = [100, 110, 120, *range(130, 150), 200, 201, 202]
    path = write_video(tmp_path / "video", container, numbers=numbers)
    survey = survey_video(path)
    assert survey.times == pytest.approx((np.array(numbers) - 100) / 25)
    assert survey.warnings == ()
    samples, _ = read(path, survey, 2)
    assert [number_in(pixels) for pixels in samples.values()] == [100, 120, 130, 138, 200]


@pytest.mark.parametrize("container", ["mpegts", "h264"])
def test_recordings_joined_end_to_end_keep_their_order_and_the_first_size(tmp_path, container):
    first = write_video(tmp_path / "first", container, numbers=range(40))
    second = write_video(
        tmp_path / "second", container, size=(264, 216), draw=lambda n: numbered(n + 40)
    )
    path = tmp_path / "joined"
    path.write_bytes(first.read_bytes() + second.read_bytes())
    survey = survey_video(path)
    frames, lost = read(path, survey)
    assert [number_in(pixels) for pixels in frames.values()] == list(range(90))
    assert {pixels.shape for pixels in frames.values()} == {(HEIGHT, WIDTH, 3)}
    assert survey.times == pytest.approx(np.arange(90) / 25)
    assert lost == []
    assert np.array_equal(read_frame(path, survey, 70), frames[70])
    assert any("clock goes back" in each for each in survey.warnings) == (container == "mpegts")


def test_a_raw_stream_runs_at_its_own_rate(tmp_path):
    survey = survey_video(write_video(tmp_path / "video", "h264", rate=6, numbers=range(12)))
    assert (survey.duration, survey.assumed_frame_rate) == (pytest.approx(2), None)


def test_an_assumed_rate_is_stated_and_can_be_corrected(tmp_path):
    path = write_video(tmp_path / "video", "mjpeg", "mjpeg", pixel_format="yuvj420p", rate=5)
    assumed, corrected = survey_video(path), survey_video(path, frame_rate=5)
    assert assumed.assumed_frame_rate == 25
    assert "25 frames a second was assumed" in assumed.warnings[0]
    assert corrected.times == pytest.approx(np.arange(50) / 5)
    assert (corrected.assumed_frame_rate, corrected.warnings) == (None, ())


def test_an_assumed_shape_is_stated_and_can_be_corrected(tmp_path):
    path = write_video(tmp_path / "video", "h264", size=(960, 1080), numbers=range(2))
    assumed, corrected = survey_video(path), survey_video(path, aspect=16 / 9)
    assert assumed.assumed_square_pixels
    assert "960 x 1080 square pixels were assumed" in assumed.warnings[0]
    assert read_frame(path, assumed, 1).shape == (1080, 960, 3)
    assert read_frame(path, corrected, 1).shape == (1080, 1920, 3)
    assert (corrected.assumed_square_pixels, corrected.warnings) == (False, ())


@pytest.mark.parametrize("value", [0, -1, float("nan"), float("inf")])
def test_a_correction_must_be_a_positive_number(tmp_path, value):
    with pytest.raises(ValueError, match="frame rate"):
        survey_video(tmp_path, frame_rate=value)


def test_a_dahua_file_gives_its_recording_time(tmp_path):
    assert survey_video(write_dav(tmp_path / "b")).recorded == datetime(2026, 3, 9, 14, 5, 20)
    assert survey_video(write_video(tmp_path / "c")).recorded is None


def test_names_and_titles_do_not_matter(tmp_path):
    path = tmp_path / "Камера 1 [M] 12:30:00 100%d.JPG"
    write_video(path, "avi", "mpeg4", metadata={"title": "cafe!"})
    path.write_bytes(path.read_bytes().replace(b"cafe!", "café!".encode("latin-1")))
    assert not is_still(path.name, path)
    assert survey_video(path).frame_count == 50
