import shutil

import av
import pytest

from indexing.models import Forest, Video
from tests import footage

AFTERNOON = "2024-03-01T14:30:05"


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return footage.write_video(tmp_path_factory.mktemp("clip") / "clip.mp4", seconds=1)


@pytest.fixture
def api(sign_in):
    return sign_in("root", is_superuser=True)


@pytest.fixture
def add(api, command, clip, tmp_path):
    """Ingests a clip under a name, or a path, in a London case, and gives the video's address."""

    def ingest(name, *options):
        path = tmp_path / name
        if not path.exists():
            shutil.copy(clip, path)
        added = command("ingest", path, "--time-zone", "Europe/London", *options)
        return f"/api/v1/videos/{added['sources'][0]['id']}/"

    return ingest


def times(api, url):
    video = api.get(url).json()
    return video["time_source"], video["recorded"], video["corrected"]


def stamp(clip, path, time):
    with av.open(clip) as source, av.open(path, "w") as copy:
        copy.metadata["creation_time"] = time
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = stream
            copy.mux(packet)
    return path


def test_a_time_is_proposed_with_its_source_and_a_person_overrules_it(api, add, clip, tmp_path):
    stamped = add(stamp(clip, tmp_path / "20240701_090000.mp4", "2024-07-01T12:00:00Z"))
    assert times(api, stamped)[:2] == ("metadata", "2024-07-01T13:00:00+01:00")
    named = add("20240702_090000.mp4")
    assert times(api, named)[:2] == ("name", "2024-07-02T09:00:00+01:00")
    edited = api.patch(named, {"recorded": "2024-07-02T10:00"}).json()
    assert times(api, named)[:2] == ("user", "2024-07-02T10:00:00+01:00")
    api.patch(named, {"recorded": edited["recorded_in_file"]})
    assert times(api, named)[0] == "name"


def test_doubtful_names_are_reported(api, add):
    swappable = add("01-03-2024 14.30.05.mp4")
    assert times(api, swappable) == ("", None, None)
    assert "could be swapped" in api.get(swappable).json()["warnings"][0]
    assert "came twice" in api.get(add("20241027_013000.mp4")).json()["warnings"][0]
    told = {"shown": AFTERNOON, "actual": "2024-03-02T00:00"}
    assert "no recording time" in api.post(f"{swappable}correct/", told).text


def test_each_still_has_its_own_time_and_all_are_corrected(api, add, tmp_path):
    for name, taken in [("a", "2024:07:01 12:00:00"), ("b_20240702_080000", None), ("c", None)]:
        footage.write_picture(tmp_path / "photos" / f"{name}.jpg", footage.scene(), taken)
    url = add("photos")
    api.post(f"{url}correct/", {"shown": "2024-07-01T12:00", "actual": "2024-07-01T11:30"})
    stills = api.get(f"{url}timeline/").json()["stills"]
    assert [(each["time_source"], each["recorded"], each["corrected"]) for each in stills] == [
        ("exif", "2024-07-01T12:00:00+01:00", "2024-07-01T11:30:00+01:00"),
        ("name", "2024-07-02T08:00:00+01:00", "2024-07-02T07:30:00+01:00"),
        ("", None, None),
    ]


def test_a_correction_is_kept_apart_even_across_a_clock_change(api, add):
    url = add("20240101_000000.mp4")
    forest = Forest.objects.get().pk
    for _ in range(2):
        api.post(f"{url}correct/", {"shown": "2024-01-01T00:10", "actual": "2024-07-01T12:10"})
        assert times(api, url) == ("name", "2024-01-01T00:00:00Z", "2024-07-01T12:00:00+01:00")
    assert Forest.objects.get().pk == forest
    assert api.post(f"{url}correct/", {"shown": None, "actual": None}).json()["correction"] == 0
    for actual, complaint in [
        ("2024-03-31T01:30", "never came"),
        ("2024-10-27T01:30", "+01:00 or +00:00"),
        (None, "Give both"),
    ]:
        assert complaint in api.post(f"{url}correct/", {"shown": AFTERNOON, "actual": actual}).text


def test_a_cameras_correction_reaches_all_its_footage_and_no_other(api, add):
    add("first.mp4", "--camera", "Gate")
    other = add("other.mp4", "--camera", "Yard")
    add("elsewhere.mp4", "--camera", "Gate", "--case", "Heron")
    url = f"/api/v1/cases/{api.get(other).json()['case']}/correct/"
    told = {"shown": "2024-03-01T12:00", "actual": "2024-03-01T12:02"}
    assert "no footage from a camera" in api.post(url, {"camera": "Roof", **told}).text
    assert api.post(url, {"camera": "Gate", **told}).json()["camera_corrections"] == {"Gate": 120}
    add("later.mp4", "--camera", "Gate")

    def corrected():
        return {video.name for video in Video.objects.filter(correction=120)}

    assert corrected() == {"first.mp4", "later.mp4"}
    assert api.patch(other, {"camera": "Gate"}).json()["correction"] == 120
    assert api.patch(other, {"camera": "Yard"}).json()["correction"] == 0
    api.post(url, {"camera": "Gate", "shown": None, "actual": None})
    add("last.mp4", "--camera", "Gate")
    assert not corrected()


def test_another_zone_moves_only_the_times_that_files_gave_without_one(api, add, tmp_path):
    named, stills = add("20240701_090000.mp4"), add(footage.write_stills(tmp_path / "photos"))
    utc, typed = add("20240701T090000Z.mp4"), add("typed.mp4", "--recorded", "2024-07-01T09:00")
    api.patch(f"/api/v1/cases/{api.get(named).json()['case']}/", {"time_zone": "Asia/Tokyo"})
    assert times(api, named)[:2] == ("name", "2024-07-01T09:00:00+09:00")
    assert times(api, utc)[1] == "2024-07-01T18:00:00+09:00"
    assert times(api, typed)[1] == "2024-07-01T17:00:00+09:00"
    last = api.get(f"{stills}timeline/").json()["stills"][-1]
    assert (last["time_source"], last["recorded"]) == ("exif", "2024-05-03T12:00:00+09:00")
