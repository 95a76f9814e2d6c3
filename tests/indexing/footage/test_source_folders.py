import pytest

from indexing.footage.folders import Walk
from indexing.footage.library import Details
from tests import footage


def test_sources_keep_their_folders_from_the_one_that_was_added(data_dir, tmp_path):
    for name in ("disc/cam1/x.mp4", "disc/cam2/day 1/x.mp4", "disc/y.mp4", "loose/z.mp4"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    footage.write_picture(tmp_path / "disc/cam1/photos/a.jpg", footage.scene())
    walk = Walk()
    walk.add(tmp_path / "disc")
    walk.add(tmp_path / "loose/z.mp4")
    videos = [source.add(Details())[0] for source in walk.sources]
    assert {video.path: video.folder for video in videos} == {
        "disc/cam1/x.mp4": "disc/cam1",
        "disc/cam2/day 1/x.mp4": "disc/cam2/day 1",
        "disc/y.mp4": "disc",
        "disc/cam1/photos": "disc/cam1/photos",
        "loose/z.mp4": "loose",
    }


@pytest.mark.parametrize(("sent", "kept"), [("disc/cam1", "disc/cam1"), ("/./a//b/", "a/b")])
def test_the_api_takes_a_folder(sign_in, badge_video, sent, kept):
    with badge_video.open("rb") as file:
        added = sign_in("ann").post("/api/v1/videos/", {"file": file, "folder": sent}, "multipart")
    assert (added.json()["folder"], added.json()["path"]) == (kept, f"{kept}/hall.mp4")
