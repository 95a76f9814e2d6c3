"""Finds every route and admin action that can write, uses it, and looks for its audit entry."""

import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models.functions import Now
from django.test import RequestFactory
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, reverse

from indexing.footage.uploads import begin_upload
from indexing.jobs.models import job_models
from indexing.models import Case, Forest, Video, VisitIndex, VisitJob
from indexing.networks import store
from tests.houghsite.addresses.calls import Call, one_client, routes

WRITING = {"post", "put", "patch", "delete"}
STORE_NOTHING = {
    *(f"frontend:upload-{name}" for name in ("plan", "sample", "times", "videos")),
    "api:decode-picture",
    *("api:upload-list", "api:upload-detail"),  # bytes that belong to no case until they are added
}
WRITE = re.compile(r'(?:INSERT INTO|UPDATE|DELETE FROM) "(\w+)"')
LOG = "indexing_auditentry"


def tables_written(action):
    with CaptureQueriesContext(connection) as queries:
        answer = action()
    # An entry that something was viewed does not count.
    statements = (each["sql"] for each in queries if "'viewed'" not in each["sql"])
    return answer, {found[1] for sql in statements if (found := WRITE.match(sql))}


def give_it_something_to_do(name, method="post"):
    state = {"cancel": "queued", "retry": "failed", "check": "failed"}.get(name.rpartition("-")[2])
    if state:
        index = VisitIndex.objects.get()
        index.jobs.create(step=VisitJob.Step.WATCH)
        for model in (*job_models(), Forest, VisitIndex):
            model.objects.update(status=state, finished=None if state == "queued" else Now())
    Case.objects.update(on_hold=(name, method) == ("api:case-hold", "delete") or "lift" in name)
    Video.objects.update(searchable="put_back" not in name)


@pytest.fixture(autouse=True)
def as_if_with_models(walk, monkeypatch):
    """Work that needs them is only queued here."""
    monkeypatch.setattr(store, "missing", str)


def calls_that_the_walk_has_refused(member, picture):
    video = Video.objects.get()
    video.case.members.add(User.objects.create_user("leaver"))
    upload = begin_upload(member, picture.name, picture.stat().st_size)
    upload.append(0, upload.size, [picture.read_bytes()])
    return [
        Call("api:case-list", method="post", data={"name": "Egret"}),
        Call("api:case-member", (video.case_id, "leaver"), "delete"),
        Call("api:video-list", method="post", data={"upload": [upload.id]}),
        Call("api:video-format", (video.pk,), "post", {"aspect": "16:9"}),
    ]


def test_every_writing_route_adds_an_entry(walk, badge_query):
    calls, _, member, _ = walk
    calls += calls_that_the_walk_has_refused(member, badge_query)
    logged = set()
    for call in (each for each in calls if each.method in WRITING):
        with transaction.atomic():
            give_it_something_to_do(call.name, call.method)
            _, tables = tables_written(lambda call=call: call.send(member))
            transaction.set_rollback(True)
        if LOG in tables:
            logged.add((call.name, call.method))
        else:
            assert not [name for name in tables if name.startswith(("indexing", "search"))], call
    found = {
        (name, method)
        for name, methods in routes(get_resolver().url_patterns)
        for method in methods & WRITING
        if name not in STORE_NOTHING
    }
    assert len(found) > 40
    assert sorted(found - logged) == []


def test_every_admin_action_adds_an_entry(walk):
    client, request = one_client(), RequestFactory().get("/")
    request.user, silent = walk[2], set()
    client.force_login(request.user)
    for model, pages in admin.site._registry.items():
        options = model._meta
        if options.app_label not in ("indexing", "search"):
            continue
        for name in pages.get_actions(request):
            with transaction.atomic():
                give_it_something_to_do(name)
                chosen = {"action": name, "_selected_action": model.objects.first().pk, "post": 1}
                address = reverse(f"admin:{options.app_label}_{options.model_name}_changelist")

                def act(address=address, chosen=chosen):
                    answer = client.post(address, chosen)
                    if answer["Location"] != address:  # it asks first
                        client.post(answer["Location"], {"name": "Heron"})

                if LOG not in tables_written(act)[1]:
                    silent.add((options.label, name))
                transaction.set_rollback(True)
    assert silent == set()
