"""Deleting searches, subjects and footage, holding a case, and closing it."""

import zipfile

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.utils import timezone

from indexing.models import Case, Video
from search.models import Export, Judgement, SearchJob, Subject, Track
from search.retention.closing import finish_closing
from tests import footage
from tests.search.calls import SEARCHES, address, judge, logged, picture, share_all


def files(data_dir):
    kept = ("originals", "index", "cache", "queries", "links", "exports")
    return sorted(path for name in kept for path in (data_dir / name).rglob("*") if path.is_file())


@pytest.fixture
def subject(found, admin_client, work):
    """Made from the search, whose first hit is confirmed, with a note."""
    judge(admin_client, found, found["hits"][0], verdict="confirmed", note="By the door")
    made = admin_client.post("/api/v1/subjects/", {"name": "Grey", "search": found["id"]}).json()
    work()
    return f"/api/v1/subjects/{made['id']}/"


def test_a_picture_and_verdicts_go_with_the_last_search(
    found, search, hall, member_of, client, data_dir
):
    member, again = member_of(hall.case), search(repeat=found["id"])
    judge(member, found, found["hits"][0], verdict="confirmed")
    token = share_all(member, found)
    picture(member, found["query"]["crop"])
    told = member.get(f"{address(found)}deletion/").json()
    assert (told["counts"]["verdicts"], told["counts"]["shared_links"]) == (0, 1)
    assert len(told["stays"]) == 2
    assert member.delete(address(found)).status_code == 204
    assert client.get(f"/api/v1/shared/{token}/").status_code == 404
    assert member.get(address(again)).json()["hits"][0]["verdict"] == "confirmed"
    picture(member, again["query"]["image"])

    told = member.get(f"{address(again)}deletion/").json()
    assert {"1 verdict", "1 uploaded picture"} <= set(told["goes"])
    member.delete(address(again))
    assert not Judgement.objects.exists() and len(logged("deleted")) == 2
    assert not [path for path in files(data_dir) if "quer" in str(path.relative_to(data_dir))]


def test_a_subject_goes_and_a_members_own_search_stays(found, subject, admin_client, hall):
    view = SearchJob.objects.exclude(pk=found["id"]).get()
    assert "“Grey”" in admin_client.delete(f"{SEARCHES}{view.pk}/").json()["detail"]
    admin_client.post(f"{subject}hits/", {"video": hall.pk, "frame": 0, "box": "40,40,80,80"})
    told = admin_client.get(f"/api/v1/videos/{hall.pk}/deletion/").json()
    assert {"2 verdicts", "1 note", "What it shows of the subject “Grey”"} <= set(told["goes"])
    assert "2 verdicts" in admin_client.get(f"/admin/indexing/video/{hall.pk}/delete/").text

    assert admin_client.get(f"{subject}deletion/").json()["counts"]["verdicts"] == 1
    assert admin_client.delete(subject).status_code == 204
    assert not Subject.objects.exists() and SearchJob.objects.count() == 1
    assert Judgement.objects.get().note == "By the door"
    picture(admin_client, found["query"]["image"])


def test_a_hold_refuses_every_route(found, subject, hall, admin_client, member_of, data_dir):
    track = Track.objects.create(video=hall, frame=0, time=0, box=[1, 1, 20, 20])
    case, videos = f"/api/v1/cases/{hall.case_id}/", "/admin/indexing/video/"
    assert member_of(hall.case).post(f"{case}hold/").status_code == 403
    assert admin_client.post(f"{case}hold/").json()["on_hold"]
    before = files(data_dir)
    for url in (address(found), subject, f"/api/v1/videos/{hall.pk}/"):
        refusal = admin_client.get(f"{url}deletion/").json()["refusal"]
        assert "on hold" in refusal and admin_client.delete(url).json()["detail"] == refusal
    assert admin_client.delete(f"/api/v1/tracks/{track.pk}/").status_code == 409
    assert admin_client.post(f"{case}close/", {"name": hall.case.name}).status_code == 409
    for url, fields in [
        (f"{videos}{hall.pk}/delete/", {"post": "yes"}),
        (videos, {"action": "delete_selected", "_selected_action": hall.pk, "post": "yes"}),
        (f"/admin/indexing/case/{hall.case_id}/close/", {"name": hall.case.name}),
    ]:
        assert "is on hold" in admin_client.post(url, fields, follow=True).text
    with pytest.raises(CommandError, match="on hold"):
        call_command("cases", f"#{hall.case_id}", "--close")
    assert files(data_dir) == before and not logged("deleted") and not logged("closed")

    call_command("cases", hall.case.name, "--release")
    assert admin_client.delete(subject).status_code == 204


def test_closing_erases_all_but_the_log(
    found, subject, hall, admin_client, member_of, command, data_dir, tmp_path
):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for still in footage.write_stills(tmp_path / "photos").iterdir():
            archive.write(still, f"photos/{still.name}")
    command("ingest", tmp_path / "export.zip")
    share_all(admin_client, found)
    plain = {
        "search": found["id"],
        "hits": [found["hits"][0]["id"]],
        "redact": False,
        "film": False,
    }
    admin_client.post("/api/v1/exports/", plain | {"review": False}, "application/json")
    Export.objects.get().run()
    assert Export.objects.get().zip_path.exists()
    for url in (found["query"]["image"], found["hits"][0]["heat_map"]):
        picture(admin_client, url)
    case, name = f"/api/v1/cases/{hall.case_id}/", {"name": hall.case.name}
    member = member_of(hall.case)
    assert member.post(f"{case}close/", name).status_code == 403
    assert admin_client.post(f"{case}close/", {"name": "Another"}).status_code == 400
    with pytest.raises(CommandError, match="erases 2 sources"):
        call_command("cases", hall.case.name, "--close")

    assert admin_client.post(f"{case}close/", name).status_code == 204

    assert files(data_dir) == []
    ours = (
        each for app in ("indexing", "search") for each in apps.get_app_config(app).get_models()
    )
    assert {each.__name__ for each in ours if each.objects.exists()} == {"Case", "AuditEntry"}
    actions = {each["action"] for each in member.get(f"{case}log/").json()["results"]}
    assert {"added", "judged", "closed", "deleted", "revoked"} <= actions
    assert "which is closed" in member.get("/log/").text
    assert member.get("/api/v1/cases/").json()["count"] == 0
    with pytest.raises(CommandError, match="has been closed"):
        command("ingest", tmp_path / "export.zip", f"--case=#{hall.case_id}")


def test_closing_leaves_another_case_its_original_and_its_part_of_a_search(
    yard, found, hall, admin_client, member_of
):
    hit = next(each for each in found["hits"] if each["video"] == yard.pk)
    judge(admin_client, found, hit, note="Also in the hall")
    member, log = member_of(yard.case), f"/api/v1/cases/{yard.case_id}/log/"
    Case.objects.filter(pk=hall.case_id).update(closed=timezone.now())  # and then it was killed
    finish_closing()
    assert list(Video.objects.all()) == [yard]
    call_command("verify")
    after = admin_client.get(address(found)).json()
    assert {each["video"] for each in after["hits"]} == {yard.pk}
    assert "Also in the hall" in str(after) and "Also in the hall" in admin_client.get(log).text
    assert member.get(address(found)).status_code == 404
    assert "Also in the hall" not in member.get(log).text
    assert "Also in the hall" not in member.get(f"{log}csv/").getvalue().decode()
