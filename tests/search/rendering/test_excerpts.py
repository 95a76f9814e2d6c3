import hashlib
import io

import av
import numpy as np
import pytest
from PIL import Image

from indexing.footage.frames import frame_pixels
from indexing.models import AuditEntry, Video
from search.rendering import excerpts
from tests.indexing.media.footage import HEIGHT, WIDTH, number_in, write_video


@pytest.fixture
def load(command, tmp_path, admin_user):
    def ingest(name, *format):
        command("ingest", write_video(tmp_path / name, *format), "--no-visits")
        video = Video.objects.get(name=name)
        video.case.members.add(admin_user)
        return video

    return ingest


def save(client, video, kind, **fields):
    return client.post(f"/api/v1/videos/{video.pk}/{kind}/", fields)


def numbers_in(response):
    with av.open(io.BytesIO(response.getvalue())) as clip:
        return [number_in(frame.to_ndarray(format="rgb24")) for frame in clip.decode(video=0)]


def test_a_still_is_the_indexed_frame_and_a_clip_is_copied_from_a_key_frame(load, admin_client):
    video = load('gate "é".mp4')
    still = save(admin_client, video, "still", frame=17)
    content = still.getvalue()
    assert np.array_equal(Image.open(io.BytesIO(content)), frame_pixels(video, 17))
    assert still["Content-Disposition"].endswith("''gate_%C3%A9_.mp4-frame-17.png")
    entry = AuditEntry.objects.get(action="saved", username="admin")
    assert entry.details["file_sha256"] == hashlib.sha256(content).hexdigest()

    shown = numbers_in(save(admin_client, video, "clip", first_frame=15, last_frame=30))
    logged = AuditEntry.objects.first().details
    assert shown == list(range(logged["first_frame"], logged["last_frame"] + 1))
    assert shown[0] == 12 and 30 <= shown[-1] <= 33
    timeline = admin_client.get(f"/api/v1/videos/{video.pk}/timeline/?first=5&count=31").json()
    assert timeline["key_frames"] == [12, 24]


def test_a_clip_is_refused_past_its_limits_and_nothing_is_logged(load, admin_client, monkeypatch):
    copied, encoded = load("a.mp4"), load("b.avi", "avi", "mpeg4")
    monkeypatch.setattr(excerpts, "_SMALLEST_COST", 1)
    monkeypatch.setattr(excerpts, "MOST_ENCODED_PIXELS", 26 * WIDTH * HEIGHT)
    monkeypatch.setattr(excerpts, "LONGEST_SECONDS", 1.8)

    def clip(video, first, last):
        return save(admin_client, video, "clip", first_frame=first, last_frame=last)

    for video, first, last, reason in [
        (encoded, 3, 29, "1 seconds at most"),
        (copied, 0, 49, "minutes at most"),
        (copied, 9, 8, "before it starts"),
        (copied, 9, 50, "frames 0 to 49"),
        (copied, -1, 9, "frames 0 to 49"),
    ]:
        refusal = clip(video, first, last)
        assert refusal.status_code == 400 and reason in refusal.text
    assert not AuditEntry.objects.filter(action="saved").exists()
    assert numbers_in(clip(encoded, 3, 28)) == list(range(3, 29))
    assert len(numbers_in(clip(copied, 3, 40))) > 40
