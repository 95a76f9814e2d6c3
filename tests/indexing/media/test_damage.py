"""Damage does not stop reading and is never passed over, and bad files are refused clearly."""

import av
import numpy as np
import pytest

from indexing.media.errors import UnreadableMedia
from indexing.media.survey import Survey, survey_video
from indexing.media.video import read_frame
from tests.indexing.media.footage import assert_same, number_in, overwrite, read, write_video

IN_ORDER = {"bf": "0"}
KINDS = [
    ("mp4", "libx264"),
    ("mp4", "libx265"),
    ("matroska", "libx264"),
    ("mpegts", "libx264"),
    ("mpegts", "libx265"),
    ("flv", "libx264"),
    ("avi", "mpeg4"),
    ("asf", "wmv2"),
    ("vob", "mpeg2video"),
    ("mxf", "mpeg2video"),
]


def positions(path):
    return survey_video(path).packets["position"].tolist()


def with_table_first(path):
    """The same MP4, laid out as recorders do when the end may never be written."""
    with (
        av.open(path) as source,
        av.open(f"{path}-", "w", "mp4", options={"movflags": "faststart"}) as output,
    ):
        stream = output.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                output.mux(packet)
    return path.with_name(f"{path.name}-")


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize(("container", "codec"), KINDS)
def test_a_hole_is_reported_and_what_follows_keeps_its_time(tmp_path, container, codec, noise):
    path = write_video(tmp_path / "video", container, codec, numbers=range(100))
    size = path.stat().st_size
    overwrite(path, size * 30 // 100, size * 45 // 100, noise=noise)
    survey = survey_video(path)
    frames, lost = read(path, survey)

    assert set(frames) | set(lost) == set(range(survey.frame_count))
    reported = len(lost) + sum(end - start for start, end in survey.missing) * 25
    assert 3 <= reported <= 45
    assert len(set(frames) - set(lost)) + reported == pytest.approx(100, abs=1)
    assert bool(survey.missing) == any("damaged" in each for each in survey.warnings)
    if container == "mp4" and not noise:  # whose table numbers even the frames that are gone
        assert all(number_in(frames[n]) == n for n in frames if n not in lost)
    last = list(frames)[-25:]
    assert [number_in(frames[n]) for n in last] == list(range(75, 100))
    assert survey.times[last] == pytest.approx(np.arange(75, 100) / 25, abs=1e-3)

    samples, lost_in_sampling = read(path, survey, 4)
    assert_same(samples, {frame: frames[frame] for frame in samples})
    assert lost_in_sampling or survey.missing
    sought = [n for n in frames if n not in lost][::-7]
    assert [n for n in sought if not np.array_equal(read_frame(path, survey, n), frames[n])] == []


def test_wherever_a_hole_starts_in_a_packet_s_header_the_key_frames_after_it_are_found(tmp_path):
    """Zeros can pass for new codec settings, after which FFmpeg marks no key frame."""
    path = write_video(tmp_path / "video", "flv", numbers=range(75))
    whole, at = path.read_bytes(), positions(path)
    for offset in range(20):
        path.write_bytes(whole)
        overwrite(path, at[36] + offset, at[42])
        frames, lost = read(path, survey_video(path))
        assert [number_in(frames[n]) for n in frames if n not in lost][-25:] == list(range(50, 75))


def test_a_later_frame_stands_in_for_a_lost_one_wherever_the_slices_fall(tmp_path):
    path = write_video(tmp_path / "video", settings=IN_ORDER)
    at = positions(path)
    overwrite(path, at[25], at[28])
    survey = survey_video(path)
    samples, lost = read(path, survey, 2)
    assert (list(samples), lost) == ([0, 13, 28, 38], [25, 26, 27])
    for cut in range(24, 31):
        sliced, lost_in_slices = read(path, survey, 2, [range(cut), range(cut, 50)])
        assert_same(sliced, samples)
        assert lost_in_slices == lost
    with pytest.raises(UnreadableMedia, match="Frame 26 is damaged"):
        read_frame(path, survey, 26)


def test_damage_is_noticed_in_a_frame_that_sampling_would_skip(tmp_path):
    path = write_video(tmp_path / "video", settings={"b-pyramid": "none"})
    packet = survey_video(path).packet_of_frame[4]
    at = positions(path)
    overwrite(path, at[packet], at[packet + 1])
    assert read(path, survey_video(path), 2)[1] == [4]


def test_lost_frames_at_the_start_of_an_mp4_keep_their_numbers(tmp_path):
    path = write_video(tmp_path / "video")
    at = positions(path)
    overwrite(path, at[0], at[12])
    frames, lost = read(path, survey_video(path))
    assert lost == list(range(12))
    assert [number_in(pixels) for pixels in frames.values()] == list(frames) == list(range(12, 50))


def test_a_stream_that_starts_between_key_frames_counts_from_the_first(tmp_path):
    path = write_video(tmp_path / "video", "mpegts")
    data, at = path.read_bytes(), positions(path)
    path.write_bytes(data[at[5] :])
    survey = survey_video(path)
    frames, lost = read(path, survey)
    assert ([number_in(pixels) for pixels in frames.values()], lost) == (list(range(12, 50)), [])
    assert "first 7 frames cannot be decoded" in survey.warnings[0]


@pytest.mark.parametrize("container", ["mp4", "matroska", "avi", "flv"])
def test_a_file_that_ends_early_says_how_much_is_missing(tmp_path, container):
    path = write_video(tmp_path / "video", container, numbers=range(100), settings=IN_ORDER)
    if container == "mp4":
        path = with_table_first(path)
    path.write_bytes(path.read_bytes()[: positions(path)[60] + 20])
    survey = survey_video(path)
    frames, lost = read(path, survey)
    assert (list(frames), lost) == (list(range(60)), [])
    assert survey.missing == (pytest.approx((2.4, 4), abs=0.05),)
    assert "ends early, at 0:02.4" in survey.warnings[0]


@pytest.mark.parametrize("seed", range(18))
def test_random_damage_is_read_or_refused_with_every_frame_accounted_for(tmp_path, seed):
    random = np.random.default_rng(seed)
    path = write_video(tmp_path / "video", *KINDS[seed % len(KINDS)], numbers=range(30))
    data = np.fromfile(path, np.uint8)
    data[random.integers(len(data), size=40)] = random.integers(256, size=40)
    data.tofile(path)
    try:
        survey = survey_video(path)
    except UnreadableMedia:
        return
    frames, lost = read(path, survey)
    assert set(frames) | set(lost) == set(range(survey.frame_count))
    assert (np.diff(survey.times) > 0).all()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Notes on the case.\n" * 200, "not a video or picture"),
        (b"\0\0\0\x14ftypisom\0\0\0\0isom\0\0\0\0mdat" + bytes(5000), "table of contents"),
        (b"YUV4MPEG2 W9000 H9000 F25:1 C420\nFRAME\n", "limit is 36 megapixels"),
    ],
    ids=["empty", "text", "unfinished", "enormous"],
)
def test_an_unreadable_file_is_refused_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "video"
    path.write_bytes(content)
    with pytest.raises(UnreadableMedia, match=cause):
        survey_video(path)


def test_a_video_with_nothing_decodable_is_refused(tmp_path):
    path = write_video(tmp_path / "video")
    overwrite(path, positions(path)[0], path.read_bytes().rindex(b"moov") - 4)
    with pytest.raises(UnreadableMedia, match="No frame"):
        survey_video(path)


def test_a_saved_survey_comes_back_whole_or_not_at_all(tmp_path):
    path = write_video(tmp_path / "video", metadata={"creation_time": "2026-03-09T14:05:20Z"})
    survey, table = survey_video(path), tmp_path / "index" / "frames"
    survey.save(table)
    np.testing.assert_equal(vars(Survey.load(table)), vars(survey))
    saved = table.read_bytes()
    for spoiled in (b"", saved[:-40], saved[:300] + bytes(8) + saved[308:]):
        table.write_bytes(spoiled)
        with pytest.raises(UnreadableMedia, match="frame table"):
            Survey.load(table)
