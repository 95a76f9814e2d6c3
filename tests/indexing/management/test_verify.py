import shutil

import pytest
from django.core.management import CommandError, call_command

from indexing.models import Still
from tests import footage


def flip(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.chmod(0o600)
    path.write_bytes(content)


@pytest.fixture
def verify(capsys):
    def run(*options, fails):
        capsys.readouterr()
        try:
            call_command("verify", *options)
        except CommandError as error:
            assert fails and error.returncode == 1
        else:
            assert not fails
        return capsys.readouterr().out

    return run


def test_an_empty_data_folder_is_sound(data_dir, verify):
    assert "sound" in verify(fails=False)


@pytest.mark.parametrize(
    ("harm", "named"),
    [
        (lambda video: flip(next(video.index_folder.rglob("*.segment")), -1), "index is damaged"),
        (lambda video: flip(video.survey_path, 10), "frame table is damaged"),
        (lambda video: shutil.rmtree(video.index_folder), "index is missing"),
    ],
)
def test_a_faulty_index_is_named_and_rebuilt_as_it_was(
    command, hall, badge_query, verify, harm, named
):
    def find():
        return command("find", badge_query, "--box", footage.QUERY_BOX)[0]

    before = find()["hits"]
    harm(hall)
    report = verify(fails=True)
    assert hall.name in report and named in report
    assert find()["coverage"]["unavailable"] == ("index" in named)

    assert "rebuilt" in verify("--rebuild", fails=False)
    assert find()["hits"] == before


def test_nothing_is_rebuilt_from_a_damaged_original(command, hall, badge_video, verify):
    flip(hall.original, 5000)
    flip(hall.survey_path, 10)
    forest = hall.forest
    assert "the original is damaged" in verify("--rebuild", fails=True)
    assert hall.forest == forest

    command("ingest", badge_video)
    assert "are sound" in verify(fails=False)


def test_a_missing_still_is_named(command, tmp_path, verify):
    command("ingest", footage.write_stills(tmp_path / "photos"))
    Still.objects.get(name="2.jpg").original.unlink()
    (line,) = verify(fails=True).splitlines()
    assert "photos: the original of 2.jpg is missing" in line
