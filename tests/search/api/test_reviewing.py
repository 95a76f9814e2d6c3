"""What lets members get through many hits: weak ones, one verdict on several, and names."""

import pytest

from indexing.models import Video
from search.models import Judgement, Sighting
from search.models.sightings import WEAK_SCORE
from tests.search.calls import SEARCHES, address, judge, logged, picture


def patch(client, url, /, **fields):
    return client.patch(url, fields, "application/json")


def test_a_possible_hit_with_a_low_score_is_weak_until_someone_judges_it(found, admin_client):
    def first_hit(**fields):
        Sighting.objects.filter(pk=found["hits"][0]["id"]).update(**fields)
        return admin_client.get(address(found)).json()["hits"][0]

    assert not first_hit(strength="likely", score=WEAK_SCORE / 2)["weak"]
    assert not first_hit(strength="possible", score=WEAK_SCORE)["weak"]
    hit = first_hit(score=WEAK_SCORE / 2)
    assert (hit["weak"], hit["strength"]) == (True, "possible")
    assert not judge(admin_client, found, hit, verdict="rejected").json()["weak"]
    assert judge(admin_client, found, hit, verdict="").json()["weak"]


@pytest.mark.parametrize("box", [[50, 40, 20, 60], [0, 0, 90, 30], [290, 200, 300, 300]])
def test_a_hit_tells_the_shape_of_its_crop(found, admin_client, box):
    Sighting.objects.update(stored_box=box)
    hit = admin_client.get(address(found)).json()["hits"][0]
    height, width, _ = picture(admin_client, hit["crop"]).shape
    assert hit["crop_aspect"] == pytest.approx(width / height, abs=0.001)


def test_one_verdict_goes_on_all_of_the_hits_or_on_none(found, admin_client):
    url, ids = f"{address(found)}hits/", [hit["id"] for hit in found["hits"][:2]]
    assert patch(admin_client, url, hits=[*ids, 10**9], verdict="rejected").status_code == 404
    for bad in ({"hits": ids}, {"hits": [], "verdict": ""}, {"hits": ids * 101, "verdict": ""}):
        assert patch(admin_client, url, **bad).status_code == 400
    assert not Judgement.objects.exists()

    def verdicts(verdict, sequence):
        answer = patch(admin_client, url, hits=ids, verdict=verdict, client="a", sequence=sequence)
        return [hit["verdict"] for hit in answer.json()]

    assert verdicts("rejected", 1) == ["rejected", "rejected"]
    assert verdicts("", 2) == verdicts("rejected", 1) == ["", ""]  # a late copy of the first
    assert [entry.details["verdict"] for entry in logged("judged")] == [*["rejected"] * 2, "", ""]


def test_a_name_follows_its_query_but_reaches_nobody_new(found, search, yard, admin_client):
    yard.case.members.add(*Video.objects.exclude(pk=yard.pk).get().case.members.all())
    assert patch(admin_client, address(found), name=" The badge ").json()["name"] == "The badge"
    assert patch(admin_client, address(found), name="x" * 101).status_code == 400
    assert [entry.details for entry in logged("renamed")] == [{"name": ["", "The badge"]}]

    assert search(repeat=found["id"])["name"] == "The badge"
    assert search(repeat=found["id"], name="Monday")["name"] == "Monday"
    assert search(hit=found["hits"][0]["id"])["name"] == ""
    assert search(repeat=found["id"], case=yard.case_id)["name"] == ""
    listed = admin_client.get(SEARCHES, {"search": "BADGE"}).json()["results"]
    assert [each["name"] for each in listed] == ["The badge", "The badge"]


def test_a_search_can_be_made_again_once_a_chosen_source_has_gone(
    found, search, yard, admin_client
):
    hall = Video.objects.exclude(pk=yard.pk).get()
    yard.case.members.add(*hall.case.members.all())
    scope = {"case": [hall.case_id, yard.case_id], "in_video": [hall.pk, yard.pk]}
    scope["camera"] = [hall.camera, "Yard"]
    before = search(search=found["id"], **scope)
    admin_client.delete(f"/api/v1/videos/{yard.pk}/")

    again = search(search=before["id"], **scope)
    assert again["coverage"]["searched"] == 1
    assert again["missing"] == {"camera": ["Yard"], "in_video": [yard.pk]}
    slip = admin_client.post(SEARCHES, {"search": found["id"], "in_video": yard.pk})
    assert f"no source number {yard.pk}" in slip.json()["in_video"][0]


def test_midnight_to_midnight_is_the_whole_day(found, search):
    whole = search(repeat=found["id"], day_from="00:00", day_to="24:00")
    assert (whole["filters"]["day_from"], len(whole["hits"])) == (None, len(found["hits"]))
