import re

import pytest
from django.contrib.auth.models import Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile

from indexing.models import Case, Forest, Video
from tests import footage

VIDEOS = "/admin/indexing/video/"
INPUT = re.compile(r"<input ([^>]*)>")


def act(client, action, video, **more):
    return client.post(VIDEOS, {"action": action, "_selected_action": video.pk, **more})


def add(client, paths, **fields):
    files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in paths]
    return client.post(
        f"{VIDEOS}add/", {"footage": files, "profile": "default", **fields}, follow=True
    )


def test_footage_is_added(data_dir, admin_client, badge_video, tmp_path, work):
    stills = list(footage.write_stills(tmp_path / "photos").iterdir())
    assert "multipart/form-data" in admin_client.get(f"{VIDEOS}add/").text
    assert "This field is required" in add(admin_client, []).text
    assert "Give the folder of stills a name" in add(admin_client, stills).text
    assert "not a picture" in add(admin_client, [*stills, badge_video], folder_name="Mixed").text
    add(admin_client, stills, folder_name="Photos")
    add(admin_client, [badge_video], camera="<b>Hall</b>", samples_per_second=4)
    work()
    assert set(Forest.objects.values_list("video__name", "status", "samples_per_second")) == {
        ("Photos", "ready", 0),
        ("hall.mp4", "ready", 4),
    }
    assert "&lt;b&gt;Hall" in admin_client.get(VIDEOS).text


def test_the_lists_show_size_and_status_and_can_be_narrowed(hall, admin_client):
    for url in (VIDEOS, "/admin/indexing/forest/"):
        page = admin_client.get(url, {"q": "hall", "status": "ready"}).text
        assert "hall.mp4" in page and "Ready" in page and "KB" in page
        assert "hall.mp4" not in admin_client.get(url, {"status": "failed"}).text
        assert "hall.mp4" not in admin_client.get(url, {"q": "yard"}).text
    assert "KB" in admin_client.get(f"/admin/indexing/forest/{hall.forest.pk}/change/").text


def test_camera_time_and_rate_are_edited(hall, admin_client, work):
    url = f"{VIDEOS}{hall.pk}/change/"
    Case.objects.update(time_zone="Asia/Tokyo")
    assert 'value="2024-03-01 21:00:00"' in admin_client.get(url).text
    fields = {"camera": "Yard", "first_frame": "2024-04-02 09:30"}
    inline = {"forests-TOTAL_FORMS": 1, "forests-INITIAL_FORMS": 1, "forests-0-id": hall.forest.pk}
    inline |= {"visit_indexes-TOTAL_FORMS": 0, "visit_indexes-INITIAL_FORMS": 0}
    response = admin_client.post(
        url, {**fields, **inline, "searchable": 1, "samples_per_second": 0}
    )
    assert response.status_code == 302
    work()
    video = Video.objects.get()
    assert (video.camera, f"{video.recorded:%F %R}") == ("Yard", "2024-04-02 00:30")
    assert Forest.objects.get().samples_per_second == 0


def form_of(page):
    """What a browser would send for the page's inputs."""
    tags = (dict(re.findall(r'([\w-]+)(?:="([^"]*)")?', tag)) for tag in INPUT.findall(page.text))
    sent = (tag for tag in tags if tag["type"] != "checkbox" or "checked" in tag)
    return {tag.get("name", ""): tag.get("value", "on" * ("checked" in tag)) for tag in sent}


def test_a_save_changes_only_what_was_edited_and_keeps_the_hour(hall, admin_client):
    url = f"{VIDEOS}{hall.pk}/change/"
    Case.objects.update(time_zone="Europe/London")
    Video.objects.update(recorded="2024-07-01T11:00Z")
    form = form_of(admin_client.get(url))
    Video.objects.update(camera="Yard", searchable=False)
    assert "no time of day" in admin_client.post(url, form | {"first_frame": "2024-01-01"}).text
    admin_client.post(url, form | {"first_frame": form["first_frame"].replace("-07-", "-01-")})
    admin_client.post(url, form)
    video = Video.objects.get()
    assert (video.camera, video.searchable) == ("Yard", False)
    assert f"{video.recorded:%F %R}" == "2024-01-01 12:00"
    assert video.forests.count() == 1


def test_actions_index_again_and_take_out_of_searches(hall, admin_client, work):
    old = hall.forest.pk
    act(admin_client, "index_again", hall)
    work()
    assert Forest.objects.get(status="ready").pk != old
    act(admin_client, "take_out_of_searches", hall)
    assert not Video.objects.get().searchable
    act(admin_client, "put_back_in_searches", hall)
    assert Video.objects.get().searchable


@pytest.mark.parametrize("way", ["page", "action"])
def test_deleting_removes_the_files_too(hall, client, way):
    staff = User.objects.create_user("staff", is_staff=True)
    staff.user_permissions.add(Permission.objects.get(codename="view_video"))
    hall.case.members.add(staff)
    client.force_login(staff)

    def delete():
        if way == "page":
            client.post(f"{VIDEOS}{hall.pk}/delete/", {"post": "yes"})
        else:
            act(client, "delete_selected", hall, post="yes")

    delete()
    assert hall.original.exists()
    assert client.get(f"{VIDEOS}{hall.pk}/change/").status_code == 200
    staff.user_permissions.add(Permission.objects.get(codename="delete_video"))
    delete()
    assert not Video.objects.exists()
    assert not hall.original.exists() and not hall.index_folder.exists()
