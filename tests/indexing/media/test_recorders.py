"""What recorders write: separate fields, their own clocks, long pauses, and no timestamps."""

from datetime import datetime

import av
import numpy as np
import pytest

from indexing.media.survey import survey_video
from indexing.media.video import read_frame
from indexing.media.viewing import viewing_copy, viewing_pieces
from tests.indexing.media.fields import write_fields
from tests.indexing.media.footage import (
    assert_same,
    number_in,
    overwrite,
    read,
    write_dav,
    write_video,
)


def numbers_played(path, survey, folder):
    numbers = []
    for piece in range(len(viewing_pieces(survey))):
        with av.open(viewing_copy(path, survey, piece, folder)) as copy:
            numbers += [number_in(each.to_ndarray(format="rgb24")) for each in copy.decode(video=0)]
    return numbers


@pytest.mark.parametrize("container", ["h264", "mpegts", "mp4", "matroska", "avi"])
def test_two_fields_make_one_frame(tmp_path, container):
    path = write_fields(tmp_path / "video", container)
    survey = survey_video(path)
    frames, lost = read(path, survey)
    assert [number_in(pixels) for pixels in frames.values()] == list(frames) == list(range(50))
    assert survey.times == pytest.approx(np.arange(50) / 25, abs=1e-3)
    assert (lost, survey.warnings) == ([], ())
    samples, lost = read(path, survey, 4, [range(20), range(20, 50)])
    assert_same(samples, {frame: frames[frame] for frame in (0, 7, 13, 19, 25, 32, 38, 44)})
    assert lost == []
    assert_same(frames, dict(sorted((n, read_frame(path, survey, n)) for n in range(49, -1, -1))))
    assert numbers_played(path, survey, tmp_path) == list(range(50))


def test_damage_to_a_second_field_is_damage_to_its_frame(tmp_path):
    path = write_fields(tmp_path / "video")
    second_field = int(survey_video(path).packets["position"][2 * 15 + 1])
    overwrite(path, second_field + 1000, second_field + 1100)
    assert read(path, survey_video(path), 2)[1] == [15]


def test_a_dahua_file_keeps_its_pauses_to_the_millisecond(tmp_path):
    numbers = [*range(30), *range(110, 130), *range(4000, 4020)]
    survey = survey_video(write_dav(tmp_path / "video", numbers=numbers, late=770))
    assert survey.times == pytest.approx(np.array(numbers) / 25, abs=1e-3)
    assert (survey.recorded, survey.warnings) == (datetime(2026, 3, 9, 14, 5, 20), ())


def test_a_dahua_file_that_starts_between_key_frames_says_so(tmp_path):
    path = write_dav(tmp_path / "video", first=5)
    survey = survey_video(path)
    assert number_in(read_frame(path, survey, 0)) == 12
    assert "first 7 frames cannot be decoded" in survey.warnings[0]


@pytest.mark.parametrize("noise", [False, True])
def test_a_hole_in_a_dahua_file_is_reported(tmp_path, noise):
    path = write_dav(tmp_path / "video", numbers=range(100), late=500, sound=True)
    at = survey_video(path).packets["position"]
    overwrite(path, at[30], at[48], noise=noise)
    survey = survey_video(path)
    assert survey.missing == (pytest.approx((1.2, 1.92), abs=1e-3),)
    assert number_in(read_frame(path, survey, 72)) == round(survey.times[72] * 25) == 90


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
@pytest.mark.parametrize(("days", "is_kept"), [(2, True), (9000, False)])
def test_a_long_pause_is_kept_and_a_clock_that_was_set_is_not(tmp_path, codec, days, is_kept):
    path = write_video(tmp_path / "short", "matroska", codec, numbers=range(24))
    with av.open(path) as short, av.open(tmp_path / "video", "w", "matroska") as output:
        stream = output.add_stream_from_template(short.streams.video[0])
        for number, packet in enumerate(each for each in short.demux() if each.size):
            packet.pts += (number >= 12) * days * 86_400_000
            packet.dts, packet.stream = number - 100, stream
            output.mux(packet)
    path = tmp_path / "video"
    survey = survey_video(path)
    assert survey.times[12] == pytest.approx(0.48 + is_kept * days * 86_400, abs=1e-3)
    assert any("is reset" in each for each in survey.warnings) != is_kept
    assert numbers_played(path, survey, tmp_path) == list(range(24))


def without_index(path):
    data = path.read_bytes()
    path.write_bytes(data[: data.rindex(b"idx1")] if data.startswith(b"RIFF") else data)
    return path


UNTIMED = {
    "raw h.264": {"container": "h264", "settings": {"bf": "0"}},
    "raw h.264, reordered": {"container": "h264"},
    "raw hevc": {"container": "hevc", "codec": "libx265"},
    "avi": {"container": "avi", "settings": {"bf": "0"}, "sound": "pcm_alaw"},
}


@pytest.mark.parametrize("hole", [(40, 44), (40, 65)])
@pytest.mark.parametrize("kind", UNTIMED)
def test_without_timestamps_the_rhythm_of_key_frames_measures_a_hole(tmp_path, kind, hole):
    path = without_index(write_video(tmp_path / "video", numbers=range(120), **UNTIMED[kind]))
    whole = survey_video(path)
    assert (whole.warnings, whole.missing) == ((), ())
    overwrite(path, *(int(whole.packets["position"][packet]) + 30 for packet in hole))
    survey = survey_video(path)
    frames, _ = read(path, survey)
    last = list(frames)[-30:]
    assert [number_in(frames[n]) for n in last] == list(range(90, 120))
    assert survey.times[last] == pytest.approx(np.arange(90, 120) / 25)
    assert survey.missing == (pytest.approx((np.array(hole) + 1) / 25, abs=0.09),)
    assert "are uncertain" in survey.warnings[-1]
    assert survey.doubts_after_loss(2) == []  # said once is enough


def test_a_hole_that_only_decoding_finds_also_casts_doubt_on_later_times(tmp_path):
    def damaged(container):
        path = write_video(tmp_path / container, container, "mpeg2video")
        size = path.stat().st_size
        overwrite(path, size * 4 // 10, size // 2, noise=True)
        survey = survey_video(path)
        assert read(path, survey)[1]
        return survey

    assert "times after 0:00.8 are uncertain" in damaged("mpeg2video").doubts_after_loss(0.8)[0]
    assert damaged("mpegts").doubts_after_loss(0.8) == []
