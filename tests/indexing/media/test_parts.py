"""Every frame in a video's file is in some part, at its true time, or is counted as unread."""

import re
import struct

import av
import numpy as np
import pytest

from indexing.media.file_types import is_still
from indexing.media.parts import FIRST
from indexing.media.survey import Survey, survey_video
from indexing.media.video import read_frame
from indexing.media.viewing import viewing_copy
from tests.indexing.media import holders
from tests.indexing.media.footage import (
    HEIGHT,
    WIDTH,
    number_in,
    overwrite,
    read,
    write_dav,
    write_video,
)

NOISE = np.random.default_rng(0).bytes(60_000)


def surveys(path, part=FIRST):
    survey = survey_video(path, part)
    return [survey, *(each for further in survey.further_parts for each in surveys(path, further))]


def shown(path, survey):
    return [number_in(pixels) for pixels in read(path, survey)[0].values()]


def played(path, survey):
    with av.open(viewing_copy(path, survey, 0, path.parent)) as copy:
        return [number_in(frame.to_ndarray(format="rgb24")) for frame in copy.decode(video=0)]


def short(path, first, container="mp4", codec="libx264"):
    return write_video(path, container, codec, numbers=range(14), draw=holders.from_number(first))


@pytest.mark.parametrize("container", ["mp4", "matroska", "mpegts", "avi"])
def test_each_stream_is_a_part(tmp_path, container):
    sources = [short(tmp_path / str(n), n, codec="mpeg2video") for n in (0, 50, 100)]
    path = holders.remuxed(tmp_path / "video", sources, container)
    found = surveys(path)
    assert [each.part.label for each in found] == ["", "stream 2", "stream 3"]
    for survey, first in zip(found, (0, 50, 100), strict=True):
        assert shown(path, survey) == played(path, survey) == list(range(first, first + 14))
        assert (survey.warnings, survey.unread_seconds) == ((), 0)


@pytest.mark.parametrize(
    "containers",
    [
        ("mp4", "mp4", "mov"),
        ("ismv", "ismv", "mp4"),
        ("matroska", "matroska", "matroska"),
        ("avi", "avi", "avi"),
        ("mp4", "matroska", "mp4"),
    ],
    ids="+".join,
)
def test_files_joined_byte_for_byte_are_all_read(tmp_path, containers):
    path = tmp_path / "joined"
    files = (
        short(tmp_path / "one", 14 * n, each, ("libx264", "mpeg4")[n % 2])
        for n, each in enumerate(containers)
    )
    path.write_bytes(b"".join(each.read_bytes() for each in files))
    numbers, times = [], []
    for survey in surveys(path):
        survey.save(tmp_path / "table")
        survey = Survey.load(tmp_path / "table")
        numbers += shown(path, survey)
        times += list(survey.part.after + survey.times)
        assert played(path, survey) == shown(path, survey)
        assert survey.unread_seconds == 0
    assert numbers == list(range(42))
    assert times == pytest.approx(np.arange(42) / 25, abs=1e-3)


@pytest.mark.parametrize("flags", ["", "+default_base_moof+global_sidx"])
@pytest.mark.parametrize(
    ("start", "end", "noise"), [(-100, 412, False), (-100, 412, True), (110, 180, False)]
)
def test_a_fragmented_mp4_is_read_past_a_bad_sector(tmp_path, flags, start, end, noise):
    path = holders.write_fragments(tmp_path / "video", flags)
    third = [found.start() - 4 for found in re.finditer(b"moof", path.read_bytes())][2]
    overwrite(path, third + start, third + end, noise=noise)
    (survey,) = surveys(path)
    numbers = [*range(24), *range(36, 50)]
    assert survey.times == pytest.approx(np.array(numbers) / 25)
    assert survey.missing == (pytest.approx((24 / 25, 36 / 25)),)
    assert shown(path, survey)[24:] == numbers[24:]
    assert number_in(read_frame(path, survey, 30)) == 42


@pytest.mark.parametrize("container", ["mp4", "matroska", "avi", "mpegts"])
def test_unknown_bytes_are_counted_as_unread_and_padding_is_not(tmp_path, container):
    path = write_video(tmp_path / "video", container)
    whole = path.read_bytes()
    path.write_bytes(whole + NOISE.replace(b"G", b"g"))
    survey = survey_video(path)
    assert survey.unread_seconds > 0.5
    assert "gave no frames, and are not searched" in survey.warnings[-1]
    path.write_bytes(whole + bytes(len(NOISE)))
    assert survey_video(path).unread_seconds == 0


@pytest.mark.parametrize(("skipped", "kept", "hidden"), [(0, 0.6, 1.4), (1.2, 0.8, 1.2), (0, 2, 0)])
def test_frames_that_an_edit_list_hides_are_counted_as_unread(tmp_path, skipped, kept, hidden):
    path = write_video(tmp_path / "video", settings={"bf": "0"})
    row = path.read_bytes().index(b"elst") + 12
    with path.open("r+b") as file:
        file.seek(row)
        file.write(struct.pack(">II", round(kept * 1000), round(skipped * 12800)))
    survey = survey_video(path)
    assert survey.duration == pytest.approx(kept)
    assert survey.unread_seconds == pytest.approx(hidden)
    assert ["edit list" in each for each in survey.warnings] == [True] * bool(hidden)


@pytest.mark.parametrize(
    ("container", "codec"), [("mpegts", "libx264"), ("mpeg2video",) * 2, ("mjpeg",) * 2]
)
def test_a_picture_that_grows_much_is_read_at_its_larger_size(tmp_path, container, codec):
    path, form = tmp_path / "video", "yuvj420p" if codec == "mjpeg" else "yuv420p"
    pieces = (
        write_video(path, container, codec, numbers=range(14), size=size, pixel_format=form)
        for size in [(48, 32), (WIDTH, HEIGHT), (48, 32)]
    )
    path.write_bytes(b"".join(each.read_bytes() for each in pieces))
    survey = survey_video(path)
    assert (survey.width, survey.height) == (WIDTH, HEIGHT)
    assert read_frame(path, survey, 3).shape == (HEIGHT, WIDTH, 3)


@pytest.mark.parametrize("format", ["WEBP", "PNG", "AVIF"])
def test_an_animation_is_a_video(tmp_path, format):
    path = tmp_path / f"animation.{format.lower()}"
    path.write_bytes(holders.pages([5, 6, 7], format, duration=[2000, 40, 500]))
    (survey,) = surveys(path)
    assert not is_still(path.name, path)
    assert [*survey.times, survey.duration] == pytest.approx([0, 2, 2.04, 2.54])
    assert shown(path, survey) == played(path, survey) == [5, 6, 7]
    assert number_in(read_frame(path, survey, 2)) == 7


def test_a_multipart_stream_keeps_the_cameras_own_times(tmp_path):
    path = holders.write_multipart(
        tmp_path / "video", header=lambda n, _: f"X-Timestamp: {1_700_000_000 + n / 5:.6f}\r\n"
    )
    survey = survey_video(path)
    assert survey.times == pytest.approx(np.arange(50) / 5, abs=1e-5)
    assert survey.assumed_frame_rate is None


@pytest.mark.parametrize(
    ("tags", "sound", "seconds"),
    [
        ({"com.android.capture.fps": "0.500000"}, None, 2),
        ({"com.android.capture.fps": "240.000000"}, "aac", 1 / 240),
        ({"com.android.capture.fps": "60.000000"}, "aac", 1 / 25),  # slowed by dim light
        ({"com.android.capture.fps": "30.000000"}, None, 1 / 25),
        ({"com.android.capture.fps": "nan"}, None, 1 / 25),
        ({"com.apple.photos.captureMode": "Time-lapse"}, None, 1 / 2),
    ],
)
def test_slow_motion_and_time_lapse_keep_real_time(tmp_path, tags, sound, seconds):
    path = tmp_path / "video"
    flags = {"movflags": "use_metadata_tags"}
    write_video(path, numbers=range(14), sound=sound, metadata=tags, options=flags)
    assert survey_video(path).times == pytest.approx(np.arange(14) * seconds, abs=1e-6)
    assert survey_video(path, frame_rate=10).duration == pytest.approx(1.4)


@pytest.mark.parametrize("container", ["mp4", "matroska", "mpegts"])
@pytest.mark.parametrize("delay", [0, 1.5])
def test_a_picture_may_start_after_the_sound(tmp_path, container, delay):
    sources = [write_video(tmp_path / "sound", sound="aac"), short(tmp_path / "picture", 0)]
    path = holders.remuxed(tmp_path / "video", sources, container, shifts=[0, delay])
    assert survey_video(path).picture_delay == pytest.approx(delay, abs=0.15 if delay else 0)


@pytest.mark.parametrize("hours", [1, -1])
def test_a_dav_runs_on_through_a_change_of_the_clocks(tmp_path, hours):
    data = bytearray(write_dav(tmp_path / "video").read_bytes())
    for found in list(re.finditer(rb"DHAV[\xfc\xfd]", data))[25:]:
        (clock,) = struct.unpack_from("<I", data, found.start() + 16)
        struct.pack_into("<I", data, found.start() + 16, clock + (hours << 12))
    (tmp_path / "video").write_bytes(data)
    survey = survey_video(tmp_path / "video")
    assert survey.times == pytest.approx(np.arange(50) / 25)
    assert survey.warnings == ()


@pytest.mark.parametrize(("size", "matrix"), [((1280, 720), "ITU709"), ((720, 576), "ITU601")])
def test_an_untagged_picture_has_the_colours_that_its_size_implies(tmp_path, size, matrix):
    green = av.VideoFrame.from_ndarray(np.full((*size[::-1], 3), (40, 200, 40), np.uint8), "rgb24")
    planes = green.reformat(format="yuv420p", dst_colorspace=matrix, dst_color_range="MPEG")
    with av.open(path := tmp_path / "video", "w", "mp4") as output:
        stream = output.add_stream("libx264", 25, {"preset": "ultrafast"})
        stream.width, stream.height = size
        untagged = av.VideoFrame.from_ndarray(planes.to_ndarray(), "yuv420p")
        output.mux([*stream.encode(untagged), *stream.encode()])
    assert read_frame(path, survey_video(path), 0)[9, 9] == pytest.approx((40, 200, 40), abs=4)


def test_an_mp4_that_was_cut_short_does_not_swallow_the_next(tmp_path):
    first = write_video(tmp_path / "first", options={"movflags": "faststart"}).read_bytes()
    path = tmp_path / "joined"
    path.write_bytes(first[:-5000] + short(tmp_path / "next", 100).read_bytes())
    cut, whole = surveys(path)
    assert "it ends early" in cut.warnings[0]
    assert shown(path, whole) == list(range(100, 114))


def test_a_transport_stream_of_another_programme_is_read_from_its_start(tmp_path):
    other = {"mpegts_start_pid": "900", "mpegts_pmt_start_pid": "800"}
    first = write_video(tmp_path / "first", "mpegts").read_bytes()
    path = write_video(tmp_path / "video", "mpegts", options=other, draw=holders.from_number(50))
    path.write_bytes(first + path.read_bytes())
    assert [n for each in surveys(path) for n in shown(path, each)] == list(range(100))
