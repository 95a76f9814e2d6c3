"""Files that arrive in a watched folder, slowly, in bursts, under other names, or broken."""

import json
import os
import signal
import subprocess

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from indexing.cases import audit
from indexing.cases.services import open_case
from indexing.footage import watching
from indexing.footage.deletion import delete_video
from indexing.footage.folders import Source
from indexing.footage.intake import Intake
from indexing.footage.library import Details
from indexing.footage.watching import FolderWatcher
from indexing.models import Still, Video
from tests import footage
from tests.processes import Site

SETTLE = 10


class Watched:
    """A folder and its watcher, on a clock that the test moves."""

    def __init__(self, folder):
        self.folder, self.now, self.case = folder, 0, open_case(None, "Heron")
        folder.mkdir()
        self.restart()

    def restart(self):
        details = Details(case=self.case, camera="Loose")
        self.watcher = FolderWatcher(self.folder, details, SETTLE, lambda: self.now)

    def write(self, name, content):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(content)
        return path

    def wait(self, seconds=2 * SETTLE):
        intake = Intake()
        for _ in range(seconds // 5):
            self.watcher.look(intake)
            self.now += 5
        return intake


@pytest.fixture
def watched(data_dir, tmp_path):
    return Watched(tmp_path / "incoming")


@pytest.fixture
def video(badge_video):
    return badge_video.read_bytes()


def sources():
    return sorted(Video.objects.values_list("camera", "name", "size"))


def test_a_file_is_taken_once_when_whole_with_its_sub_folder_as_camera(watched, video):
    watched.write("Gate/2024/empty.mp4", b"")
    watched.write("#recycle/old.mp4", video)
    (watched.folder / "Gate/loop").symlink_to(watched.folder)
    unfinished = [watched.write(name, video) for name in ("b.mp4.part", "Gate/.c.mp4.Xy12Zq")]
    for start in range(0, len(video), step := len(video) // 6):
        os.utime(watched.write("Gate/2024/a.mp4", video[start : start + step]), (0, 0))
        watched.wait(SETTLE)
        assert sources() == []
    unfinished[0].rename(watched.folder / "b.mp4")
    watched.wait()
    assert sources() == [("Gate", "a.mp4", len(video)), ("Loose", "b.mp4", len(video))]
    assert Video.objects.get(name="a.mp4").folder.endswith("incoming/Gate/2024")

    (watched.folder / "b.mp4").rename(watched.folder / "Monday.mp4")
    delete_video(Video.objects.get(name="a.mp4"))
    watched.restart()
    assert watched.wait() == Intake()


@pytest.mark.parametrize("earlier", ["a beginning", "a beginning in use", "another recording"])
def test_a_file_that_changes_later_replaces_only_its_own_unused_beginning(watched, video, earlier):
    half = len(video) // 2
    path = watched.write("Gate/a.mp4", video[half:] if "another" in earlier else video[:half])
    watched.wait()
    if "in use" in earlier:
        audit.record_video(User.objects.create_user("member"), "judged", Video.objects.get())
    path.write_bytes(video)
    watched.restart()
    watched.wait()
    assert sources()[-1] == ("Gate", "a.mp4", len(video))
    assert len(sources()) == (1 if earlier == "a beginning" else 2)


def test_stills_that_trickle_in_are_gathered_and_none_is_added_twice(watched, badge_query):
    picture = badge_query.read_bytes()
    for number in range(4):
        watched.write(f"Door/{number}.png", picture)
        watched.wait(5)
    watched.wait()
    assert [source.stills.count() for source in Video.objects.all()] == [4]

    for number in range(4, 34):
        watched.write(f"Door/{number}.png", picture)
        watched.wait()
    (watched.folder / "Door/0.png").touch()
    watched.wait(700)
    assert sorted(Still.objects.values_list("name", flat=True)) == sorted(
        f"{number}.png" for number in range(34)
    )
    assert Video.objects.count() < 10


def test_a_file_that_cannot_be_read_is_given_up_and_holds_up_no_other(watched, video, monkeypatch):
    attempts, add_all = [], Source.add_all

    def fail_on_bad(source, details):
        if source.path.name == "bad.mp4":
            attempts.append(watched.now)
            raise OSError(5, "Input/output error")
        return add_all(source, details)

    monkeypatch.setattr(Source, "add_all", fail_on_bad)
    bad, _, notes = (watched.write(name, video) for name in ("bad.mp4", "good.mp4", "notes.txt"))
    notes.write_text("Exported on Monday")
    intake = watched.wait(5000)
    assert len(attempts) == watching.MOST_ATTEMPTS
    assert "when it changes" in intake.errors[bad]
    assert (intake.skipped, [name for _, name, _ in sources()]) == ([notes], ["good.mp4"])

    monkeypatch.undo()
    watched.restart()
    assert [path for path, _ in watched.wait().added.values()] == [bad]


def test_a_share_that_goes_away_is_told_of_once_and_nothing_is_taken_again(watched, video):
    watched.write("a.mp4", video)
    watched.wait()
    away = watched.folder.rename(watched.folder.with_name("away"))
    assert list(watched.wait().errors) == [watched.folder]
    assert watched.wait() == Intake()
    away.rename(watched.folder)
    assert watched.wait() == Intake()


def test_options_that_make_no_sense_are_refused(command, tmp_path):
    for arguments in (
        [tmp_path / "absent"],
        [tmp_path, "--recorded", "2024-03-01T12:00"],
        [tmp_path, "--settle", "0"],
        [tmp_path, tmp_path],
    ):
        with pytest.raises(CommandError):
            command("ingest", "--watch", *arguments)


def test_the_command_indexes_what_arrives_until_it_is_stopped(tmp_path):
    (gate := tmp_path / "incoming/Gate").mkdir(parents=True)
    (gate / "broken.mp4").write_bytes(b"not a video")
    options = "--watch", gate.parent, "--settle", 0.2, "--no-visits", "--json"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with Site(tmp_path / "data").start("ingest", *options, **pipes) as process:
        try:
            (error,) = json.loads(process.stdout.readline())["errors"]
            footage.write_video(tmp_path / "a.mp4", seconds=1).rename(gate / "a.mp4")
            (source,) = json.loads(process.stdout.readline())["sources"]
        finally:
            process.send_signal(signal.SIGTERM)
    assert error["path"].endswith("broken.mp4")
    assert (source["source"], source["status"], process.returncode) == ("a.mp4", "ready", 0)
