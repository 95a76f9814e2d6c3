"""The systemd units in docs/deploy/."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

UNITS = Path(__file__).parents[2] / "docs/deploy/systemd"
SERVICES = sorted(path.name for path in UNITS.glob("*.service"))


@pytest.fixture
def analyze(program, tmp_path):
    """Runs systemd-analyze on copies of the units that name this environment's command."""
    folder = shutil.copytree(UNITS, tmp_path / "units")
    for name in SERVICES:
        (folder / name).write_text((UNITS / name).read_text().replace("/opt/houghsite", sys.prefix))

    def run(*arguments):
        command = [program("systemd-analyze"), *arguments]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

    return run


def test_systemd_finds_no_fault(analyze):
    result = analyze("verify", *(f"./{name}" for name in [*SERVICES, "houghsite-verify.timer"]))
    assert result.returncode == 0, result.stderr
    assert "houghsite" not in result.stderr  # an unknown key is only a warning


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_is_confined_and_runs_real_commands(analyze, name):
    result = analyze("security", "--offline=true", "--threshold=20", f"./{name}")
    assert result.returncode == 0, result.stdout + result.stderr
    lines = re.findall(r"^Exec\w+=\S+ (.*)", (UNITS / name).read_text(), re.MULTILINE)
    assert lines
    for command, *arguments in map(str.split, lines):
        loaded = load_command_class(get_commands()[command], command)
        loaded.create_parser("houghsite", command).parse_args(arguments)
