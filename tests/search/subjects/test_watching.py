"""New footage is searched for each subject once, and only what was searched is claimed."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db.models import F

from indexing.footage.deletion import delete_video
from indexing.footage.library import start_indexing
from indexing.jobs import leases
from indexing.models import Video
from indexing.pipeline.foreground import index_videos
from search.models import InboxNotice, SearchJob, Watch
from search.subjects import watching
from search.subjects.notices import QUIET, queue_notices
from search.subjects.watching import Watcher
from tests import footage
from tests.search.calls import SEARCHES, picture


def likely(inquiry, subject):
    return [hit for hit in inquiry.get(subject, "inbox/") if hit["strength"] == "likely"]


def reindex(video, **forest):
    start_indexing(video, **forest)
    index_videos([video.pk])


def test_later_footage_reaches_the_inbox_once_even_after_a_kill(inquiry):
    subject = inquiry.make()
    assert inquiry.watch() == [] and inquiry.get(subject, "inbox/") == []
    assert inquiry.get(subject)["first_found"]["likely"] == 2
    yard = inquiry.add("Yard", index=False)
    assert inquiry.watch() == [] and inquiry.states(subject)["Yard"] == "waiting"
    index_videos([yard.pk])
    for supervisor in (inquiry.watcher, Watcher()):
        supervisor.look()
    (watch,) = Watch.due()
    assert watch.queue != SearchJob.queue and not SearchJob.due()
    assert leases.claim(Watch, watch.pk)  # by a worker that is then killed
    assert inquiry.get(subject)["coverage"]["seconds_searched"] == footage.SECONDS
    Watch.objects.filter(pk=watch.pk).expire()
    inquiry.watcher = Watcher()
    assert inquiry.watch() == [[yard.pk]] and inquiry.watch() == []

    hits = inquiry.get(subject, "inbox/")
    assert {hit["camera"] for hit in hits} == {"Yard"}
    assert footage.appearances(hits[:2]) == [2, 8] and hits[:2] == likely(inquiry, subject)
    assert picture(inquiry.client, hits[0]["heat_map"]).shape == (192, 256, 3)
    coverage = inquiry.get(subject)["coverage"]
    assert coverage["facts"] == [{"text": "Checked against 2 of 2 sources: 24 s", "tone": "good"}]
    assert inquiry.client.get(SEARCHES).json()["count"] == 1

    def header():
        return inquiry.client.get("/api/v1/inbox/").json()

    weak = sum(hit["weak"] for hit in hits)
    assert header() == {"count": len(hits) - weak, "likely": 2, "weak": weak}
    inquiry.judge(hits[0], "confirmed")
    inquiry.judge(hits[1], "", note="A note is no verdict")
    assert header() == {"count": len(hits) - weak - 1, "likely": 1, "weak": weak}
    assert [each["camera"] for each in inquiry.get(subject, "chronology/")] == ["Hall", "Yard"]

    reindex(yard)
    assert inquiry.watch() == []
    reindex(yard, samples_per_second=5)
    assert inquiry.watch() == [[yard.pk]] and inquiry.watch() == []
    assert footage.appearances(likely(inquiry, subject)) == footage.appearances(hits[1:2])


def test_footage_that_could_not_be_searched_is_not_claimed(inquiry, tmp_path):
    subject = inquiry.make()
    (broken := tmp_path / "broken.mp4").write_bytes(inquiry.path.read_bytes()[:2000])
    inquiry.add("Broken", path=broken)
    yard, attic = inquiry.add("Yard"), inquiry.add("Attic")
    Video.objects.filter(pk=attic.pk).update(searchable=False)
    for path in yard.forest.folder.iterdir():
        path.unlink()
    assert inquiry.watch() == [[yard.pk]] and inquiry.watch() == []
    coverage = inquiry.get(subject)["coverage"]
    assert [coverage[name] for name in ("checked", "unchecked", "seconds_searched")] == [1, 3, 12]
    reasons = {each["camera"]: each["reason"] for each in inquiry.get(subject, "sources/")}
    assert "could not be read" in reasons["Yard"] and "Taken out" in reasons["Attic"]
    assert "Indexing failed" in reasons["Broken"]

    reindex(yard)
    Video.objects.update(searchable=True)
    assert inquiry.watch() == [[yard.pk, attic.pk]]
    assert len(likely(inquiry, subject)) == 4 and inquiry.get(subject)["coverage"]["checked"] == 3

    delete_video(inquiry.hall)
    inquiry.add("Porch")
    assert inquiry.watch() == []
    (porch,) = [each for each in inquiry.get(subject, "sources/") if each["camera"] == "Porch"]
    assert porch["state"] == "unchecked" and "has been deleted" in porch["reason"]


def test_a_failed_watch_waits_to_be_asked_and_a_switched_off_subject_catches_up(inquiry):
    subject = inquiry.make()
    inquiry.call("patch", subject, watched=False)
    yard = inquiry.add("Yard")
    assert inquiry.watch() == [] and inquiry.states(subject)["Yard"] == "unchecked"
    inquiry.call("patch", subject, watched=True)
    inquiry.watcher.look()
    leases.claim(Watch, Watch.due().get().pk).fail("No memory.")
    assert inquiry.watch() == []
    assert inquiry.get(subject, "sources/")[0]["reason"] == "The search failed. No memory."
    inquiry.post(subject, "check/", 200)
    assert inquiry.watch() == [[yard.pk]] and inquiry.states(subject)["Yard"] == "checked"


def test_footage_since_the_search_is_later_and_no_limit_drops_a_likely_hit(inquiry, monkeypatch):
    monkeypatch.setattr(watching, "DEFAULT_LIMIT", 1)
    monkeypatch.setattr(watching, "HITS_PER_HOUR", 0)
    search = inquiry.client.post(SEARCHES, inquiry.place() | {"to": "2024-03-01T12:00:05"}).json()
    inquiry.search()
    yard = inquiry.add("Yard", "2024-03-02T12:00:00")
    subject = inquiry.make(search=search["id"])
    assert inquiry.watch() == [[yard.pk]]
    assert footage.appearances(likely(inquiry, subject)) == [2, 8]


@pytest.mark.parametrize("is_set_up", [True, False])
def test_mail_has_a_count_and_a_link_and_no_name(inquiry, settings, mailoutbox, is_set_up):
    if not is_set_up:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    User.objects.update(email="first@example.org")
    User.objects.create_user("outsider", "outsider@example.org")
    subject = inquiry.make("Zebedee")
    inquiry.add("Yard")
    inquiry.watch()
    queue_notices()
    if not is_set_up:
        assert not InboxNotice.objects.exists()
        return

    def send():
        queue_notices()
        for job in InboxNotice.due():
            job.run()

    send()
    (mail,) = mailoutbox
    link = f"http://127.0.0.1:8000/inbox/?case={subject['case']}"
    count = inquiry.get(subject)["inbox"]["count"]
    assert mail.body == f"{count} new sightings to review, 2 likely.\n\n{link}\n"
    assert mail.to == ["first@example.org"] and not mail.attachments
    assert "Zebedee" not in mail.message().as_string()
    inquiry.add("Attic")
    inquiry.watch()
    send()
    assert len(mailoutbox) == 1
    for kind, field in [(InboxNotice, "created"), (Watch, "finished")]:
        kind.objects.update(**{field: F(field) - QUIET - timedelta(seconds=1)})
    send()
    send()
    assert [each.body for each in mailoutbox] == [mail.body] * 2
