import io
import shutil

import numpy as np
import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from indexing import library
from indexing.media.pictures import read_picture
from search.models import SearchJob
from tests import footage

SEARCHES = "/api/v1/searches/"


@pytest.fixture
def search(hall, admin_client, work):
    def run(**fields):
        response = admin_client.post(SEARCHES, fields)
        assert response.status_code == 201, response.json()
        assert response.json()["coverage"]["searched"] == 0
        work()
        result = admin_client.get(f"{SEARCHES}{response.json()['id']}/").json()
        assert result["status"] == "done", result["error"]
        return result

    return run


@pytest.fixture
def found(search, badge_query):
    with badge_query.open("rb") as image:
        return search(image=image, box=footage.QUERY_BOX)


def picture(client, url):
    response = client.get(url, headers={"Accept": "image/*"})
    assert response.status_code == 200
    assert response["Cache-Control"].startswith("private")
    return read_picture(io.BytesIO(response.getvalue()))


def test_hits_have_clock_times_crops_and_heat_on_the_pattern(found, admin_client):
    assert footage.appearances(found["hits"][:2]) == [2, 8]
    hit = found["hits"][0]
    assert (hit["source"], hit["camera"]) == ("hall.mp4", "Hall")
    assert hit["recorded"].startswith(f"2024-03-01T12:00:0{int(hit['time'])}")
    assert 48 <= picture(admin_client, hit["crop"]).shape[0] <= 80
    assert picture(admin_client, found["query"]["crop"]).shape == (48, 48, 3)
    heat, frame = (picture(admin_client, hit[name]).astype(int) for name in ("heat_map", "picture"))
    assert heat.shape == frame.shape == (192, 256, 3)
    redness = heat[..., 0] - heat[..., 2]
    row, column = np.unravel_index(redness.argmax(), redness.shape)
    x, y, width, height = footage.badge_box(hit["frame"])
    assert x <= column < x + width and y <= row < y + height


def test_heat_maps_outlive_the_cache_and_the_forest(found, admin_client, hall, data_dir, work):
    before = picture(admin_client, found["hits"][0]["heat_map"])
    library.start_indexing(hall, samples_per_second=5)
    work()
    shutil.rmtree(data_dir / "cache")
    assert np.array_equal(picture(admin_client, found["hits"][0]["heat_map"]), before)


def test_a_crop_is_the_same_whichever_is_asked_for_first(found, admin_client, data_dir):
    urls = [hit["crop"] for hit in sorted(found["hits"][:2], key=lambda hit: hit["frame"])]
    forwards = [picture(admin_client, url) for url in urls]
    shutil.rmtree(data_dir / "cache")
    backwards = [picture(admin_client, url) for url in reversed(urls)]
    assert all(map(np.array_equal, forwards, reversed(backwards)))


def test_a_colleague_with_the_address_sees_the_same_but_cannot_list_it(found):
    colleague = Client()
    colleague.force_login(User.objects.create_user("colleague"))
    assert colleague.get(f"{SEARCHES}{found['id']}/").json() == found
    assert colleague.get(found["page"]).status_code == 200
    assert colleague.get(SEARCHES).json()["results"] == []


def test_an_earlier_query_runs_again_with_other_dates(found, search, admin_client):
    excluded = ["2024-03-01T12:00:00Z", "2024-03-01T12:00:06Z"]
    again = search(search=found["id"], exclude=["/".join(excluded)], to="2024-03-01")
    assert footage.appearances(again["hits"]) == [8]
    assert again["filters"] == {"from": None, "to": "2024-03-02T00:00:00Z", "exclude": [excluded]}
    assert again["query"]["box"] == found["query"]["box"]
    listed = admin_client.get(SEARCHES).json()["results"]
    assert [(each["id"], each["hit_count"]) for each in listed] == [
        (each["id"], len(each["hits"])) for each in (again, found)
    ]


def test_deleting_a_video_removes_its_pictures_and_its_searches_say_so(
    search, hall, admin_client, data_dir
):
    box = ",".join(map(str, footage.badge_box(25)))
    before = search(video=hall.pk, frame=25, box=box, any_orientation=True)
    assert footage.appearances(before["hits"][:2]) == [2, 8]
    urls = [before["query"]["image"], before["hits"][0]["crop"], before["hits"][0]["heat_map"]]
    for url in urls:
        picture(admin_client, url)

    assert admin_client.delete(f"/api/v1/videos/{hall.pk}/").status_code == 204
    after = admin_client.get(f"{SEARCHES}{before['id']}/").json()
    assert (after["hits"], after["removed_hits"]) == ([], len(before["hits"]))
    assert after["coverage"]["sources"][0]["deleted"]
    assert (after["query"]["image"], after["query"]["any_orientation"]) == (None, True)
    assert [admin_client.get(url).status_code for url in urls] == [404] * 3
    for folder in ("originals", "index", "cache"):
        assert not [path for path in (data_dir / folder).rglob("*") if path.is_file()]
    assert "deleted" in admin_client.post(SEARCHES, {"search": before["id"]}).json()["search"][0]


def test_bad_requests_name_their_field_and_queue_nothing(hall, admin_client, badge_query, tmp_path):
    blank = footage.write_picture(tmp_path / "blank.png", np.full((99, 99, 3), 80, np.uint8))
    frame = {"video": hall.pk, "frame": 25}
    for field, request in [
        ("image", {}),
        ("image", {"image": io.BytesIO(b"not a picture")}),
        ("image", {"image": io.BytesIO(badge_query.read_bytes()), **frame}),
        ("box", {"image": io.BytesIO(blank.read_bytes()), "box": "10,10,50,50"}),
        ("box", {**frame, "box": "10,10,2,2"}),
        ("box", {**frame, "box": "900,900,50,50"}),
        ("box", {**frame, "box": "wide"}),
        ("frame", {"video": hall.pk}),
        ("frame", {**frame, "frame": -1}),
        ("frame", {**frame, "frame": 120}),
        ("video", {**frame, "video": 0}),
        ("search", {"search": "nothing"}),
        ("from", {**frame, "from": "1 March"}),
        ("to", {**frame, "from": "2024-03-02", "to": "2024-03-01"}),
        ("exclude", {**frame, "exclude": "2024-03-02"}),
        ("limit", {**frame, "limit": 10**9}),
    ]:
        response = admin_client.post(SEARCHES, request)
        assert (response.status_code, list(response.json())) == (400, [field]), request
        assert isinstance(response.json()[field][0], str)
    assert not SearchJob.objects.exists()


def test_more_hits_cost_no_more_queries(found, search, admin_client):
    one = search(search=found["id"], limit=1)
    assert len(one["hits"]) == 1 < len(found["hits"])
    costs = []
    for result in (one, found):
        with CaptureQueriesContext(connection) as queries:
            admin_client.get(f"{SEARCHES}{result['id']}/")
        costs.append(len(queries))
    assert costs[0] == costs[1]
