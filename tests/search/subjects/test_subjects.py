"""Making subjects, and what their chronologies, searches and conflicts come to."""

import pytest

from indexing.footage.deletion import delete_video
from indexing.models import Video
from search.models import Judgement, SearchJob
from tests import footage
from tests.search.calls import SEARCHES, logged, picture
from tests.visits import found, plant_visits


def likely(hits):
    return [hit for hit in hits if hit["strength"] == "likely"]


def searched(inquiry, **query):
    made = inquiry.client.post(SEARCHES, query or inquiry.place(), format="multipart").json()
    inquiry.search()
    return inquiry.client.get(f"{SEARCHES}{made['id']}/").json()


def confirm_all(inquiry, subject):
    return [inquiry.judge(hit, "confirmed") for hit in likely(inquiry.find_more(subject))]


def test_a_subject_gathers_what_is_confirmed_in_order_of_corrected_time(inquiry, badge_query):
    yard = inquiry.add("Yard", "2024-03-01T12:01:00")
    with badge_query.open("rb") as image:
        search = searched(inquiry, image=image, box=footage.QUERY_BOX)
    hits = sorted(likely(search["hits"]), key=lambda hit: hit["recorded"])
    assert len(hits) == 4
    inquiry.judge(hits[2], "confirmed", note="Before there was a subject")
    form = {"name": "Grey", "search": search["id"]}
    subject = inquiry.client.post("/api/v1/subjects/", form, format="multipart").json()
    assert subject["watched"] and subject["sighting_count"] == 1
    inquiry.judge(hits[0], "confirmed")
    inquiry.judge(hits[1], "rejected")
    first, second = inquiry.get(subject, "chronology/")
    assert (first["camera"], first["frame"], first["gap"]) == ("Hall", hits[0]["frame"], None)
    assert first["duration"] == pytest.approx(hits[0]["end"] - hits[0]["start"])
    assert second["gap"] == pytest.approx(60 + hits[2]["start"] - hits[0]["end"])
    assert second["note"] == "Before there was a subject"
    assert (
        picture(inquiry.client, first["crop"]) == picture(inquiry.client, hits[0]["crop"])
    ).all()

    Video.objects.filter(pk=yard.pk).update(correction=-120)
    undated = inquiry.add("Attic")
    inquiry.post(subject, "hits/", **inquiry.place(85, undated), note="By hand")
    entries = inquiry.get(subject, "chronology/")
    assert [each["camera"] for each in entries] == ["Yard", "Hall", "Attic"]
    assert [entries[2][name] for name in ("starts", "gap", "start", "end")] == [
        None,
        None,
        8.5,
        8.5,
    ]

    offered = inquiry.find_more(subject)
    assert {(hit["camera"], hit["time"] > 6) for hit in likely(offered)} == {
        *[("Yard", True), ("Attic", False)],
        ("Attic", True),  # of which only one frame was on the screen
    }
    taught = SearchJob.objects.get(pk=offered[0]["search"]).verdicts
    assert sorted(taught) == ["confirmed"] * 3 + ["rejected"]
    for hit in likely(offered):
        inquiry.judge(hit, "confirmed")
    assert not likely(inquiry.find_more(subject))
    assert len(inquiry.get(subject, "chronology/")) == 5

    delete_video(yard)
    assert inquiry.get(subject)["sighting_count"] == 3


def test_more_confirmed_sightings_than_one_search_can_use_make_further_searches(inquiry):
    subject = inquiry.make()
    for frame in range(30, 38):
        inquiry.call("post", subject, "hits/", 201, **inquiry.place(frame))
    searches = inquiry.call("post", subject, "searches/", 201)
    assert [each["examples"]["confirmed"] for each in searches] == [6, 2]


def test_where_next_and_where_from_search_only_the_other_cameras(inquiry):
    subject = inquiry.make()
    (start,) = inquiry.get(subject, "chronology/")
    assert "another camera" in str(inquiry.post(subject, "searches/", 400, after=start["id"]))
    inquiry.add("Yard", "2024-03-01T12:05:00")
    inquiry.add("", "2024-03-01T11:58:00")

    def cameras(**asked):
        return [hit["camera"] for hit in likely(inquiry.find_more(subject, **asked))]

    assert cameras(after=start["id"]) == ["Yard"] * 2
    assert cameras(after=start["id"], minutes=4) == []
    assert cameras(before=start["id"]) == [""] * 2
    assert inquiry.states(subject) == {"Hall": "checked", "Yard": "waiting", "": "waiting"}


def test_conflicts_are_shown_until_they_are_settled(inquiry, sign_in):
    yard = inquiry.add("Yard", "2024-03-01T12:00:00")
    body = {frame: [55, 10, 100, 170] for frame in range(20, 40)}
    (visit,) = plant_visits(inquiry.hall, [found(body)])
    grey = inquiry.make()
    blue = inquiry.make("Blue", visit=visit.pk)
    (conflict,) = inquiry.get(grey, "conflicts/")
    assert conflict["kind"] == "two_subjects"
    assert [claim["name"] for claim in conflict["claims"]] == ["Grey", "Blue"]
    inquiry.call("patch", blue, kind="thing")
    assert inquiry.get(grey, "conflicts/") == []

    inquiry.post(grey, "hits/", visit=visit.pk)
    (entry,) = inquiry.get(grey, "chronology/")
    assert (entry["start"], entry["end"], len(entry["repeats"])) == (2, 3.9, 1)
    inquiry.post(grey, "hits/", **inquiry.place(85, yard))
    assert inquiry.get(grey, "conflicts/") == []
    elsewhere = inquiry.post(grey, "hits/", **inquiry.place(30, yard))
    (conflict,) = inquiry.get(grey, "conflicts/")
    assert conflict["kind"] == "two_places"
    assert [claim["hit"]["camera"] for claim in conflict["claims"]] == ["Hall", "Yard"]
    inquiry.call("patch", grey, overlapping_cameras=[["Yard", "Hall"]])
    assert inquiry.get(grey, "conflicts/") == []

    inquiry.judge(elsewhere, "rejected", sign_in("second", is_superuser=True))
    assert [each["kind"] for each in inquiry.get(grey, "conflicts/")] == ["disputed"]
    assert elsewhere["id"] not in [each["id"] for each in inquiry.get(grey, "chronology/")]


def test_merging_and_splitting_lose_no_judgement_and_move_none_to_other_pixels(inquiry):
    yard = inquiry.add("Yard", "2024-03-01T13:00:00")
    grey = inquiry.make()
    blue = inquiry.make("Blue", **inquiry.place(85, yard), reference="B/7", description="Tall")
    doubted = inquiry.post(blue, "hits/", **inquiry.place(25))
    inquiry.judge(doubted, "rejected")
    inquiry.post(blue, "hits/", **inquiry.place(30, yard))
    columns = "video", "frame", "stored_box", "verdict", "author", "created"
    before = list(Judgement.objects.values_list(*columns))

    merged = inquiry.post(grey, "merge/", 200, subject=blue["id"])
    assert merged["description"] == "Merged with Blue (B/7).\nTall" and len(merged["views"]) == 2
    inquiry.call("get", blue, "", 404)
    assert [each["frame"] for each in inquiry.get(grey, "chronology/")] == [30, 85]
    assert list(Judgement.objects.values_list(*columns)) == before
    (conflict,) = inquiry.get(grey, "conflicts/")
    assert inquiry.judge(conflict["claims"][0]["hit"], "confirmed")["verdict"] == "confirmed"
    assert len(confirm_all(inquiry, grey)) == 4  # each once, though both views find it

    def cameras(subject):
        return [each["camera"] for each in inquiry.get(subject, "chronology/")]

    views = [view["id"] for view in merged["views"]]
    inquiry.post(grey, "split/", 400, name="All", views=views)
    going = [each["id"] for each in inquiry.get(grey, "chronology/") if each["camera"] == "Yard"]
    new = inquiry.post(grey, "split/", name="Blue", views=views[1:], hits=going)
    assert (cameras(grey), cameras(new)) == (["Hall"] * 2, ["Yard"] * 2)
    third = inquiry.post(new, "split/", name="Green", hits=going[:1])
    assert (cameras(new), cameras(third), len(third["views"])) == (["Yard"], ["Yard"], 1)
    assert list(Judgement.objects.values_list(*columns))[: len(before)] == before
    assert [len(logged(action)) for action in ("merged", "split")] == [1, 2]


def test_a_second_subject_from_one_search_takes_none_of_the_firsts_verdicts(inquiry):
    search = searched(inquiry)
    grey, blue = (inquiry.make(name, search=search["id"]) for name in ("Grey", "Blue"))
    inquiry.judge(search["hits"][0], "confirmed")
    assert [inquiry.get(each)["sighting_count"] for each in (grey, blue)] == [1, 0]
    assert [each["name"] for each in inquiry.get(None, search=search["id"])] == ["Grey"]


def test_a_view_from_another_case_shows_its_members_only_the_box(inquiry, yard, member_of):
    subject = inquiry.make(**inquiry.place(25, yard), case=inquiry.hall.case_id)
    assert subject["sighting_count"] == 0
    colleague = member_of(inquiry.hall.case)
    search = colleague.get(f"{SEARCHES}{subject['views'][0]['search']}/").json()
    assert search["query"]["video"] is None and len(likely(search["hits"])) == 2
    assert picture(colleague, search["query"]["image"]).shape[1] == 3 * footage.SIDE
    inquiry.post(subject, "hits/", 400, **inquiry.place(25, yard))


def test_bad_requests_make_nothing(inquiry):
    place = inquiry.place()
    for field, asked in [
        ("name", place),
        ("search", {"name": "Grey"}),
        ("box", {"name": "Grey", **place, "box": "900,900,9,9"}),
        ("frame", {"name": "Grey", **place, "frame": 900}),
    ]:
        assert field in inquiry.post(None, "", 400, **asked)
    assert inquiry.get(None) == [] and not SearchJob.objects.exists()
    subject = inquiry.make()
    assert "frame" in inquiry.post(subject, "hits/", 400, **place | {"frame": -1})
    inquiry.call("delete", subject, f"views/{subject['views'][0]['id']}/", 400)
    inquiry.post(subject, "merge/", 400, subject=subject["id"])
