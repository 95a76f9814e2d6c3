"""Long videos and large folders."""

import io
import tracemalloc

import numpy as np
import pytest
from django.core.management import CommandError
from PIL import Image

from indexing import batches
from indexing.footage import library
from indexing.footage.deletion import delete_video
from indexing.footage.folders import Source
from indexing.media import tables
from indexing.media.errors import UnreadableMedia
from indexing.media.survey import Survey, survey_video
from indexing.media.timing import sampled_frames
from indexing.media.video import read_samples
from indexing.models import Video, stills
from indexing.pipeline import tasks
from tests.benchmarks.bulk import write_stills
from tests.benchmarks.seeking import Kind, write_long_video
from tests.footage import scene


def peak_bytes(work, *arguments):
    tracemalloc.start()
    try:
        work(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def surveyed(folder, minutes):
    path = folder / f"{minutes}.mp4"
    write_long_video(path, Kind("mp4", size=(64, 48)), minutes)
    survey = survey_video(path)
    survey.save(path.with_suffix(".npz"))
    return path, survey


@pytest.fixture(scope="module")
def long_video(tmp_path_factory):
    return surveyed(tmp_path_factory.mktemp("long"), 22)


def test_reading_a_slice_does_not_hold_the_frame_table(long_video, tmp_path):
    def read_the_end(path):
        survey = Survey.load(path.with_suffix(".npz"))
        frames = range(survey.frame_count - 100, survey.frame_count)
        assert sum(1 for _ in read_samples(path, survey, frames, 2, pytest.fail)) == 8

    (short, few), (long, many) = long_video, surveyed(tmp_path, 45)
    read_the_end(short)
    growth = peak_bytes(read_the_end, long) - peak_bytes(read_the_end, short)
    assert growth / (many.frame_count - few.frame_count) < 16  # the table has 33 bytes a frame


def test_a_mapped_table_is_whole_and_its_damage_is_noticed(long_video, tmp_path):
    path, survey = long_video
    table = path.with_suffix(".npz")
    assert table.stat().st_size > tables.MAPPED_BYTES
    loaded = Survey.load(table)
    assert loaded.times.flags.aligned
    with np.load(table) as plainly:
        for name in ("times", "packet_of_frame", "packets"):
            assert np.array_equal(getattr(loaded, name), getattr(survey, name))
            assert np.array_equal(plainly[name], getattr(survey, name))
    assert sampled_frames(loaded.times, 2).sum() == 2 * 22 * 60

    content = bytearray(table.read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "damaged.npz").write_bytes(content)
    with pytest.raises(UnreadableMedia):
        Survey.load(tmp_path / "damaged.npz")


def test_a_folder_is_surveyed_and_deleted_a_batch_at_a_time(data_dir, tmp_path, monkeypatch):
    for module in (batches, stills):
        monkeypatch.setattr(module, "ROWS_AT_ONCE", 20)

    def survey(count):
        write_stills(folder := tmp_path / str(count), count)
        names = sorted(path.name for path in folder.iterdir())
        video, _ = Source(folder, names).add(library.Details())
        return peak_bytes(tasks.run_job, video.forest.jobs.get().pk)

    _, few, many = survey(3), survey(60), survey(460)
    assert (many - few) / 400 < 500  # a row takes over 1,000 bytes
    video = Video.objects.get(name="460")
    times = list(video.stills.values_list("recorded_in_file", flat=True))
    assert [(time - video.recorded).seconds for time in times] == list(range(460))

    delete_video(video)  # its first pictures are the other folders' too
    assert len(list((data_dir / "originals").iterdir())) == 60


def test_many_warnings_of_one_kind_become_a_count(command, tmp_path):
    (folder := tmp_path / "seized").mkdir()
    Image.fromarray(scene()).save(whole := io.BytesIO(), "JPEG")
    for number in range(12):
        (folder / f"{number}.jpg").write_text("not a picture")
        (folder / f"half of {number}.jpg").write_bytes(whole.getvalue()[: whole.tell() // 2])
    with pytest.raises(CommandError, match="12 file"):
        command("ingest", folder)
    counts = [each for each in Video.objects.get().all_warnings if each.startswith("12 ")]
    assert len(counts) == 2
    assert len(Video.objects.get().all_warnings) < 10
