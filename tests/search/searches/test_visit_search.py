"""Searches for a person, with the real appearance of drawn figures whose visits are given."""

import io
import shutil
import zipfile

import numpy as np
import pytest
from django.core.management import CommandError
from django.utils.module_loading import import_string
from django_q.models import OrmQ

from indexing.boxes import iou
from indexing.demo.backdrops import courtyard
from indexing.demo.figures import Walker
from indexing.demo.scenes import Scene, draw_frame
from indexing.footage.deletion import delete_video
from indexing.footage.visits import start_visits
from indexing.jobs import heartbeat
from indexing.models import Video
from indexing.networks import appearance
from indexing.networks.kinds import Kind
from indexing.pipeline import visits as pipeline
from indexing.storage import galleries_folder
from indexing.tracking.visits import View
from search.models import SearchJob, Track
from search.searches import galleries, splitting, tasks
from tests.footage import write_frames, write_picture
from tests.search.calls import SEARCHES, address, judge, picture, share_all, sources
from tests.visits import found, plant_visits

RED, BLUE, RED_AGAIN = range(3)
WALKERS = [
    Walker(emblem, (start, start + 2.9), (80, 240, 140), (400, 240, 140), coat=coat)
    for emblem, start, coat in [
        ("fox", 0, "#a02828"),
        ("anchor", 4, "#2848a0"),
        ("fox", 8, "#a02828"),
    ]
]
SCENE, FRAMES = Scene(courtyard().reduce(2), WALKERS, 12), 120


@pytest.fixture(scope="module")
def filmed(tmp_path_factory, module_models):
    """The file, a picture of frame 10, and each walker's visit and emblems."""
    folder = tmp_path_factory.mktemp("filmed")
    frames, truths = zip(*(draw_frame(SCENE, frame) for frame in range(FRAMES)), strict=True)
    visits = []
    for first in (0, 40, 80):
        visit = found({n: truths[n][0].wearer for n in range(first, first + 29)})
        visit.views[:] = [
            View(frame, box, appearance.describe(frames[frame], [box], "person")[0])
            for frame, box in ((view.frame, view.box) for view in visit.views)
        ]
        visits.append(visit)
    write_frames(folder / "yard.mp4", frames)
    write_picture(folder / "query.png", frames[10])
    return folder, visits, truths[10][0]


class Yard:
    def __init__(self, filmed, command, client):
        self.folder, self.found, truth = filmed
        self.client, self.person, self.emblem = client, list(truth.wearer), list(truth.box)
        command("ingest", self.folder / "yard.mp4", "--no-visits", "--recorded", "2024-03-01T12:00")
        self.video = Video.objects.get()

    def plant(self, *which):
        return plant_visits(self.video, [self.found[n] for n in which or range(3)])

    def search(self, **fields):
        if not fields.keys() & {"visit", "repeat", "refine", "track"}:
            fields = {"video": self.video.pk, "frame": 10, "box": self.person} | fields
        queued = self.client.post(SEARCHES, fields, "application/json")
        assert queued.status_code == 201, queued.json()
        SearchJob.objects.get(pk=queued.json()["id"]).run()
        search = self.read(queued.json())
        assert search["status"] == "done", search["error"]
        return search

    def read(self, search):
        return self.client.get(address(search)).json()


@pytest.fixture
def yard(filmed, command, admin_client):
    return Yard(filmed, command, admin_client)


def cards(search, name="visit"):
    return [hit[name] for hit in search["hits"]]


def test_a_box_round_a_person_gives_one_card_a_visit(yard, admin_client, command):
    red, blue, again = yard.plant()
    search = yard.search()
    assert (search["query"]["as"], search["query"]["visit"]) == ("person", red.pk)
    assert cards(search) == [red.pk, again.pk, blue.pk]
    assert cards(search, "strength") == ["likely", "likely", "possible"]
    assert search["coverage"]["caveat"] == "" and not search["more"]
    assert search["coverage"]["facts"][-1]["text"] == "Tracked at up to 10 frames a second"
    hit = search["hits"][1]
    assert (hit["frame"], hit["box"], hit["start"], hit["end"]) == (94, again.box, 8, 10.8)
    assert len({picture(admin_client, url).tobytes() for url in hit["views"]}) == 3
    heat, plain = (picture(admin_client, hit[name]).astype(int) for name in ("heat_map", "picture"))
    rows, columns = np.nonzero(abs(heat - 0.45 * plain).max(axis=2) > 40)
    assert iou([columns.min(), rows.min(), np.ptp(columns), np.ptp(rows)], hit["box"]) > 0.3
    assert yard.search(limit=2)["more"]
    assert cards(yard.search(visit=again.pk)) == [again.pk, red.pk, blue.pk]

    (answer,) = command("find", yard.folder / "query.png", "--box", ",".join(map(str, yard.person)))
    assert answer["as"] == "person" and set(cards(answer)[:2]) == {red.pk, again.pk}

    overruled = yard.search(repeat=search["id"], **{"as": "pattern"})
    assert (overruled["query"]["as"], overruled["query"]["recognised"]) == ("pattern", "person")
    assert yard.search(repeat=overruled["id"])["query"]["as"] == "pattern"

    emblem = yard.search(box=yard.emblem)
    assert emblem["query"]["as"] == "pattern" and not any(cards(emblem))
    assert set(cards(emblem, "wearer")[:2]) == {red.pk, again.pk}


def test_a_vehicle_is_sought_among_vehicles_alone(yard):
    pixels = {view.frame: draw_frame(SCENE, view.frame)[0] for v in yard.found for view in v.views}
    cars = []
    for visit in yard.found:
        views = [
            View(frame, box, appearance.describe(pixels[frame], [box], "vehicle")[0])
            for frame, box, _ in visit.views
        ]
        cars.append(visit._replace(kind=Kind.CAR, views=views))
    red, blue, again, _ = plant_visits(yard.video, [*cars, yard.found[RED_AGAIN]])
    search = yard.search(visit=red.pk)
    assert search["query"]["as"] == "vehicle" and cards(search) == [red.pk, again.pk, blue.pk]
    assert cards(search, "strength") == ["likely", "likely", "possible"]


def test_a_split_search_gives_the_same_cards(yard, command, tmp_path, settings, monkeypatch):
    yard.plant(RED, BLUE)  # so that the forests have someone to add
    command("ingest", shutil.copy(yard.folder / "yard.mp4", tmp_path / "twin.mp4"), "--no-visits")
    plant_visits(Video.objects.get(name="twin.mp4"), yard.found)
    whole, parts, share_out = yard.search(), [], splitting._share_out

    def share_out_and_help(*arguments):
        parts.extend(share_out(*arguments))
        tasks.run_parts(parts[0].pk)
        return parts

    settings.SPLIT_MEGABYTES = 0
    monkeypatch.setattr(heartbeat, "live_clusters", lambda queue: ["north", "south"])
    monkeypatch.setattr(splitting, "_share_out", share_out_and_help)
    split = yard.search()
    assert len(parts) == 2 and None in cards(split)
    assert all(cards(split, name) == cards(whole, name) for name in ("visit", "score", "box"))


def test_a_large_case_has_its_gallery_ready_before_the_first_search(yard, monkeypatch):
    monkeypatch.setattr(pipeline, "LARGE_CASE", 3)
    yard.plant()
    (message,) = [each for each in OrmQ.objects.all() if each.func().endswith("prepare_galleries")]
    import_string(message.func())(*message.args())
    monkeypatch.setattr(galleries, "build_gallery", None)
    assert len(yard.search()["hits"]) == 3


def test_a_moving_emblem_that_was_taken_for_a_person_is_still_a_pattern(yard):
    plant_visits(yard.video, [found(dict.fromkeys(range(29), yard.emblem))])
    assert yard.search(box=yard.emblem)["query"]["as"] == "pattern"


def test_filters_cut_a_visit_and_change_no_score(yard, data_dir):
    _, _, again = yard.plant()
    whole = yard.search()["hits"][1]
    for path in galleries_folder().glob("*/*.npz"):
        path.write_bytes(b"spoilt")
    for first, last in [(10, 11), (8.2, 9.3)]:  # with a view in it, and with none
        dates = {"from": f"2024-03-01T12:00:{first:04.1f}", "to": f"2024-03-01T12:00:{last:04.1f}"}
        (hit,) = yard.search(**dates)["hits"]
        assert (hit["visit"], hit["score"]) == (again.pk, whole["score"])
        times = [hit["time"], *(row[0] for row in hit["path"])]
        times += [int(url.split("/")[-2]) / 10 for url in hit["views"]]
        assert first <= min(times) and max(times) < last
        assert iou(hit["box"], again.box_on(hit["frame"])) > 0.99
    delete_video(yard.video)
    assert not galleries_folder().exists()


def test_another_case_has_no_say(yard, command, tmp_path):
    yard.plant()
    before = cards(yard.search(), "score")
    copy = shutil.copy(yard.folder / "yard.mp4", tmp_path)
    command("ingest", copy, "--no-visits", "--case", "Other")
    plant_visits(Video.objects.get(case__name="Other"), yard.found[1:])
    assert cards(yard.search(case=[yard.video.case_id]), "score") == before


def test_verdicts_stay_on_their_cards_and_links_show_no_further_frames(yard, admin_client, client):
    red, blue, again = yard.plant()
    search = yard.search()
    judge(admin_client, search, search["hits"][1], verdict="rejected")
    judge(admin_client, search, search["hits"][2], verdict="confirmed")
    refined = yard.search(refine=search["id"])
    said = {hit["visit"]: (hit["verdict"], hit["strength"]) for hit in refined["hits"]}
    assert len(refined["hits"]) == 3 and said[red.pk] == ("", "likely")
    assert (said[blue.pk], said[again.pk]) == (("confirmed", "likely"), ("rejected", "possible"))

    token = share_all(admin_client, search)
    client.logout()
    hit = client.get(f"/api/v1/shared/{token}/").json()["hits"][0]
    assert not hit.keys() & {"views", "visit", "path"}
    assert client.get(hit["crop"].replace("crop", "views/0")).status_code == 404

    yard.plant()  # indexed again, the cards keep their pictures and their verdicts
    assert cards(yard.read(search)) == [None] * 3
    picture(admin_client, search["hits"][1]["views"][1])
    assert cards(yard.search(), "verdict") == ["", "rejected", "confirmed"]


def test_someone_whom_the_detector_missed_is_still_listed(yard):
    red, _ = yard.plant(RED, BLUE)
    first, *others = yard.search()["hits"]
    missed = [hit for hit in others if not hit["visit"]]
    assert first["visit"] == red.pk and missed
    assert all(hit["start"] >= 8 and hit["strength"] == "possible" for hit in missed)


def test_stills_give_a_card_each_and_a_verdict_is_listed_once(yard, command, tmp_path):
    (folder := tmp_path / "stills").mkdir()
    visits = []
    for number, visit in enumerate(yard.found):
        view = visit.views[0]
        write_picture(folder / f"{number}.png", draw_frame(SCENE, view.frame)[0])
        visits.append(found({number: view.box}, vector=view.vector))
    command("ingest", folder, "--no-visits")
    stills = Video.objects.get(name="stills")
    red, blue, again = plant_visits(stills, visits)
    search = yard.search(in_video=[stills.pk])
    assert set(cards(search)[:2]) == {red.pk, again.pk} and cards(search)[2:] == [blue.pk]
    judge(yard.client, search, search["hits"][0], verdict="confirmed")
    refined = yard.search(refine=search["id"])
    assert sorted(cards(refined, "verdict")) == ["", "", "confirmed"] and all(cards(refined))


def test_a_track_finds_the_other_visit_and_not_its_own(yard, admin_client):
    red, _, again = yard.plant()
    track = admin_client.post("/api/v1/tracks/", {"visit": red.pk}).json()
    assert Track.objects.get().status == "done"
    search = yard.search(track=track["id"])
    assert search["query"]["as"] == "person"
    assert cards(search)[0] == again.pk and red.pk not in cards(search)


def test_coverage_owns_up_to_footage_searched_as_a_pattern_only(yard, admin_client, monkeypatch):
    def cause(search):
        ((name, count),) = search["coverage"]["pattern_only"].items()
        (source,) = sources(admin_client, search)
        assert (count, source["words"]["state"]) == (1, "Searched as a pattern only")
        assert "nobody can be ruled out" in search["coverage"]["caveat"]
        assert any(hit["start"] >= 8 and not hit["visit"] for hit in search["hits"])
        return name

    waiting = yard.search()
    assert (waiting["query"]["as"], cause(waiting)) == ("person", "waiting")
    assert waiting["coverage"]["now_searchable"] == 0
    start_visits(yard.video)
    admin_client.post(f"/api/v1/videos/{yard.video.pk}/visits/cancel/")
    assert cause(yard.search()) == "stopped"

    index = yard.plant()[0].index
    assert yard.read(waiting)["coverage"]["now_searchable"] == 1
    index.vectors_path.unlink()
    damaged = yard.search()
    assert (cause(damaged), damaged["coverage"]["now_searchable"]) == ("damaged", 0)

    monkeypatch.setenv("HOUGHSITE_MODELS_DIR", str(yard.folder))
    unable = yard.search()
    assert (unable["query"]["as"], cause(unable)) == ("pattern", "models")
    assert not yard.search(box=yard.emblem)["coverage"]["pattern_only"]


def test_a_person_is_refused_with_the_cause(yard, admin_client, command, monkeypatch, member_of):
    asked = {"video": yard.video.pk, "frame": 10, "as": "person"}
    assert "paper profile" in admin_client.post(SEARCHES, asked | {"profile": "paper"}).text
    assert member_of().post(SEARCHES, {"visit": yard.plant()[0].pk}).status_code == 404
    monkeypatch.setenv("HOUGHSITE_MODELS_DIR", str(yard.folder))
    assert "fetch_models" in admin_client.post(SEARCHES, asked).text
    with pytest.raises(CommandError, match="fetch_models"):
        command("find", yard.folder / "query.png", "--as", "vehicle")


def test_an_exhibit_says_what_was_sought(yard, admin_client):
    search = yard.search()
    exhibit = admin_client.post(f"{address(search)}exhibit/", {"hits": cards(search, "id")[:1]})
    with zipfile.ZipFile(io.BytesIO(exhibit.getvalue())) as archive:
        report = archive.read(next(n for n in archive.namelist() if n.endswith("report.html")))
    assert b"A person" in report and b"Searched as a pattern only" in report
