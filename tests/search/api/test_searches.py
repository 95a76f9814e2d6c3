import io
import shutil

import numpy as np
from django.db import connection
from django.test.utils import CaptureQueriesContext

from indexing.boxes import iou
from indexing.footage import library
from search.models import SearchJob
from tests import footage
from tests.search.calls import SEARCHES, address, figures, picture, share_all, sources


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


def test_a_colleague_sees_and_lists_the_same(found, hall, member_of):
    colleague = member_of(hall.case)
    assert colleague.get(address(found)).json() == found
    assert colleague.get(found["page"]).status_code == 200
    assert [each["id"] for each in colleague.get(SEARCHES).json()["results"]] == [found["id"]]


def test_a_path_follows_the_pattern(found):
    for hit in found["hits"][:2]:
        assert len(hit["path"]) > 1
        assert (hit["path"][0][0], hit["path"][-1][0]) == (hit["start"], hit["end"])
        for time, *box in hit["path"]:
            assert iou(box, footage.badge_box(round(time * footage.RATE))) > 0.5


def test_an_earlier_query_runs_again_with_other_dates(found, search, admin_client):
    excluded = ["2024-03-01T12:00:00+00:00", "2024-03-01T12:00:06+00:00"]
    again = search(search=found["id"], exclude=["/".join(excluded)], to="2024-03-01")
    assert footage.appearances(again["hits"]) == [8]
    assert again["filters"] == found["filters"] | {
        "to": "2024-03-02T00:00:00Z",
        "exclude": [excluded],
    }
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
    assert figures(after) == figures(before) | {"deleted": 1}
    assert sources(admin_client, after)[0]["deleted"]
    assert admin_client.get(f"{address(after)}timeline/").json() == []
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
        ("day_from", {**frame, "day_from": "25:00"}),
        ("day_to", {**frame, "day_from": "09:00", "day_to": "09:00"}),
        ("time_zone", {**frame, "time_zone": "Mars/Olympus"}),
        ("camera", {**frame, "camera": "Hal"}),
        ("in_video", {**frame, "in_video": hall.pk + 1}),
        ("limit", {**frame, "limit": 10**9}),
    ]:
        response = admin_client.post(SEARCHES, request)
        assert (response.status_code, list(response.json())) == (400, [field]), request
        assert isinstance(response.json()[field][0], str)
    assert not SearchJob.objects.exists()


def test_more_hits_sources_and_searches_cost_no_more_queries(
    search, admin_client, badge_query, command, tmp_path
):
    def costs(result):
        link = share_all(admin_client, result)
        urls = [address(result) + part for part in ("", "sources/", "timeline/", "shares/")]
        counts = []
        for url in [*urls, SEARCHES, f"/api/v1/shared/{link}/"]:
            with CaptureQueriesContext(connection) as queries:
                assert admin_client.get(url).status_code == 200
            counts.append(len(queries))
        return counts

    one = search(image=io.BytesIO(badge_query.read_bytes()), box=footage.QUERY_BOX, limit=1)
    few = costs(one)
    command("ingest", footage.write_stills(tmp_path / "photos"))
    command("ingest", footage.write_video(tmp_path / "other.mp4", seed=1, seconds=4))
    many = search(search=one["id"], limit=100)
    assert len({hit["video"] for hit in many["hits"]}) == 3
    share_all(admin_client, many)
    assert costs(many) == few
