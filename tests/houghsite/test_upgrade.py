"""What an earlier release stored is kept: its database migrates whole, and its index is rebuilt."""

import json
from datetime import timedelta

import numpy as np
import pytest
from django.apps import apps as present
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from indexing.engine.segment import FORMAT_VERSION
from tests import footage
from tests.processes import Site, sql, wait_until

FIRST = [("indexing", "0001_initial"), ("search", "0001_initial")]
MOVED_TO_JUDGEMENTS = ("verdict", "note", "judged", "judged_by_id")
WARNINGS = [
    "The file does not give its frame rate, so 25 frames a second was assumed.",
    "The file does not give its shape, so 960 x 1080 square pixels were assumed.",
]


@pytest.fixture
def first_release(data_dir):
    executor = MigrationExecutor(connection)
    executor.migrate(FIRST)
    yield executor.loader.project_state(FIRST).apps
    call_command("migrate", verbosity=0)


def fill(apps, user, data_dir):
    def add(label, **fields):
        return apps.get_model(label).objects.create(**fields)

    def add_video(name, **fields):
        shape = {"width": 960, "height": 1080, "frame_count": 50, "duration": 2, "kind": "video"}
        hashes = {"sha256": "a" * 64, "survey_sha256": "b" * 64}
        video = add("indexing.Video", case=case, name=name, size=9, **shape, **hashes, **fields)
        rates = {"samples_per_second": 2, "format_version": 1}
        return video, add("indexing.Forest", video=video, profile="default", **rates)

    case = add("indexing.Case", name="Egret")
    case.members.add(user.pk)
    plain, _ = add_video("plain.mp4")
    table = data_dir / "index" / plain.storage_key.hex / "frames.npz"
    table.parent.mkdir()
    np.savez(table, facts=json.dumps({"assumed_square_pixels": True}))
    video, forest = add_video("raw.h264", warnings=WARNINGS)  # whose frame table is lost
    add("indexing.IndexJob", forest=forest, step="train", status="done")
    span = {"first_frame": 0, "end_frame": 50, "start": 0, "end": 2}
    add("indexing.Segment", forest=forest, size=1, patch_count=1, sample_times=b"0" * 8, **span)
    add("indexing.Still", video=plain, frame=0, name="1.jpg", size=1)
    add("indexing.AuditEntry", case=case, action="added", subject="raw.h264")
    search = add("search.SearchJob", status="done", box=[1, 2, 30, 40], coverage={"searched": 1})
    search.cases.add(case)
    ours = {"search": search, "video": video}
    account = {"name": "raw.h264", "reason": ""}
    add("search.CoveredSource", **ours, correction=0, time_zone="UTC", account=account)
    place = {"rank": 0, "frame": 25, "time": 1, "start": 1, "end": 2, "box": [5, 6, 30, 40]}
    add("search.Sighting", **ours, **place, score=0.9, verdict="confirmed", support=b"0" * 16)
    add(
        "search.Share",
        search=search,
        created_by=user,
        token="old",
        expires=timezone.now() + timedelta(1),
    )
    return search


def rows(apps):
    ours = [model for app, _ in FIRST for model in apps.get_app_config(app).get_models(True)]
    return {model._meta.label: list(model.objects.order_by("pk").values()) for model in ours}


def test_the_first_releases_rows_are_kept_and_served(first_release, data_dir, client):
    user = first_release.get_model("auth.User").objects.create(username="member")
    search = fill(first_release, user, data_dir)
    before = rows(first_release)
    assert all(before.values())

    call_command("migrate", verbosity=0)

    for label, old_rows in before.items():
        model = present.get_model(label)
        for old, row in zip(old_rows, model.objects.order_by("pk"), strict=True):
            kept = {name: value for name, value in old.items() if name not in MOVED_TO_JUDGEMENTS}
            assert {name: getattr(row, name) for name in kept} == kept
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)
    client.force_login(User.objects.get())
    assumed = ("assumed_frame_rate", "assumed_square_pixels", "doubtful_shape")
    videos = client.get("/api/v1/videos/").json()["results"]
    assert {video["name"]: [video[name] for name in assumed] for video in videos} == {
        "plain.mp4": [None, True, False],
        "raw.h264": [25, True, True],
    }
    (hit,) = client.get(f"/api/v1/searches/{search.pk}/").json()["hits"]
    assert (hit["box"], hit["verdict"]) == ([5, 6, 30, 40], "confirmed")
    shared = client.get("/api/v1/shared/old/").json()
    assert (shared["hits"][0]["box"], shared["redacted"]) == (hit["box"], False)
    (source,) = client.get(f"/api/v1/searches/{search.pk}/sources/").json()["results"]
    assert (source["needs_indexing"], source["reshaped"]) == (False, False)


def test_serve_rebuilds_an_index_of_an_older_format(
    start_server, request, tmp_path, badge_video, badge_query
):
    site = Site(tmp_path / "data")
    site.manage("ingest", badge_video)
    sql(site, "UPDATE indexing_forest SET format_version = format_version - 1")

    start_server("--no-workers", healthy=False)
    cluster = site.start("qcluster")  # which does only the jobs that it is sent
    request.addfinalizer(lambda: (cluster.terminate(), cluster.wait()))

    forests = "SELECT status, format_version FROM indexing_forest"
    wait_until(lambda: sql(site, forests) == [("ready", FORMAT_VERSION)], "the rebuild")
    found = site.manage("find", badge_query, "--box", footage.QUERY_BOX, "--json")
    assert footage.appearances(json.loads(found.stdout)[0]["hits"]) == [2, 8]
