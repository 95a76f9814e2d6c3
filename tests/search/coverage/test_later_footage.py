"""A finished search says what has come since, in the same words wherever it is shown."""

import html
import io
import zipfile

import pytest
from django.core.management import call_command

from indexing.footage import editing, library
from indexing.models import Video
from search.models import CoveredSource, SearchJob
from search.searches import tasks
from tests import footage
from tests.search.calls import SEARCHES, address, share_all, sources


@pytest.fixture
def add(command, tmp_path):
    def ingest(name, *options):
        command("ingest", footage.write_video(tmp_path / name, seed=1, seconds=1), *options)
        return Video.objects.get(name=name)

    return ingest


@pytest.fixture
def coverage(admin_client):
    return lambda search: admin_client.get(address(search)).json()["coverage"]


def said(coverage):
    return [fact["text"] for fact in coverage["facts"]]


def test_added_footage_takes_the_green_from_a_search(found, search, add, coverage):
    assert found["coverage"]["facts"][0] == {
        "text": "Searched 12 s in 1 of 1 source",
        "tone": "good",
    }
    assert (found["coverage"]["stale"], found["coverage"]["caveat"]) == (False, "")
    add("yard.mp4")
    now = coverage(found)
    assert (now["added"], now["total"], now["stale"]) == (1, 1, True)
    assert now["facts"][0] == {"text": "Searched 12 s in 1 of 2 sources", "tone": ""}
    assert "Added since, and not searched: 1 source" in said(now)
    assert now["caveat"]
    assert not search(search=found["id"])["coverage"]["stale"]


def test_only_footage_within_the_filters_counts(hall, search, add, coverage, command, tmp_path):
    query = {"video": hall.pk, "frame": 25}
    searches = [
        search(**query, camera="Hall"),
        search(**query, to="2024-04-01"),
        search(**query, exclude="2024-05-01/2024-05-02"),
        search(**query, in_video=hall.pk),
    ]

    def added():
        return [coverage(each)["added"] for each in searches]

    add("elsewhere.mp4", "--case", "Harbour")
    Video.objects.get(name="elsewhere.mp4").case.members.clear()
    assert added() == [0, 0, 0, 0]
    yard = add("yard.mp4", "--camera", "Yard", "--recorded", "2024-05-02T09:00")
    assert added() == [0, 0, 0, 0]
    command("ingest", footage.write_stills(tmp_path / "photos"))
    assert added() == [0, 0, 1, 0]
    add("undated.mp4", "--camera", "Hall")
    assert added() == [1, 1, 2, 0]
    searches = [search(**query, camera="Hall")]
    editing.edit_video(None, yard, camera="Hall")
    assert added() == [1]


def test_footage_that_has_become_searchable_counts(hall, add, coverage, admin_client, work):
    held_back, broken = add("held-back.mp4"), add("broken.mp4")
    editing.edit_video(None, held_back, searchable=False)
    next(broken.forest.folder.iterdir()).unlink()
    library.add_footage(
        "", [("new.mp4", io.BytesIO(hall.original.read_bytes()))], library.Details()
    )
    found = admin_client.post(SEARCHES, {"video": hall.pk, "frame": 25}).json()
    tasks.run_job(found["id"])
    assert (coverage(found)["unavailable"], coverage(found)["stale"]) == (3, False)

    library.start_indexing(hall)  # which was searched, so is nothing new
    work()
    assert coverage(found)["now_searchable"] == 1
    editing.edit_video(None, held_back, searchable=True)
    library.start_indexing(broken)
    assert coverage(found)["now_searchable"] == 2
    work()
    assert "Became searchable since: 3 sources" in said(coverage(found))


def test_the_page_the_link_the_exhibit_and_find_use_the_same_words(
    hall, add, search, coverage, admin_client, badge_query, capsys
):
    editing.edit_video(None, add("held-back.mp4"), searchable=False)
    library.add_footage("", [("unknown.dav", io.BytesIO(b"unreadable"))], library.Details())
    found = search(video=hall.pk, frame=25)
    assert "Not searched: at least 1 s, including 2 whole sources" in said(found["coverage"])
    call_command("find", str(badge_query))
    assert set(said(found["coverage"])) < set(capsys.readouterr().out.splitlines())

    add("yard.mp4")
    now = coverage(found)
    token = share_all(admin_client, found)
    assert admin_client.get(f"/api/v1/shared/{token}/").json()["coverage"] == now
    chosen = {"hits": [found["hits"][0]["id"]]}
    exhibit = admin_client.post(f"{address(found)}exhibit/", chosen, "application/json")
    report = zipfile.ZipFile(io.BytesIO(exhibit.getvalue())).read("report.html").decode()
    assert all(html.escape(text) in report for text in [*said(now), now["caveat"]])


def test_a_search_that_an_earlier_version_stored_opens_and_says_so(found, coverage, admin_client):
    new = {"whole_samples_per_second", "waiting", "forest", "earlier_version"}

    def as_before(stored):
        return {name: value for name, value in stored.items() if name not in new}

    SearchJob.objects.update(coverage=as_before(SearchJob.objects.get().coverage))
    CoveredSource.objects.update(account=as_before(CoveredSource.objects.get().account))
    now = coverage(found)
    assert (now["seconds_searched"], now["earlier_version"], now["stale"]) == (12, True, True)
    assert said(now)[-1] == "Sampled at 1 frame a second, and fine detail between"
    assert sources(admin_client, found)[0]["whole_samples_per_second"] == 1
