import io
import os
import signal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from indexing.boxes import iou
from indexing.jobs import leases
from indexing.models import Video
from search.models import GivenDetections, Track
from search.tracks.tasks import _follow
from tests import processes
from tests.search.calls import logged, picture
from tests.search.tracks.street import (
    FIRST,
    FRAME,
    TRACKS,
    address,
    box_of,
    cut,
    detections,
    panned_box,
    start,
)


def test_a_person_is_followed_both_ways_and_a_cut_loses_nothing(track, street, admin_client):
    assert track["start"] < 2 and 5 < track["end"] < 6.5
    assert (track["before"], track["after"]) == ("edge", "edge")
    assert track["recorded"] == "2024-03-01T12:00:03.500000Z"
    for frame, time, *box, _ in track["steps"]:
        assert time == pytest.approx(frame / 10)
        assert not 20 <= frame <= 50 or iou(box, box_of(FIRST, frame)) > 0.4
    assert len(list(Track.objects.get().cache_folder.iterdir())) >= len(track["crops"]) == 18
    coat = picture(admin_client, track["crop"]).astype(int)
    assert (coat[..., 0] > coat[..., 1] + 60).mean() > 0.03

    short = cut(admin_client, track, last_frame=40).json()
    assert short["steps"] == [step for step in track["steps"] if step[0] <= 40]
    assert (short["before"], short["after"], short["end"]) == ("edge", "cut", 4)
    assert short["crops"][-1]["frame"] == 40
    assert picture(admin_client, short["crops"][-2]["url"]).shape[0] > 100
    (listed,) = admin_client.get(TRACKS, {"video": street.pk}).json()["results"]
    assert listed["end"] == 4 and "steps" not in listed
    assert "nothing" in cut(admin_client, track, first_frame=41).json()["first_frame"][0]
    assert cut(admin_client, track, last_frame=None).json() == track
    assert [each.details["last_frame"] for each in logged("changed")] == [[None, 40], [40, None]]

    assert admin_client.delete(address(track)).status_code == 204
    assert not list(street.cache_folder.glob("track-*"))
    assert len(logged("followed")) == len(logged("deleted")) == len(logged("viewed")) == 1


def test_bad_requests_name_their_fault(hall, command, badge_query, admin_client):
    command("ingest", badge_query)
    stills = Video.objects.get(kind="stills")
    bad_file = SimpleUploadedFile("boxes.txt", b"1,-1,5,5,9,9,1\n2,-1,5,five,9,9,1\n")
    for field, words, fields in [
        ("video", "still pictures", {"video": stills.pk, "frame": 0}),
        ("frame", "frames 0 to 119", {"frame": 120}),
        ("frame", "frames 0 to 119", {"frame": -1}),
        ("box", "outside", {"box": "256,0,10,10"}),
        ("box", "not a box", {"box": "1,2,3"}),
        ("hit", "either", {"hit": 1}),
        ("detections", "Line 2", {"detections": bad_file}),
    ]:
        assert words in start(admin_client, hall, **fields).json()[field][0]
    assert not Track.objects.exists()


def test_a_track_can_be_cancelled_retried_and_fail_with_a_cause(street, admin_client, work):
    track = start(admin_client, street, box="5,5,30,30").json()
    assert (track["steps"], track["crops"], track["before"]) == ([], [], None)
    assert picture(admin_client, track["crop"]).size
    assert cut(admin_client, track, last_frame=40).status_code == 409
    assert admin_client.post("/api/v1/searches/", {"track": track["id"]}).status_code == 409
    lease = leases.claim(Track, track["id"])
    assert admin_client.post(f"{address(track)}cancel/").json()["cancelled"]
    leases.attempt(lease, _follow)
    assert Track.objects.get().status == "cancelled"
    assert admin_client.post(f"{address(track)}retry/").json()["status"] == "queued"
    work()
    failed = admin_client.get(address(track)).json()
    assert (failed["status"], failed["needs_detections"]) == ("failed", False)
    assert "Nobody was found" in failed["error"]


def test_a_moving_camera_needs_detections(command, panning_file, admin_client, work):
    command("ingest", panning_file)
    video = Video.objects.get()
    track = start(admin_client, video, box=",".join(map(str, panned_box(FRAME)))).json()
    work()
    failed = admin_client.get(address(track)).json()
    assert failed["needs_detections"] and "camera moves" in failed["error"]

    admin_client.post(f"{address(track)}retry/", {"detections": io.StringIO(detections())})
    # The boxes must follow a correction that comes before the work.
    admin_client.post(f"/api/v1/videos/{video.pk}/format/", {"aspect": "32:9"}, "application/json")
    work()
    done = admin_client.get(address(track)).json()
    assert (done["status"], done["needs_detections"]) == ("done", False)
    assert [step[0] for step in done["steps"]] == list(range(25, 55))
    x, y, width, height = panned_box(40)
    assert iou(done["steps"][15][2:6], [2 * x, y, 2 * width, height]) > 0.8

    admin_client.delete(f"/api/v1/videos/{video.pk}/")
    assert not Track.objects.exists() and not GivenDetections.objects.exists()


def test_tracks_follow_a_correction_whether_done_or_waiting(track, street, admin_client):
    waiting = start(admin_client, street).json()
    before = picture(admin_client, track["crops"][9]["url"])
    stated = {"frame_rate": 5, "aspect": "32:9"}
    admin_client.post(f"/api/v1/videos/{street.pk}/format/", stated, "application/json")
    after = admin_client.get(address(track)).json()
    for (frame, time, x, y, width, *rest), new in zip(track["steps"], after["steps"], strict=True):
        assert new == pytest.approx([frame, 2 * time, 2 * x, y, 2 * width, *rest])
    assert (after["time"], after["end"]) == pytest.approx((7, 2 * track["end"]))
    assert after["crops"][9]["url"] != track["crops"][9]["url"]
    assert picture(admin_client, after["crops"][9]["url"]).shape[1] > 1.4 * before.shape[1]
    assert cut(admin_client, track, last_frame=40).json()["end"] == 8
    Track.objects.get(pk=waiting["id"]).run()
    later = admin_client.get(address(waiting)).json()
    assert (later["time"], later["box"]) == (after["time"], after["box"])


def test_a_real_cluster_follows_from_a_sighting_while_indexing_is_stuck(start_server, street_file):
    server = start_server()
    api = server.api()
    video = api.wait(processes.add(api, street_file))
    query = {"video": video["id"], "frame": FRAME, "box": box_of(FIRST, FRAME)}
    found = api.wait(f"searches/{api.post('searches/', json=query).json()['id']}/")
    groups = processes.groups(server)
    os.killpg(groups["indexing"], signal.SIGSTOP)
    track = f"tracks/{api.post('tracks/', json={'hit': found['hits'][0]['id']}).json()['id']}/"
    processes.wait_until(lambda: api.get(track).json()["status"] != "queued", "a worker", 0.02)
    os.killpg(groups["tracking"], signal.SIGKILL)
    done = api.wait(track)
    assert done["status"] == "done", done["error"]
    assert done["start"] < 2 and done["end"] > 5
    assert api.get(done["crops"][0]["url"]).headers["Content-Type"] == "image/jpeg"
