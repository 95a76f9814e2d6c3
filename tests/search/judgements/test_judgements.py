"""A judgement keeps its author and its pixels, through every later search for the same thing."""

import csv
import io
import random
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User

from search.judgements.recalling import with_judged
from search.judgements.reviews import Reviews
from search.models import SearchJob, Sighting
from tests import footage
from tests.search.calls import SEARCHES, address, judge, judged, picture

SHOWN = ("video", "frame", "box", "start", "end", "path", "verdict", "note", "judged_by", "judged")


def as_judged(search):
    return sorted(([hit[name] for name in SHOWN] for hit in judged(search)), key=repr)


@pytest.fixture
def reviewed(found, admin_client):
    early, late = sorted(found["hits"][:2], key=lambda hit: hit["time"])
    judge(admin_client, found, early, verdict="confirmed", note="the strap")
    judge(admin_client, found, late, verdict="rejected")
    return admin_client.get(address(found)).json()


def test_verdicts_stay_on_what_was_judged_however_the_search_is_made_again(
    reviewed, search, badge_query, admin_client
):
    narrow = search(refine=reviewed["id"], to="2024-03-01T12:00:06")
    assert [hit["verdict"] for hit in judged(narrow)] == ["confirmed"]
    with badge_query.open("rb") as image:
        afresh = search(image=image, box=footage.QUERY_BOX)
    later = [
        search(search=reviewed["id"]),
        search(repeat=reviewed["id"], limit=1),
        search(refine=narrow["id"], to=""),
        afresh,
    ]
    SearchJob.objects.filter(pk=reviewed["id"]).delete()
    for each in [*later, search(search=afresh["id"])]:
        assert as_judged(each) == as_judged(reviewed)
        assert each["removed_hits"] == 0
        assert all(picture(admin_client, hit["heat_map"]).size for hit in judged(each))


def test_a_hit_that_only_passes_a_judged_place_gets_no_verdict(reviewed):
    """Its path may join two people, and its best frame show the other."""
    search, rng = SearchJob.objects.get(), random.Random(3)
    places = [(hit["frame"], hit["box"]) for hit in judged(reviewed)]
    for _ in range(50):
        hits = list(search.sightings.all())
        for hit in hits:
            hit.frame += rng.choice([0, 5, 20])
            hit.time = hit.frame / 10
            hit.box = [hit.box[0] + rng.choice([0, 2, 80]), *hit.box[1:]]
            hit.start, hit.end = 0, 60
        elsewhere = [(hit.frame, hit.box) for hit in hits if _is_apart(hit, places)]
        listed, reviews = with_judged(search, hits), Reviews.of(search)
        with_verdicts = [(hit.frame, hit.box) for hit in listed if reviews.on(hit).verdict]
        assert sorted(with_verdicts) == sorted(places)
        assert all(place in [(hit.frame, hit.box) for hit in listed] for place in elsewhere)


def _is_apart(hit, places):
    return all(abs(hit.box[0] - box[0]) > 40 for _frame, box in places)


def test_a_longer_match_is_named_but_not_vouched_for(reviewed, search, admin_client):
    again = search(search=reviewed["id"])
    Sighting.objects.filter(search=again["id"]).update(stored_start=0, stored_end=11)
    longer = admin_client.get(address(again)).json()
    assert as_judged(longer) == as_judged(reviewed)
    assert [hit["matched"] for hit in judged(longer)] == [[0, 11]] * 2


def test_another_box_is_another_question(reviewed, search, admin_client):
    refined = search(refine=reviewed["id"])
    assert search(search=refined["id"])["examples"] == {"confirmed": 1, "rejected": 1}
    box = ",".join(str(side + 6) for side in refined["query"]["box"])
    redrawn = search(search=refined["id"], box=box)
    assert (redrawn["examples"], judged(redrawn)) == ({"confirmed": 0, "rejected": 0}, [])
    assert "box" in admin_client.post(SEARCHES, {"refine": refined["id"], "box": box}).json()


def test_a_withdrawn_verdict_is_learned_from_no_more(reviewed, search, admin_client):
    refined = search(refine=reviewed["id"])
    confirmed = next(hit for hit in refined["hits"] if hit["verdict"] == "confirmed")
    judge(admin_client, refined, confirmed, verdict="")
    assert search(search=refined["id"])["examples"] == {"confirmed": 0, "rejected": 1}
    assert "confirmed" not in [
        h["verdict"] for h in admin_client.get(address(reviewed)).json()["hits"]
    ]


def test_each_member_keeps_their_words_and_a_disagreement_shows(
    reviewed, hall, search, admin_client, member_of
):
    colleague = member_of(hall.case)
    name = User.objects.latest("pk").username
    hit = next(hit for hit in reviewed["hits"] if hit["verdict"] == "confirmed")
    news = f"{address(reviewed)}judgements/"
    seen = admin_client.get(news).json()["changes"]
    assert admin_client.get(news, {"changes": seen}).json()["hits"] == []

    noted = judge(colleague, reviewed, hit, note="=not sure").json()
    assert [noted[key] for key in ("verdict", "judged_by", "judged")] == [
        "confirmed",
        "admin",
        hit["judged"],
    ]
    assert judge(colleague, reviewed, hit, verdict="").json()["verdict"] == "confirmed"
    judge(colleague, reviewed, hit, verdict="rejected")
    (told,) = [
        h for h in admin_client.get(news, {"changes": seen}).json()["hits"] if h["id"] == hit["id"]
    ]
    said = [["admin", "confirmed", "the strap"], [name, "rejected", "=not sure"]]
    assert told["verdict"] == "disputed"
    assert [
        [each[key] for key in ("author", "verdict", "note")] for each in told["judgements"]
    ] == said
    assert [each["is_yours"] for each in told["judgements"]] == [True, False]
    assert search(refine=reviewed["id"])["examples"] == {"confirmed": 0, "rejected": 1}

    User.objects.get(username=name).delete()
    answer = admin_client.post(
        f"{address(reviewed)}exhibit/", {"hits": [hit["id"]], "notes": True, "names": True}
    )
    exhibit = ZipFile(io.BytesIO(answer.getvalue()))
    rows = csv.DictReader(io.StringIO(exhibit.read("judgements.csv").decode("utf-8-sig")))
    assert [(row["author"], row["verdict"]) for row in rows] == [tuple(each[:2]) for each in said]
    report = exhibit.read("report.html").decode()
    assert all(words in report for words in ("Disputed", "the strap", "=not sure", name))


def test_a_numbered_change_that_arrives_late_undoes_nothing(found, admin_client):
    hit = found["hits"][0]
    for sequence, verdict in [(2, ""), (1, "confirmed"), (4, "rejected"), (3, "confirmed")]:
        saved = judge(admin_client, found, hit, verdict=verdict, client="a", sequence=sequence)
        assert saved.json()["verdict"] == ("" if sequence < 3 else "rejected")
    assert (
        judge(admin_client, found, hit, verdict="", client="b", sequence=1).json()["verdict"] == ""
    )
    assert "sequence" in judge(admin_client, found, hit, verdict="", client="b").json()


def test_answers_are_never_cached(found, admin_client):
    for url in (SEARCHES, address(found), found["page"]):
        assert admin_client.get(url)["Cache-Control"] == "no-store"


def test_a_list_that_the_limit_cut_says_so(found, search, command, badge_query):
    count = len(found["hits"])
    for limit, more in [(count - 1, True), (count, False)]:
        shorter = search(repeat=found["id"], limit=limit)
        (printed,) = command("find", badge_query, "--box", footage.QUERY_BOX, "--limit", limit)
        for each in (shorter, printed):
            assert (each["more"], len(each["hits"])) == (more, limit)
            assert each["hits"][0]["path"] == found["hits"][0]["path"] != []
