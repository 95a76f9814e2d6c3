"""Verdicts, notes and cuts as they were stored on hits and tracks, with the log kept of them."""

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from search.models import Cut
from tests.search.calls import SEARCHES

RELEASED = [("indexing", "0003_assumptions_of_earlier_videos"), ("search", "0004_search_parts")]


class Release:
    """Writes rows as the release did, in a case of its own."""

    def __init__(self, apps):
        self.apps = apps
        names = ("first", "second")
        users = apps.get_model("auth.User").objects
        self.users = {name: users.get_or_create(username=name)[0] for name in names}
        self.case = self.add("indexing.Case", name="Egret")
        self.case.members.add(*(user.pk for user in self.users.values()))
        shape = {"width": 640, "height": 480, "frame_count": 900, "duration": 90, "size": 1}
        self.video = self.add("indexing.Video", case=self.case, kind="video", **shape)

    def add(self, label, **fields):
        return self.apps.get_model(label).objects.create(**fields)

    def log(self, name, action, subject="", **details):
        entry = {"case": self.case, "username": name, "action": action, "subject": subject}
        self.add("indexing.AuditEntry", **entry, details={"video": self.video.pk, **details})

    def search(self, **fields):
        query = {"video": self.video, "frame": 1, "box": [1, 2, 30, 40]}
        search = self.add("search.SearchJob", status="done", **query | fields)
        search.cases.add(self.case)
        return search

    def hit(self, search, frame, x=5, carried_from=None):
        times = dict.fromkeys(("time", "start", "end"), frame / 10)
        copied = ("verdict", "note", "judged", "judged_by_id") if carried_from else ()
        return self.add(
            "search.Sighting",
            **{name: getattr(carried_from, name) for name in copied},
            **{"search": search, "video": self.video, "frame": frame, "box": [x, 6, 30, 40]},
            **{"rank": search.sightings.count(), "score": 0.9, "support": b"", **times},
        )

    def judge(self, name, hit, **changes):
        vars(hit).update(changes, judged=timezone.now(), judged_by_id=self.users[name].pk)
        hit.save()
        self.log(name, "judged", search=str(hit.search_id), frame=hit.frame, **changes)


@pytest.fixture
def released_apps(data_dir):
    executor = MigrationExecutor(connection)
    executor.migrate(RELEASED)
    yield executor.loader.project_state(RELEASED).apps
    call_command("migrate", verbosity=0)


def test_what_the_release_stored_is_converted(released_apps, client):
    """Migrating is slow, so each case writes its rows, yields to one upgrade, and checks them."""
    cases = [
        case(Release(released_apps), client)
        for case in (
            a_copied_verdict_goes_back_to_the_frame_that_it_was_given_on,
            each_member_gets_back_their_own_words,
            each_end_of_a_cut_track_goes_to_whoever_cut_it,
            what_a_correction_had_rewritten_is_not_converted_again,
        )
    ]
    for case in cases:
        next(case)

    call_command("migrate", verbosity=0)

    client.force_login(User.objects.get(username="first"))
    for case in cases:
        assert list(case) == []


def opinions(client, search):
    """What each member says of each hit."""
    return [
        {each["author"]: (each["verdict"], each["note"]) for each in hit["judgements"]}
        for hit in client.get(f"{SEARCHES}{search.pk}/").json()["hits"]
    ]


def a_copied_verdict_goes_back_to_the_frame_that_it_was_given_on(old, client):
    first = old.search()
    man, stranger, changed = (old.hit(first, frame) for frame in (100, 200, 300))
    old.judge("first", man, verdict="confirmed", note="red coat")
    old.judge("first", stranger, verdict="rejected")
    old.judge("first", changed, verdict="confirmed")
    refined = old.search(refines=first)
    old.hit(refined, 100, carried_from=man)
    noted = old.hit(refined, 205, carried_from=stranger)
    old.hit(refined, 305, carried_from=changed)
    old.judge("first", old.hit(refined, 400), verdict="confirmed")
    old.judge("second", noted, note="but this is him")
    old.judge("first", changed, verdict="rejected")
    other_box = old.search(refines=first, box=[90, 2, 30, 40])
    old.hit(other_box, 100, carried_from=man)

    yield

    confirmed, rejected = {"first": ("confirmed", "red coat")}, {"first": ("rejected", "")}
    assert opinions(client, first) == [confirmed, rejected, rejected]
    assert opinions(client, refined) == [
        confirmed,
        {"second": ("", "but this is him")},
        {},
        {"first": ("confirmed", "")},
    ]
    assert opinions(client, other_box) == [{}]


def each_member_gets_back_their_own_words(old, client):
    search = old.search()
    both, withdrawn = old.hit(search, 100), old.hit(search, 200)
    left, right = old.hit(search, 300), old.hit(search, 300, x=200)
    for name, hit, said in [
        ("first", both, {"verdict": "confirmed", "note": "red coat"}),
        ("second", both, {"note": "and a cap"}),
        ("first", withdrawn, {"verdict": "confirmed"}),
        ("second", withdrawn, {"verdict": ""}),
        ("first", left, {"verdict": "confirmed"}),
        ("first", right, {"verdict": "rejected"}),
        ("second", left, {"note": "on the left"}),
    ]:
        old.judge(name, hit, **said)

    yield

    assert opinions(client, search) == [
        {"first": ("confirmed", "red coat"), "second": ("", "and a cap")},
        {},
        {"first": ("confirmed", ""), "second": ("", "on the left")},
        {"first": ("rejected", "")},
    ]


def each_end_of_a_cut_track_goes_to_whoever_cut_it(old, _client):
    place = {"video": old.video, "frame": 30, "time": 3, "box": [1, 2, 3, 4], "steps": b""}
    track = old.add("search.Track", first_frame=20, last_frame=40, **place)
    subject = f"track {track.pk} in gate.mp4"
    old.log("first", "changed", subject, first_frame=[None, 20], last_frame=[None, 50])
    old.log("second", "changed", subject, last_frame=[50, 40])

    yield

    cuts = Cut.objects.values_list("author__username", "first_frame", "last_frame")
    assert list(cuts) == [("first", 20, None), ("second", None, 40)]


def what_a_correction_had_rewritten_is_not_converted_again(old, client):
    old.video.revision = 2
    old.video.save()
    marks = [(True, True), (False, True), (False, False)]
    searches = [old.search(coverage={"total": 1}) for _ in marks]
    for search, (rate, shape) in zip(searches, marks, strict=True):
        old.hit(search, 100)
        account = {"name": "gate.mp4", "reason": "", "state": "searched", "seconds_searched": 90}
        account["samples_per_second"] = 2
        clock = {
            "correction": 0,
            "time_zone": "UTC",
            "rate_corrected": rate,
            "shape_corrected": shape,
        }
        old.add("search.CoveredSource", search=search, video=old.video, account=account, **clock)

    yield

    for search, expected in zip(searches, marks, strict=True):
        found = client.get(f"{SEARCHES}{search.pk}/").json()
        assert (found["coverage"]["retimed"], found["coverage"]["reshaped"]) == expected
        assert (found["hits"][0]["time"], found["hits"][0]["box"]) == (10, [5, 6, 30, 40])
