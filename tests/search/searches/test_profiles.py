"""A video with a forest of each profile, through the commands, the API and the admin."""

import io

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from indexing.media.pictures import read_picture
from tests import footage


def forests(video):
    return {each.profile: each for each in video.forests.all()}


def test_a_search_uses_one_profile(command, hall, badge_video, badge_query):
    def find(*options):
        return command("find", badge_query, "--box", footage.QUERY_BOX, *options)[0]

    missing = find("--profile", "paper")
    assert (missing["coverage"]["searched"], missing["coverage"]["unavailable"]) == (0, 1)
    assert "Not indexed with this profile" in missing["coverage"]["sources"][0]["reason"]

    before = find()["hits"]
    command("ingest", badge_video, "--profile", "paper", "--trees", 8, "--seed", 3)
    paper = find("--profile", "paper")
    assert paper["coverage"]["sources"][0]["samples_per_second"] == 0  # every frame
    assert footage.appearances(paper["hits"][:1])
    assert {hit["strength"] for hit in paper["hits"]} == {"possible"}
    assert find()["hits"] == before

    later = find("--profile", "paper", "--from", "2024-03-01T12:00:06")["hits"]
    assert later and all(hit["start"] >= 6 for hit in later)


def test_settings_are_kept_until_they_change(command, hall, badge_video):
    def ingest(*options):
        command("ingest", badge_video, "--profile", "paper", "--patches", 20, *options)
        return forests(hall)["paper"]

    first = ingest("--depth", 3)
    assert ingest() == ingest("--trees", 5) == first
    changed = ingest("--trees", 2)
    assert changed != first and changed.settings == {"patches": 20, "depth": 3, "trees": 2}
    assert changed.patch_count == 20 * hall.frame_count
    with pytest.raises(CommandError, match="default profile has no setting for depth"):
        command("ingest", badge_video, "--depth", 3)


def test_the_api_chooses_a_profile(hall, admin_client, work):
    reindex = f"/api/v1/videos/{hall.pk}/reindex/"
    assert admin_client.post(reindex, {"profile": "paper", "depth": 99}).status_code == 400
    video = admin_client.post(reindex, {"profile": "paper", "depth": 4}).json()
    listed = [(each["profile"], each["settings"]) for each in video["forests"]]
    assert listed == [("default", {}), ("paper", {"depth": 4})]
    work()
    box = ",".join(map(str, footage.badge_box(25)))
    query = {"video": hall.pk, "frame": 25, "box": box, "profile": "paper"}
    address = f"/api/v1/searches/{admin_client.post('/api/v1/searches/', query).json()['id']}/"
    work()
    search = admin_client.get(address).json()
    assert search["profile"] == "paper" and search["coverage"]["searched"] == 1
    assert admin_client.get(search["hits"][0]["heat_map"])["Content-Type"] == "image/jpeg"


def test_the_admin_trains_a_forest_and_shows_its_patches(hall, admin_client, client, work):
    form = {"searchable": "on", "forests-TOTAL_FORMS": 0, "forests-INITIAL_FORMS": 0}
    form |= {"visit_indexes-TOTAL_FORMS": 0, "visit_indexes-INITIAL_FORMS": 0}
    change = f"/admin/indexing/video/{hall.pk}/change/"
    assert "no setting for trees" in admin_client.post(change, {**form, "trees": 3}).text
    admin_client.post(change, {**form, "profile": "paper", "trees": 3, "threshold": 0.1})
    page = f"/admin/indexing/forest/{forests(hall)['paper'].pk}/change/"
    assert "nothing has been indexed" in admin_client.get(page).text
    work()
    assert "3 trees of depth 5" in admin_client.get(page).text

    staff = User.objects.create_user("staff", is_staff=True)
    hall.case.members.add(staff)
    client.force_login(staff)
    for forest in forests(hall).values():
        address = f"/admin/indexing/forest/{forest.pk}/patches/30/"
        shown = admin_client.get(f"/admin/indexing/forest/{forest.pk}/change/?frame=30")
        assert address in shown.text and client.get(address).status_code == 403
        pixels = read_picture(io.BytesIO(admin_client.get(address).content)).astype(int)
        greenness = pixels[..., 1] - pixels[..., 0]
        x, y, width, height = footage.badge_box(30)
        assert greenness[y : y + height, x : x + width].mean() > 30
        assert (greenness < -60).any()
