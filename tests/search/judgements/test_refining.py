"""Verdicts, refinement, and hits as queries."""

import numpy as np

from search.judgements.examples import example_pictures
from search.models import SearchJob
from tests import footage
from tests.search.calls import SEARCHES, address, judge, judged, logged, picture


def test_verdicts_and_notes_are_kept_counted_and_logged(found, admin_client):
    first, second = found["hits"][:2]
    note = "<b>=same badge</b>"
    saved = judge(admin_client, found, first, verdict="confirmed", note=note).json()
    assert (saved["verdict"], saved["note"], saved["judged_by"]) == ("confirmed", note, "admin")
    for _ in range(2):
        judge(admin_client, found, second, verdict="rejected")
    assert admin_client.get(address(found)).json()["hits"][0] == saved
    (row,) = admin_client.get(SEARCHES).json()["results"]
    assert (row["confirmed_count"], row["rejected_count"], row["likely_count"]) == (1, 1, 1)
    assert judge(admin_client, found, first, verdict="").json()["note"] == note
    assert [each.details["verdict"] for each in logged("judged")] == ["confirmed", "rejected", ""]


def test_bad_or_early_verdicts_are_refused(found, search, admin_client):
    hit = found["hits"][0]
    assert "verdict" in judge(admin_client, found, hit, verdict="maybe").json()
    assert "note" in judge(admin_client, found, hit, note="x" * 2001).json()
    other = search(search=found["id"])
    assert judge(admin_client, other, hit, verdict="confirmed").status_code == 404
    SearchJob.objects.update(status="running")
    assert judge(admin_client, found, hit, verdict="confirmed").status_code == 409
    assert not logged("judged")


def test_an_empty_search_is_kept(found, search, admin_client):
    empty = search(search=found["id"], to="2020-01-01")
    newest = admin_client.get(SEARCHES).json()["results"][0]
    assert (newest["id"], newest["hit_count"]) == (empty["id"], 0)


def test_refining_keeps_the_query_filters_and_verdicts(found, search, admin_client):
    first = search(search=found["id"], camera="Hall", day_from="11:00", limit=5)
    refusal = admin_client.post(SEARCHES, {"refine": first["id"]})
    assert "at least one" in refusal.json()["refine"][0]
    weaker = first["hits"][1]
    judge(admin_client, first, weaker, verdict="confirmed", note="the strap")
    before = admin_client.get(address(first)).json()

    refined = search(refine=first["id"])
    assert (refined["refines"], refined["filters"]) == (first["id"], first["filters"])
    assert (refined["limit"], refined["query"]["box"]) == (5, first["query"]["box"])
    assert footage.appearances(refined["hits"][:2]) == [2, 8]
    (kept,) = [hit for hit in refined["hits"] if hit["verdict"]]
    assert footage.appearances([kept]) == footage.appearances([weaker])
    assert (kept["note"], kept["judged_by"]) == ("the strap", "admin")
    assert kept["score"] != weaker["score"]
    assert admin_client.get(address(first)).json() == before

    assert search(refine=refined["id"])["examples"] == {"confirmed": 1, "rejected": 0}
    judge(admin_client, refined, kept, verdict="rejected")
    assert search(refine=refined["id"])["examples"] == {"confirmed": 0, "rejected": 1}
    judge(admin_client, refined, kept, verdict="")
    assert admin_client.post(SEARCHES, {"refine": refined["id"]}).status_code == 400


def test_examples_outlast_a_round_that_does_not_show_them(found, search, admin_client):
    early, late = sorted(found["hits"][:2], key=lambda hit: hit["time"])
    judge(admin_client, found, early, verdict="confirmed")
    second = search(refine=found["id"], **{"from": "2024-03-01T12:00:06"})
    assert footage.appearances(second["hits"]) == footage.appearances([late])
    judge(admin_client, second, second["hits"][0], verdict="confirmed")
    third = search(refine=second["id"])
    assert third["examples"] == {"confirmed": 2, "rejected": 0}

    pixels, box = example_pictures(SearchJob.objects.get(pk=third["id"]))[1][:2]
    x, y, width, height = map(round, box)
    left, top = map(round, early["box"][:2])
    frame = picture(admin_client, early["picture"]).astype(int)
    difference = frame[top : top + height, left : left + width] - pixels[y:, x:][:height, :width]
    assert np.abs(difference).mean() < 20


def test_a_note_is_only_for_those_who_could_open_the_search_that_it_was_written_in(
    yard, found, search, admin_client, member_of
):
    hit = next(hit for hit in found["hits"] if hit["video"] == yard.pk)
    judge(admin_client, found, hit, verdict="confirmed", note="as in the hall")
    narrower = search(search=found["id"], case=yard.case_id)
    judge(admin_client, narrower, *judged(narrower), verdict="rejected")
    assert [each["note"] for each in judged(narrower)] == ["as in the hall"]
    answer = member_of(yard.case).get(address(narrower))
    assert [each["verdict"] for each in judged(answer.json())] == ["rejected"]
    assert "in the hall" not in answer.text


def test_a_hit_starts_a_search_under_the_same_filters(found, search, hall):
    first = search(search=found["id"], camera="Hall", to="2024-03-01T12:00:06")
    hit = first["hits"][0]
    second = search(hit=hit["id"])
    query = second["query"]
    assert (query["video"], query["frame"]) == (hall.pk, hit["frame"])
    assert np.allclose(query["box"], hit["box"])
    assert (second["filters"], footage.appearances(second["hits"])) == (first["filters"], [2])
    assert footage.appearances(search(hit=hit["id"], to="")["hits"]) == [2, 8]
