"""Edits must not spoil times, or undo what someone else said."""

import importlib
import io
from datetime import UTC, datetime

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from indexing.cases.services import open_case
from indexing.footage.library import Details, add_footage
from indexing.models import Video
from indexing.times.parsing import parse_time
from tests import footage

TWO_MINUTES = {"shown": "2024-03-01T12:00", "actual": "2024-03-01T12:02"}
NONE = {"shown": None, "actual": None}


class Library:
    """One case, through the API. Its videos are never read."""

    def __init__(self, api):
        self.api = api
        self.case = open_case(User.objects.get(), "Heron", "Europe/London")
        self.url = f"/api/v1/cases/{self.case.pk}/"

    def send(self, name, **fields):
        file = io.BytesIO(name.encode())
        file.name = name
        fields = {"file": file, "case": self.case.pk, "recorded": "2024-03-01T12:00", **fields}
        return self.api.post("/api/v1/videos/", fields, "multipart")

    def add(self, name, camera="", **fields):
        return f"/api/v1/videos/{self.send(name, camera=camera, **fields).json()['id']}/"

    def correct(self, camera, times):
        return self.api.post(f"{self.url}correct/", {"camera": camera, **times})

    def read(self, field):
        return self.api.get(self.url).json()[field]

    def names(self, **query):
        return [each["name"] for each in self.api.get("/api/v1/videos/", query).json()["results"]]


@pytest.fixture
def api(sign_in):
    return sign_in("root", is_superuser=True)


@pytest.fixture
def library(api):
    return Library(api)


def corrections():
    return dict(Video.objects.values_list("name", "correction"))


def test_a_folders_stills_shift_together(api, command, tmp_path):
    for name, taken in [("a", "2024:03:30 12:00:00"), ("b", "2024:04:02 08:00:00"), ("c", None)]:
        footage.write_picture(tmp_path / "photos" / f"{name}.jpg", footage.scene(), taken)
    added = command("ingest", tmp_path / "photos", "--time-zone", "Europe/London", "--no-visits")
    url = f"/api/v1/videos/{added['sources'][0]['id']}/"

    def times_after(recorded):
        api.patch(url, {"recorded": recorded})
        return [still["corrected"] for still in api.get(f"{url}timeline/").json()["stills"]]

    later = ["2024-03-30T12:05:00Z", "2024-04-02T08:05:00+01:00", None]
    assert times_after("2024-03-30T12:05") == later
    assert times_after("2024-03-30T12:00")[1] == "2024-04-02T08:00:00+01:00"
    assert api.get(url).json()["time_source"] == "exif"


def test_a_renamed_camera_keeps_its_correction(api, library):
    first, second = library.add("1.mp4", "Gate"), library.add("2.mp4", "Gate")
    library.correct("Gate", TWO_MINUTES)
    renamed = api.patch(first, {"camera": "North gate"}).json()
    assert (renamed["correction"], renamed["camera_correction"]) == (120, 120)
    assert library.read("camera_corrections") == {"Gate": 120, "North gate": 120}
    api.patch(second, {"camera": "North gate"})
    assert library.read("camera_corrections") == {"North gate": 120}
    api.patch(library.add("3.mp4", "North gate"), {"camera": ""})
    assert set(corrections().values()) == {120}


def test_removing_a_cameras_correction_spares_a_videos_own(api, library):
    library.add("shared.mp4", "Gate")
    library.correct("Gate", TWO_MINUTES)
    api.post(
        f"{library.add('own.mp4', 'Gate')}correct/", TWO_MINUTES | {"shown": "2024-03-01T12:01"}
    )
    library.correct("Gate", NONE)
    library.add("later.mp4", "Gate")
    assert corrections() == {"shared.mp4": 0, "own.mp4": 60, "later.mp4": 0}


def test_a_camera_has_one_spelling(api, library):
    first = library.add("1.mp4", "Porte d'été")
    library.correct("PORTE D'ÉTÉ", TWO_MINUTES)
    library.add("2.mp4", "porte  d'e\u0301te\u0301")
    api.patch(library.add("3.mp4"), {"camera": "porte d'été"})
    assert library.read("cameras") == ["Porte d'été"]
    api.patch(first, {"camera": "Porte d'Été"})
    assert library.read("cameras") == list(library.read("camera_corrections")) == ["Porte d'Été"]
    assert set(corrections().values()) == {120}
    assert len(library.names(camera="porte d'été")) == 3


def test_stored_spellings_are_merged_unless_their_clocks_differ(library):
    for number, camera in enumerate(["gate", "Gate", "gate", "Yard", "YARD"]):
        library.add(f"{number}.mp4")
        Video.objects.filter(name=f"{number}.mp4").update(camera=camera)
    library.correct("YARD", TWO_MINUTES)
    migration = importlib.import_module("indexing.migrations.0009_one_spelling_a_camera")
    migration.merge_spellings(apps, None)
    assert set(library.read("cameras")) == {"gate", "Yard", "YARD"}
    assert library.read("camera_corrections") == {"YARD": 120}


def test_the_filter_ignores_capitals_and_accents(library):
    library.add("Étage.mp4")
    library.add("E\u0301TAGE 2.mp4")
    library.add("[a].mp4", "ВХОД", folder="disc/Straße")
    for word in ("étage", "ETAGE"):
        assert len(library.names(search=word)) == 2
    for word in ("вход", "straße", "[a]", "[", "a]."):
        assert library.names(search=word) == ["[a].mp4"]
    assert library.names(search="^.*\\") == []


def test_a_date_alone_is_not_taken_for_midnight(api, library):
    assert "no time of day" in library.send("1.mp4", recorded="2024-03-01").text
    assert "no time of day" in api.patch(library.add("1.mp4"), {"recorded": "20240301"}).text
    typed = {"case": library.case.pk, "times": ["2024-07-01T00:00", "2024-03-31T01:30"]}
    good, bad = api.post("/upload-plan/times/", typed).json()
    assert good["time"] == "2024-07-01T00:00:00+01:00" and "never came" in bad["error"]


def test_24_o_clock_ends_the_day():
    assert parse_time("2024-02-29T24:00", UTC) == datetime(2024, 3, 1, tzinfo=UTC)
    with pytest.raises(ValueError, match="not a date"):
        parse_time("2024-02-29T24:00:01", UTC)


def test_adding_a_file_again_changes_nothing(api, library):
    url = library.add("1.mp4", "Gate")
    library.correct("Gate", TWO_MINUTES)
    before = api.get(url).json()
    again = library.send("1.mp4", camera="Yard", recorded="2020-01-01T09:00").json()
    assert again == before | {"duplicate": True, "sources": [before["id"]], "skipped": []}


def test_the_shell_revises_only_what_no_member_has_changed(api, library):
    def ingest(camera, year):
        told = Details(case=library.case, camera=camera, recorded=datetime(year, 1, 1, tzinfo=UTC))
        video, _ = add_footage("1.mp4", [("1.mp4", io.BytesIO(b"1"))], told)
        return video.camera, video.recorded.year

    ingest("Gate", 2020)
    assert ingest("Yard", 2021) == ("Yard", 2021)
    api.patch(f"/api/v1/videos/{Video.objects.get().pk}/", {"camera": "Roof"})
    assert ingest("Yard", 2022) == ("Roof", 2022)
