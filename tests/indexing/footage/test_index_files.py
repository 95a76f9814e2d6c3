"""The readers of an index's files refuse whatever is not exactly what was written."""

import itertools
import os
import time
from pathlib import Path

import numpy as np
import pytest
import xxhash
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from indexing.engine.profiles import DEFAULT, PAPER
from indexing.engine.segment import DamagedSegment, close_deleted, note_sound, open_segment
from indexing.media.errors import UnreadableMedia
from indexing.media.survey import Survey, survey_video
from indexing.models import VisitIndex
from indexing.tracking.vector_file import DamagedVisits
from tests.planting import index, photograph
from tests.visits import found, plant_visits

NUMBERS = itertools.count()


def harm(draw, content):
    """The bytes cut short, lengthened, or with a bit flipped or a stretch overwritten or lost."""
    at = draw(st.integers(0, 64) | st.integers(0, len(content) - 1))
    junk = draw(st.binary(min_size=1, max_size=40) | st.just(bytes(512)))
    flipped = bytes([content[at] ^ 1 << draw(st.integers(0, 7))])
    start, rest = content[:at], content[at + len(junk) :]
    choices = [start, content + junk, start + flipped + content[at + 1 :], start + junk + rest]
    result = draw(st.sampled_from([*choices, start + rest]))
    assume(result != content)
    return result


def beside(path, content):
    copy = path.with_name(f"harmed-{next(NUMBERS)}")
    copy.write_bytes(content)
    return copy


@pytest.fixture(scope="module", params=[DEFAULT, PAPER], ids=["default", "paper"])
def segment(tmp_path_factory, request):
    frames = [photograph("rocket")[100:160, 120:200].copy()]
    return index(tmp_path_factory.mktemp("index"), frames, profile=request.param).segments[0]


@pytest.fixture(scope="module")
def table(tmp_path_factory, badge_video):
    path = tmp_path_factory.mktemp("index") / "frames.npz"
    survey_video(badge_video).save(path)
    return path


@settings(max_examples=300)
@given(st.data())
def test_a_harmed_segment_is_refused(segment, data):
    with pytest.raises(DamagedSegment):
        open_segment(beside(segment, harm(data.draw, segment.read_bytes())))


def test_a_segment_that_is_harmed_while_open_is_refused_from_then_on(segment):
    copy = beside(segment, segment.read_bytes())
    assert open_segment(copy).patch_count
    with copy.open("r+b") as file:
        file.seek(-1, 2)
        file.write(b"\x01")
    with pytest.raises(DamagedSegment):
        open_segment(copy)


@settings(max_examples=300)
@given(st.data())
def test_a_harmed_frame_table_is_refused_or_reads_the_same(table, data):
    try:
        read = Survey.load(beside(table, harm(data.draw, table.read_bytes())))
    except UnreadableMedia:
        return
    sound = Survey.load(table)  # the harm fell on a part of the archive that nothing reads
    assert (read.display, read.duration) == (sound.display, sound.duration)
    assert np.array_equal(read.times, sound.times)
    assert read.packets.tobytes() == sound.packets.tobytes()


def test_a_note_spares_the_check_only_until_the_file_is_written_to(segment, tmp_path, monkeypatch):
    copy, checks = beside(segment, segment.read_bytes()), []
    check = xxhash.xxh3_64_intdigest
    monkeypatch.setattr(xxhash, "xxh3_64_intdigest", lambda data: checks.append(1) or check(data))
    note_sound(copy, tmp_path)
    assert open_segment(copy, notes=tmp_path).patch_count and not checks

    before = copy.stat()
    time.sleep(0.02)  # some file systems keep coarse times
    with copy.open("r+b") as file:
        file.seek(-1, 2)
        file.write(b"\x01")
    os.utime(copy, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(DamagedSegment):
        open_segment(copy, notes=tmp_path)


def test_another_whole_segment_in_its_place_is_refused(segment):
    with pytest.raises(DamagedSegment):
        open_segment(segment, size=segment.stat().st_size + 64)


def test_a_deleted_segment_is_unmapped(segment):
    copy, maps = beside(segment, segment.read_bytes()), Path("/proc/self/maps")
    open_segment(copy)
    copy.unlink()
    assert str(copy) in maps.read_text()
    close_deleted()
    assert str(copy) not in maps.read_text()


@pytest.mark.parametrize("count", [0, 3])
def test_a_damaged_file_of_visits_is_never_searched(hall, count):
    plant_visits(hall, [found({n: [1, 1, 9, 20]}) for n in range(count)])
    index = VisitIndex.objects.get()
    sound = index.vectors_path.read_bytes()
    assert index.vectors().owner.tolist() == list(range(count))
    at = sound.index(b"NUMPY") + 130 * bool(count)
    for damaged in (b"", sound[:-30], sound[:at] + b"?" + sound[at + 1 :]):
        index.vectors_path.unlink()
        index.vectors_path.write_bytes(damaged)
        with pytest.raises(DamagedVisits):
            index.vectors()
