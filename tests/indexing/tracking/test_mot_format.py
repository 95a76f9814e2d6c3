import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexing.tracking import mot_format
from indexing.tracking.mot_format import BadDetections, read_detections, track_lines

PLAIN = "1,-1,11.5,21,30,60,0.5,-1,-1,-1\n3,-1,1301,2,40,80,1,-1,-1,-1\n"


def read(text):
    return {frame: rows.tolist() for frame, rows in read_detections(text.encode(), 2000).items()}


def hundredths(low, high):
    return st.integers(100 * low, 100 * high).map(lambda count: count / 100)


boxes = st.tuples(*[hundredths(-500, 4000)] * 2, *[hundredths(1, 2000)] * 2)


@given(st.lists(st.dictionaries(st.integers(0, 1999), boxes, min_size=1), min_size=1, max_size=4))
def test_what_is_written_is_read_back(tracks):
    columns = [
        (np.array([*each]), np.array([*each.values()]), np.ones(len(each))) for each in tracks
    ]
    lines = list(track_lines(columns))
    order = [tuple(map(int, line.split(",")[:2])) for line in lines]
    assert order == sorted((frame + 1, n) for n, each in enumerate(tracks, 1) for frame in each)
    found = read("".join(lines))
    assert found.keys() == set().union(*tracks)
    for frame, rows in found.items():
        written = sorted([*each[frame], 1] for each in tracks if frame in each)
        assert np.array(rows) == pytest.approx(np.array(written), abs=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n\r\n"),
        "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n# made by hand\n" + PLAIN,
        "sep=;\n" + PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", "  "),
        PLAIN.replace(",", ", "),
        '"1","-1","11,5","21","30","60","0,5"\n3.0,-1,1.301e3,2,40,80',
    ],
)
def test_frames_and_pixels_count_from_one_however_the_file_was_saved(text):
    assert read(text) == {0: [[10.5, 20, 30, 60, 0.5]], 2: [[1300, 1, 40, 80, 1]]}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("2,-1,5,5,9", "5 column"),
        ("2,-1,5,nan,9,9,1", "'nan' is not a number"),
        ("2,-1,5,,9,9,1", "'' is not a number"),
        ("0,-1,5,5,9,9,1", "no frame 0"),
        ("2001,-1,5,5,9,9,1", "no frame 2001"),
        ("2.5,-1,5,5,9,9,1", "no frame 2.5"),
        ("2,-1,0.5,0.5,0.1,0.2,1", "in pixels"),
        ('2,-1,"1,378",5,9,9,1', "thousands"),
        ("2\t-1\t1,378\t5.5\t9\t9\t1", "thousands"),
        ('2,-1,"1,378.6",5,9,9,1', "not a number"),
        ("frame,id,x1,y1,x2,y2,score", "columns must be"),
        ("2\0,\0", "UTF-8"),
        pytest.param("1," * 60_000, "longer", id="long"),
    ],
)
def test_a_malformed_line_is_named(line, words):
    with pytest.raises(BadDetections, match=f"Line 4 .*{words}"):
        read(f"{PLAIN}\n{line}\n")


def test_scores_on_any_scale_keep_their_order():
    found = read("".join(f"{n},-1,5,5,9,9,{score}\n" for n, score in [(1, -0.3), (2, 80), (3, 12)]))
    low, high, middle = (rows[0][4] for rows in found.values())
    assert 0 < low < middle < high <= 1


def test_limits(monkeypatch):
    with pytest.raises(BadDetections, match="no detections"):
        read("\n")
    with pytest.raises(BadDetections, match="Line 501"):
        read("1,-1,5,5,9,9,1\n" * 501)
    monkeypatch.setattr(mot_format, "MOST_BYTES", len(PLAIN) - 1)
    with pytest.raises(BadDetections, match="at most"):
        read(PLAIN)
