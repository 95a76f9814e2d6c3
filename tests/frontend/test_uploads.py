from hypothesis import given
from hypothesis import strategies as st

from frontend.uploads import plan_upload


def described(paths):
    plan = plan_upload(paths)
    sources = {each.name: [paths[place] for place in each.files] for each in plan.sources}
    return sources, plan.skipped


def test_the_pictures_directly_in_a_folder_are_one_source_and_each_video_another():
    sources, skipped = described(
        ["raid/b.JPG", "raid/gate.dav", "raid/a.heic", "raid/phone/c.png", "raid/no-suffix"]
    )
    assert sources == {
        "raid": ["raid/a.heic", "raid/b.JPG"],
        "phone": ["raid/phone/c.png"],
        "gate.dav": ["raid/gate.dav"],
        "no-suffix": ["raid/no-suffix"],
    }
    assert skipped == []


def test_clutter_is_skipped_and_listed():
    clutter = [
        "x/._a.jpg",
        "x/.thumbnails/a.jpg",
        "x/Player.exe",
        "x/Thumbs.db",
        "x/__MACOSX/a.jpg",
    ]
    assert described([*clutter, "x/a.jpg"]) == ({"x": ["x/a.jpg"]}, clutter)


def test_a_folder_named_like_a_document_is_still_read():
    assert described(["case.log/gate.mp4"]) == ({"gate.mp4": ["case.log/gate.mp4"]}, [])


def test_loose_pictures_are_named_after_the_first():
    assert list(described(["a.jpg"])[0]) == ["a.jpg"]
    assert list(described(["b.jpg", "a.jpg", "c.jpg"])[0]) == ["a.jpg and 2 more"]


parts = st.sampled_from(["a", "b", ".git", "1.jpg", "2.PNG", "clip.mp4", "Thumbs.db", "<i>"])


@given(st.lists(st.lists(parts, min_size=1, max_size=3).map("/".join), max_size=12))
def test_every_file_is_sent_or_listed_exactly_once(paths):
    plan = plan_upload(paths)
    sent = [paths[place] for source in plan.sources for place in source.files]
    assert sorted(sent + plan.skipped) == sorted(paths)
