import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from indexing.cases.access import cases_of, videos_of
from indexing.cases.services import open_case
from indexing.footage.uploads import begin_upload
from indexing.models import Case, Video
from indexing.times.parsing import check_zone


def send(client, path, **fields):
    file = SimpleUploadedFile(path.name, path.read_bytes())
    return client.post("/api/v1/videos/", {"file": file, **fields}, format="multipart")


def test_a_case_is_opened_renamed_and_shared(sign_in):
    owner, colleague = sign_in("owner"), sign_in("colleague")
    case = owner.post("/api/v1/cases/", {"name": "Heron", "time_zone": "Asia/Tokyo"}).json()
    url = f"/api/v1/cases/{case['id']}/"
    assert (case["members"], case["time_zone"]) == (["owner"], "Asia/Tokyo")
    assert colleague.get(url).status_code == 404
    assert colleague.post("/api/v1/cases/", {"name": "Heron"}).status_code == 201

    assert "no user called" in owner.post(f"{url}members/", {"username": "nobody"}).text
    shared = owner.post(f"{url}members/", {"username": "colleague"}).json()
    assert shared["members"] == ["colleague", "owner"]
    assert colleague.patch(url, {"name": "Egret"}).json()["name"] == "Egret"
    assert colleague.delete(f"{url}members/owner/").status_code == 204
    assert owner.get(url).status_code == 404
    assert "at least one member" in colleague.delete(f"{url}members/colleague/").text


@pytest.mark.parametrize(
    "zone", ["Mars/Olympus", "../../etc/passwd", "Europe", "localtime", "GMT+1"]
)
def test_only_real_time_zones_are_taken(sign_in, zone):
    response = sign_in("owner").post("/api/v1/cases/", {"name": "Heron", "time_zone": zone})
    assert "is not a time zone" in response.json()["time_zone"][0]


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("london", "Europe/London"),
        ("EUROPE/paris", "Europe/Paris"),
        ("São Paulo", "America/Sao_Paulo"),
        ("utc", "UTC"),
    ],
)
def test_a_zone_is_known_by_its_city(typed, zone):
    assert check_zone(typed) == zone


def test_the_same_bytes_in_two_cases_know_nothing_of_each_other(sign_in, badge_video):
    first, second = sign_in("first"), sign_in("second")
    one, other = send(first, badge_video, camera="Hall").json(), send(second, badge_video).json()
    assert one["case"] != other["case"] and one["id"] != other["id"]
    assert (other["duplicate"], other["camera"]) == (False, "")
    original = Video.objects.get(pk=one["id"]).original
    first.delete(f"/api/v1/videos/{one['id']}/")
    assert original.exists()
    assert send(first, badge_video).json()["duplicate"] is False
    assert send(second, badge_video).json()["duplicate"] is True


def test_footage_goes_to_the_case_named_or_else_to_the_senders_own(sign_in, badge_video):
    owner = sign_in("owner")
    named = owner.post("/api/v1/cases/", {"name": "Heron"}).json()["id"]
    assert send(sign_in("outsider"), badge_video, case=named).status_code == 404
    assert send(owner, badge_video, case=named, camera="Hall").json()["case"] == named
    own = send(owner, badge_video).json()["case"]
    listed = owner.get("/api/v1/cases/").json()["results"]
    assert [(case["id"], case["cameras"]) for case in listed] == [(own, []), (named, ["Hall"])]
    for query, count in [({}, 2), ({"case": own}, 1), ({"case": own, "camera": "Hall"}, 0)]:
        assert owner.get("/api/v1/videos/", query).json()["count"] == count


def test_a_finished_upload_becomes_footage(sign_in, badge_video):
    owner, content = sign_in("owner"), badge_video.read_bytes()
    upload = begin_upload(User.objects.get(), "hall.mp4", len(content)).id
    assert "upload" in owner.post("/api/v1/videos/", {"upload": [upload]}).json()
    owner.patch(
        f"/api/v1/uploads/{upload}/",
        content,
        content_type="application/offset+octet-stream",
        headers={"Tus-Resumable": "1.0.0", "Upload-Offset": "0"},
    )
    assert sign_in("other").post("/api/v1/videos/", {"upload": [upload]}).status_code == 400
    assert owner.post("/api/v1/videos/", {"upload": [upload]}).json()["name"] == "hall.mp4"
    assert Video.objects.get().original.read_bytes() == content


def test_what_the_shell_adds_is_seen_by_superusers_made_before_or_after(command, badge_query):
    before = User.objects.create_superuser("before")
    command("ingest", badge_query)
    command("ingest", badge_query, "--case", "Heron")
    private = open_case(User.objects.create_user("ordinary"), "Private")
    call_command("createsuperuser", "--noinput", "--username=after", "--email=")
    for user in (before, User.objects.get(username="after")):
        assert videos_of(user).count() == 2
        assert private not in cases_of(user)
    assert not videos_of(User.objects.get(username="ordinary")).exists()


def test_ingest_fills_a_case_that_it_did_not_open_only_by_its_id(command, badge_query):
    first = open_case(User.objects.create_user("first"), "Heron")
    with pytest.raises(CommandError, match=f"not opened by ingest.*first.*'#{first.pk}'"):
        command("ingest", badge_query, "--case", "Heron")
    assert not cases_of(User.objects.create_superuser("root")).exists()
    second = open_case(User.objects.create_user("second"), "Heron")
    with pytest.raises(CommandError, match=f"'#{second.pk}' .second., '#{first.pk}' .first."):
        command("ingest", badge_query, "--case", "Heron")
    command("ingest", badge_query, "--case", f"#{second.pk}")
    own = open_case(None, "Heron")
    command("ingest", badge_query, "--case", "Heron")
    assert [case.videos.count() for case in (first, second, own)] == [0, 1, 1]


def test_an_ingest_that_adds_nothing_opens_no_case(command, badge_query, tmp_path):
    london = ["--case", "Heron", "--time-zone", "Europe/London"]
    with pytest.raises(CommandError, match="came twice"):
        command("ingest", badge_query, *london, "--recorded", "2024-10-27T01:30")
    with pytest.raises(CommandError, match="could not be indexed"):
        command("ingest", tmp_path / "missing.mp4", *london)
    assert not Case.objects.exists()


def test_the_shell_gives_a_case_a_member_again(data_dir, capsys):
    case = open_case(User.objects.create_user("leaver"), "Heron")
    case.members.clear()
    heir = User.objects.create_user("heir")
    call_command("cases", "Heron", "--add-member", "heir")
    assert case in cases_of(heir)
    assert f"#{case.pk}\tHeron\tUTC\their\n" == capsys.readouterr().out


@pytest.mark.parametrize("url", ["/api/v1/cases/", "/api/v1/videos/"])
def test_more_cases_cost_no_more_queries(sign_in, badge_query, url):
    owner, counts = sign_in("owner"), []
    for _ in range(3):
        case = owner.post("/api/v1/cases/", {"name": "Heron"}).json()["id"]
        send(owner, badge_query, case=case, camera="Hall", recorded="2024-03-01T00:00")
        with CaptureQueriesContext(connection) as queries:
            assert owner.get(url).json()["count"] == len(counts) + 1
        counts.append(len(queries))
    assert len(set(counts)) == 1
