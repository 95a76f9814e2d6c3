"""What is different on PostgreSQL, and moving there."""

import json

import pytest

from tests import footage
from tests.processes import Site, sql

MOVED = ["--natural-foreign", "--all"]
MOVED += ["-e", "contenttypes", "-e", "auth.permission", "-e", "django_q"]

PLANT_A_VISIT = """
from tests.visits import found, plant_visits
plant_visits(Video.objects.get(), [found({0: [1, 1, 9, 20]})])
"""

AWKWARD_USE = r"""
import threading, time
from django.db import transaction
from indexing.cases.services import open_case

case = open_case(None, "a\0b" + "c" * 300)
case.camera_corrections = {"d\0": 1, "\\u0000": 2, "\\\0": 3}
case.save()
assert not Case.objects.filter(name__icontains="x\0").exists()

def count():
    with transaction.atomic():
        zone = Case.objects.get().time_zone
        time.sleep(0.05)
        Case.objects.update(time_zone=zone + "!")

threads = [threading.Thread(target=count) for _ in range(4)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
"""


@pytest.fixture
def site(postgres, tmp_path):
    return Site(tmp_path / "data", DATABASE_URL=postgres.new_database())


def test_any_text_is_stored_and_transactions_take_turns(site):
    site.manage("shell", "-c", AWKWARD_USE)
    assert sql(site, "SELECT name, camera_corrections, time_zone FROM indexing_case") == [
        ("a\ufffdb" + "c" * 300, {"d\ufffd": 1, "\\u0000": 2, "\\\ufffd": 3}, "UTC!!!!")
    ]


def test_a_site_moves_from_sqlite_whole(site, badge_video, badge_query, tmp_path):
    def contents(site):
        rows = json.loads(site.manage("dumpdata", *MOVED).stdout)
        return sorted(rows, key=lambda row: (row["model"], str(row["pk"])))

    def hits(site):
        found = site.manage("find", badge_query, "--box", footage.QUERY_BOX, "--json")
        return json.loads(found.stdout)[0]["hits"]

    before = Site(site.data_dir)
    before.manage("ingest", badge_video, "--recorded", "2024-03-01T12:00:00.123456")
    before.manage("shell", "-c", PLANT_A_VISIT)
    before.manage("createsuperuser", "--no-input", "--username", "chief", "--email", "")
    before.manage("copy_database", site.environment["DATABASE_URL"])
    assert contents(site) == contents(before)
    assert hits(site) == hits(before) != []
    assert sql(site, "SELECT to_char(recorded, 'US') FROM indexing_video") == [("123456",)]

    site.manage("ingest", footage.write_stills(tmp_path / "stills"))  # new ids follow the old
    again = before.manage("copy_database", site.environment["DATABASE_URL"], status=1)
    assert "not empty" in again.stderr


def test_a_database_that_cannot_be_reached_is_one_clear_error(postgres, tmp_path):
    failed = Site(tmp_path / "data", DATABASE_URL=postgres.url("absent")).manage("work", status=1)
    assert '"absent" does not exist' in failed.stderr and "Traceback" not in failed.stderr
