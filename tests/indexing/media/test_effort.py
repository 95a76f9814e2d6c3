"""Reading does no more work than it must, counted in packets given to the decoder."""

import threading

import pytest

from indexing.media import decoding
from indexing.media.survey import survey_video
from indexing.media.video import read_frame, read_samples
from tests.indexing.media.footage import number_in, read, write_video


@pytest.fixture
def decoded(monkeypatch):
    numbers = []

    def watched(decoder, packet, number, original=decoding._decode):
        numbers.append(number)
        return original(decoder, packet, number)

    monkeypatch.setattr(decoding, "_decode", watched)
    return numbers


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "video", numbers=range(250))


def test_a_survey_decodes_only_the_start(path, decoded):
    assert survey_video(path).frame_count == 250
    assert len(decoded) < 20


def test_sampling_skips_frames_that_nothing_needs(path, decoded):
    read(path, survey_video(path), 2)
    assert len(set(decoded)) < 200


def test_stepping_forward_decodes_each_frame_once(path, decoded):
    survey = survey_video(path)
    decoded.clear()
    for frame in range(200, 230):
        read_frame(path, survey, frame)
    assert len(decoded) == len(set(decoded)) < 50


def test_stepping_back_does_not_start_again_for_each_frame(tmp_path, decoded):
    path = write_video(tmp_path / "video", numbers=range(100), settings={"g": "100"})
    survey = survey_video(path)
    decoded.clear()
    frames = range(90, 60, -1)
    assert [number_in(read_frame(path, survey, frame)) for frame in frames] == list(frames)
    assert decoded.count(0) == 3


def test_decoding_stays_just_ahead_and_stops_with_its_reader(path, decoded):
    threads = set(threading.enumerate())
    samples = read_samples(path, survey_video(path), range(250), None, pytest.fail)
    next(samples)
    samples.close()
    assert max(decoded) < 20
    assert set(threading.enumerate()) <= threads
