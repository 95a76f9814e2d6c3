"""Searches of one case or several, and what later corrections do to them."""

import io

from indexing.models import Video
from tests import footage
from tests.search.calls import SEARCHES, address, figures, judge, logged, sources

NOON = "2024-03-01T12:00"


def listed(client, query=""):
    return [each["id"] for each in client.get(SEARCHES + query).json()["results"]]


def correct(client, video, actual):
    times = {"shown": NOON, "actual": actual}
    assert client.post(f"/api/v1/videos/{video.pk}/correct/", times).status_code == 200


def test_coverage_names_the_searched_cases_alone(yard, found, search, hall, admin_client):
    assert {hit["video"] for hit in found["hits"]} == {hall.pk, yard.pk}
    one = search(search=found["id"], case=yard.case_id)
    assert {hit["video"] for hit in one["hits"]} == {yard.pk}
    assert (one["coverage"]["total"], one["coverage"]["seconds_searched"]) == (1, footage.SECONDS)
    assert [each["video"] for each in sources(admin_client, one)] == [yard.pk]
    assert listed(admin_client, f"?case={hall.case_id}") == [found["id"]]
    assert listed(admin_client, f"?case={yard.case_id}") == [one["id"], found["id"]]


def test_footage_that_was_not_chosen_counts_as_excluded(yard, found, search, admin_client):
    for narrowing in ({"camera": "Yard"}, {"in_video": yard.pk}):
        result = search(search=found["id"], **narrowing)
        assert {hit["video"] for hit in result["hits"]} == {yard.pk}
        coverage = result["coverage"]
        assert (coverage["searched"], coverage["excluded"]) == (1, 1)
        assert coverage["seconds_searched"] == coverage["seconds_excluded"] == footage.SECONDS
        assert "Not among the chosen" in sources(admin_client, result)[0]["reason"]


def test_a_search_is_for_members_of_all_its_cases(yard, found, hall, member_of):
    half, hit = member_of(hall.case), found["hits"][0]
    assert half.get(SEARCHES).json()["count"] == 0
    for url in (address(found), hit["crop"], found["query"]["crop"], f"{address(found)}sources/"):
        assert half.get(url).status_code == 404
    assert half.get(f"{SEARCHES}?case={yard.case_id}").status_code == 404
    assert judge(half, found, hit, verdict="rejected").status_code == 404
    own = {"video": hall.pk, "frame": 25}
    for theirs, absent in [
        ({"hit": hit["id"]}, {"hit": 10**6}),
        ({"search": found["id"]}, {"search": "0" * 32}),
        ({"refine": found["id"]}, {"refine": "0" * 32}),
        (own | {"video": yard.pk}, own | {"video": 10**6}),
        (own | {"case": yard.case_id}, own | {"case": 10**6}),
    ]:
        answers = [half.post(SEARCHES, request) for request in (theirs, absent)]
        assert [answer.status_code for answer in answers] == [404, 404]
        assert answers[0].json() == answers[1].json()
    assert half.post(SEARCHES, own | {"camera": "Yard"}).status_code == 400
    assert half.post(SEARCHES, own | {"in_video": yard.pk}).status_code == 400


def test_a_frame_of_one_case_is_not_shown_to_another(search, hall, yard, member_of):
    across = search(video=hall.pk, frame=25, case=yard.case_id)
    again = search(search=across["id"])
    assert listed(member_of(yard.case)) == []
    assert listed(member_of(yard.case, hall.case)) == [again["id"], across["id"]]


def test_a_search_of_no_case_is_its_makers_alone(member_of, badge_query, work):
    maker, other = member_of(), member_of()
    made = maker.post(SEARCHES, {"image": io.BytesIO(badge_query.read_bytes())}).json()
    work()
    result = maker.get(address(made)).json()
    assert (result["status"], result["coverage"]["total"]) == ("done", 0)
    assert other.get(address(made)).status_code == 404


def test_times_are_in_each_cases_zone(yard, found, search, admin_client):
    assert found["time_zone"] == "UTC"
    shown = {
        (hit["time_zone"], hit["recorded"][:16], hit["recorded"][-6:]) for hit in found["hits"]
    }
    assert shown == {("UTC", NOON, "+00:00"), ("Asia/Tokyo", NOON, "+09:00")}
    again = {"search": found["id"], "to": f"{NOON}:06"}
    assert "different time zones" in admin_client.post(SEARCHES, again).json()["to"][0]
    for choice in ({"case": yard.case_id}, {"time_zone": "Asia/Tokyo"}):
        result = search(**again, **choice)
        assert (result["time_zone"], result["filters"]["to"]) == ("Asia/Tokyo", f"{NOON}:06+09:00")
        assert footage.appearances(result["hits"]) == [2]


def test_dates_and_hours_follow_a_correction(found, search, hall, admin_client):
    correct(admin_client, hall, "2024-03-01T23:59:54")
    for filters, appearance in [
        ({"to": "2024-03-01"}, 2),
        ({"day_from": "22:00"}, 2),
        ({"day_from": "00:00", "day_to": "06:00"}, 8),
    ]:
        result = search(search=found["id"], **filters)
        assert footage.appearances(result["hits"]) == [appearance]
        assert result["coverage"]["seconds_searched"] == 6
    night = search(search=found["id"], day_from="22:00", day_to="06:00")
    assert footage.appearances(night["hits"]) == [2, 8]
    assert (night["filters"]["day_from"], night["coverage"]["retimed"]) == ("22:00", 0)


def test_an_old_search_keeps_its_results_and_owns_up_to_a_correction(found, hall, admin_client):
    def timeline():
        (stretch,) = admin_client.get(f"{address(found)}timeline/").json()
        return stretch["camera"], stretch["state"], stretch["start"][11:19], stretch["end"][11:19]

    assert timeline() == ("Hall", "searched", "12:00:00", "12:00:12")
    correct(admin_client, hall, "2024-03-01T13:00")
    after = admin_client.get(address(found)).json()
    assert figures(after) == figures(found) | {"retimed": 1}
    assert after["hits"] == [
        hit | {"recorded": hit["recorded"].replace("T12", "T13")} for hit in found["hits"]
    ]
    assert timeline() == ("Hall", "searched", "13:00:00", "13:00:12")
    assert sources(admin_client, found)[0]["retimed"]
    correct(admin_client, hall, NOON)
    assert admin_client.get(address(found)).json() == found


def test_the_timeline_joins_only_what_touches_and_follows_stills(
    search, hall, command, admin_client, tmp_path
):
    for seed, second in enumerate((12, 30), start=1):
        video = footage.write_video(tmp_path / f"{seed}.mp4", seed, seconds=2)
        command("ingest", video, "--camera", "Hall", "--recorded", f"{NOON}:{second}")
    command("ingest", footage.write_stills(tmp_path / "photos"), "--camera", "Phone")
    result = search(video=hall.pk, frame=25, camera="Hall")
    correct(admin_client, Video.objects.get(camera="Phone"), "2024-03-01T13:00")
    stretches = admin_client.get(f"{address(result)}timeline/").json()
    assert [(each["state"], each["start"][5:19], each["end"][5:19]) for each in stretches] == [
        ("searched", "03-01T12:00:00", "03-01T12:00:14"),
        ("searched", "03-01T12:00:30", "03-01T12:00:32"),
        *(("excluded", f"05-0{day}T13:00:00", f"05-0{day}T13:00:00") for day in (1, 2, 3)),
    ]


def test_any_change_of_a_clock_is_owned_up_to(found, search, hall, admin_client):
    video, case = f"/api/v1/videos/{hall.pk}/", f"/api/v1/cases/{hall.case_id}/"
    for url, change in [
        (video, {"recorded": None}),
        (video, {"recorded": "2020-01-01T00:00"}),
        (video, {"recorded": "2021-01-01T00:00"}),
        (case, {"time_zone": "Europe/Paris"}),
    ]:
        before = search(search=found["id"])
        assert before["coverage"]["retimed"] == 0
        assert admin_client.patch(url, change, "application/json").status_code == 200
        assert admin_client.get(address(before)).json()["coverage"]["retimed"] == 1


def test_each_case_logs_a_search_and_one_viewing(yard, found, hall, admin_client):
    for _ in range(3):
        admin_client.get(address(found))
    for action in ("searched", "viewed"):
        entries = [(each.case_id, each.username, each.subject) for each in logged(action)]
        cases = sorted([hall.case_id, yard.case_id])
        assert sorted(entries) == [(case, "admin", f"search {found['id']}") for case in cases]
