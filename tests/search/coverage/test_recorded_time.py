"""Only recorded time counts as footage, and the timeline shows where there is none."""

from fractions import Fraction
from importlib import import_module

import av
import pytest
from django.apps import apps

from indexing.footage.frames import load_survey
from indexing.models import Video
from tests import footage
from tests.search.calls import address, sources

NOON = "2024-03-01T12:00"
PARTS = ("searched", "excluded", "unavailable")


def write_timed(path, times):
    """The badge video's first frames, at these seconds."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", options={"preset": "ultrafast", "crf": "18"})
        stream.height, stream.width = footage.scene().shape[:2]
        stream.codec_context.time_base = Fraction(1, 1000)
        for number, time in enumerate(times):
            box = footage.badge_box(number)
            frame = av.VideoFrame.from_ndarray(footage.scene(0, box and box[:2]), format="rgb24")
            frame.pts, frame.time_base = round(1000 * time), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.fixture
def gate(command, tmp_path):
    """Two seconds at each of 12:00, 13:00 and 15:00."""
    times = [3600 * hours + frame / 10 for hours in (0, 1, 3) for frame in range(20)]
    path = write_timed(tmp_path / "gate.mkv", times)
    command("ingest", path, "--camera", "Gate", "--recorded", NOON)
    return Video.objects.get(camera="Gate")


@pytest.fixture
def find(command, badge_query):
    return lambda *options: command("find", badge_query, "--box", footage.QUERY_BOX, *options)[0]


def seconds(result):
    return tuple(result["coverage"][f"seconds_{part}"] for part in PARTS)


def test_pauses_count_in_no_amount(gate, find):
    result = find()
    assert (seconds(result), result["coverage"]["caveat"]) == ((6, 0, 0), "")
    assert result["hits"][0]["recorded"].startswith("2024-03-01T13:00:0")
    assert seconds(find("--from", "2024-03-01T12:30", "--to", "2024-03-01T15:00:01")) == (3, 3, 0)
    Video.objects.update(searchable=False)
    assert seconds(find("--to", "2024-03-01T14:00")) == (0, 2, 4)


def test_dates_within_a_pause_search_nothing(gate, find):
    result = find("--from", "2024-03-01T14:00", "--to", "2024-03-01T14:30")
    assert (seconds(result), result["coverage"]["excluded"]) == ((0, 6, 0), 1)
    assert result["coverage"]["sources"][0]["reason"] == "Nothing was recorded at the wanted times."


def test_a_slow_recording_counts_whole_and_gives_its_own_rate(command, find, tmp_path):
    command("ingest", write_timed(tmp_path / "slow.mkv", range(0, 60, 5)))
    result = find()
    assert seconds(result) == (60, 0, 0)
    assert result["coverage"]["facts"][-1]["text"] == "Sampled at 1 frame in 5 s"


def test_the_upgrade_finds_the_pauses_of_stored_footage(gate, find):
    Video.objects.update(pauses=[], slowest_interval=None)
    import_module("indexing.migrations.0004_pauses").note_pauses(apps, None)
    assert seconds(find()) == (6, 0, 0)
    assert Video.objects.get().slowest_interval == 0.1


def test_frames_lost_round_a_pause_do_not_take_it_with_them(gate):
    assert load_survey(gate).recorded_spans(range(15, 40)) == [(1.5, 2), (3600, 3602)]


def test_the_timeline_has_gaps_for_pauses_and_moments_for_stills(
    gate, hall, search, command, admin_client, tmp_path
):
    command("ingest", footage.write_stills(tmp_path / "photos"), "--camera", "Phone")
    Video.objects.filter(pk=hall.pk).update(missing=[[4, 7]])
    result = search(video=hall.pk, frame=25)
    stretches = admin_client.get(f"{address(result)}timeline/").json()
    assert [(s["camera"], s["state"], s["start"][8:19], s["end"][8:19]) for s in stretches] == [
        ("Gate", "searched", "01T12:00:00", "01T12:00:02"),
        ("Gate", "searched", "01T13:00:00", "01T13:00:02"),
        ("Gate", "searched", "01T15:00:00", "01T15:00:02"),
        ("Hall", "searched", "01T12:00:00", "01T12:00:04"),
        ("Hall", "searched", "01T12:00:07", "01T12:00:12"),
        ("Hall", "unavailable", "01T12:00:04", "01T12:00:07"),
        *(("Phone", "searched", f"0{day}T12:00:00", f"0{day}T12:00:00") for day in (1, 2, 3)),
    ]
    words = {row["camera"]: row["words"]["searched"] for row in sources(admin_client, result)}
    assert words == {"Gate": "6 s", "Hall": "9 s", "Phone": "3 stills"}
