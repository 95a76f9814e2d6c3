from hypothesis import given
from hypothesis import strategies as st

from frontend.uploads import kind_of_head, plan_upload
from indexing.footage.folders import Walk
from indexing.media.file_types import MOST_BYTES_READ, FileKind
from tests.frontend.awkward_folder import SKIPPED, SOURCES, write_awkward_folder


def described(paths, kind=FileKind.VIDEO):
    """`kind` is that of every file whose name does not tell."""
    plan = plan_upload(paths, dict.fromkeys(range(len(paths)), kind))
    sources = {each.name: [paths[place] for place in each.files] for each in plan.sources}
    return sources, plan.skipped


def test_ingest_and_the_plan_make_the_same_sources(badge_video, tmp_path):
    folder = write_awkward_folder(tmp_path, badge_video)
    (walk := Walk()).add(folder)
    assert {source.path.name: source.names for source in walk.sources} == SOURCES

    files = sorted(path for path in folder.rglob("*") if path.is_file())
    paths, kinds = [str(file.relative_to(tmp_path)) for file in files], {}
    for unsure in plan_upload(paths, {}).unsure:
        file = files[unsure.file]
        short, long = (
            kind_of_head(file.name, file.stat().st_size, file.read_bytes()[:n], unsure.near_player)
            for n in (512, MOST_BYTES_READ)
        )
        assert long and short in (None, long)
        kinds[unsure.file] = long
    plan = plan_upload(paths, kinds)
    assert sorted(plan.skipped) == sorted(f"{folder.name}/{name}" for name in SKIPPED)
    # Videos that are named as pictures are set apart on arrival, as the browser's test shows.
    late = {"video.jpg", "motion.jpg", "only.png"}
    planned = {
        each.name: [files[n].name for n in each.files if files[n].name not in late]
        if each.stills
        else None
        for each in plan.sources
    }
    assert planned == {"alone": []} | {name: SOURCES[name] for name in SOURCES.keys() - late}


def test_a_file_chosen_on_its_own_is_taken_unless_it_is_known_clutter():
    chosen = ["tape.xyz", "Thumbs.db"]
    assert described(chosen, FileKind.CLUTTER) == ({"tape.xyz": ["tape.xyz"]}, ["Thumbs.db"])


def test_a_hidden_folder_is_read_if_it_is_the_one_chosen():
    assert described([".x/a.jpg", ".x/.y/b.jpg"]) == ({".x": [".x/a.jpg"]}, [".x/.y/b.jpg"])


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


def test_loose_pictures_are_named_after_the_first():
    assert list(described(["a.jpg"])[0]) == ["a.jpg"]
    assert list(described(["b.jpg", "a.jpg", "c.jpg"])[0]) == ["a.jpg and 2 more"]


parts = st.sampled_from(["a", "b", ".git", "1.jpg", "2.PNG", "clip.mp4", "Thumbs.db", "<i>"])


@given(st.lists(st.lists(parts, min_size=1, max_size=3).map("/".join), max_size=12))
def test_every_file_is_sent_or_listed_exactly_once(paths):
    plan = plan_upload(paths, {0: FileKind.VIDEO})
    sent = [paths[place] for source in plan.sources for place in source.files]
    assert sorted(sent + plan.skipped) == sorted(paths)
