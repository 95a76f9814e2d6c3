import shutil

import pytest

from indexing.boxes import iou
from tests.search.calls import SEARCHES, judge, picture, sources
from tests.search.calls import address as search_address
from tests.search.tracks.street import AGAIN, address, box_of, cut


@pytest.fixture
def search(admin_client, work):
    def run(**fields):
        queued = admin_client.post(SEARCHES, fields, "application/json")
        assert queued.status_code == 201, queued.json()
        work()
        return admin_client.get(search_address(queued.json())).json()

    return run


def on_first_crossing(found):
    return [hit for hit in found["hits"] if hit["start"] < 6.5]


def test_the_person_is_found_again_and_their_own_stretch_is_owned_up_to(
    track, search, admin_client, command, street_file, tmp_path
):
    found = search(track=track["id"])
    best, query = found["hits"][0], found["query"]
    assert iou(best["box"], box_of(AGAIN, best["frame"])) > 0.4
    assert not on_first_crossing(found)
    assert query["track"] == {"id": track["id"], "page": track["page"]}
    assert len({picture(admin_client, url).tobytes() for url in query["views"]}) == 6
    assert found["examples"] == {"confirmed": 0, "rejected": 0}
    first, last = query["own_frames"]
    assert first <= track["steps"][0][0] and track["steps"][-1][0] <= last < 80
    left_out = (last + 1 - first) / 10
    assert found["coverage"]["seconds_excluded"] == pytest.approx(left_out)
    assert found["coverage"]["seconds_searched"] == pytest.approx(23 - left_out)
    assert "track's own stretch" in sources(admin_client, found)[0]["reason"]

    # The query outlives the track, and a second copy of the file is nothing new either.
    admin_client.delete(address(track))
    command("ingest", shutil.copy(street_file, tmp_path / "copy.mp4"))
    assert admin_client.post(SEARCHES, {"refine": found["id"]}).status_code == 400
    judge(admin_client, found, best, verdict="confirmed")
    refined = search(refine=found["id"])
    assert (refined["query"]["track"], len(refined["query"]["views"])) == (None, 6)
    assert refined["coverage"]["seconds_excluded"] == pytest.approx(2 * left_out)
    assert len({hit["video"] for hit in refined["hits"]}) == 2 and not on_first_crossing(refined)

    redrawn = search(search=found["id"], box=[side + 2 for side in query["box"]])
    assert (redrawn["query"]["views"], redrawn["coverage"]["seconds_excluded"]) == ([], 0)
    assert on_first_crossing(redrawn)


def test_what_was_cut_off_gives_no_view_and_is_searched(track, search, admin_client):
    cut(admin_client, track, first_frame=20, last_frame=30)
    found = search(track=track["id"])
    assert found["query"]["own_frames"] == [20, 30]
    assert all(20 <= int(url.split("/")[-2]) <= 30 for url in found["query"]["views"])
    assert any(3 < hit["time"] < 6 for hit in found["hits"])
    assert not any(2 <= hit["time"] <= 3 for hit in found["hits"])

    nothing = search(
        track=track["id"], **{"from": "2024-03-01T12:00:02", "to": "2024-03-01T12:00:03"}
    )
    assert (nothing["coverage"]["searched"], nothing["coverage"]["excluded"]) == (0, 1)
    assert "track's own stretch" in sources(admin_client, nothing)[0]["reason"]
