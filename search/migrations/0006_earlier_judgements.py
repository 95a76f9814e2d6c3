"""Moves verdicts, notes and cuts to their own tables, under the names of those who gave them.

A refined search copied verdicts on to its own hits, which were sometimes of other people, and a
hit kept only its last editor. The audit log has each change as it was made, and no copies.
"""

from collections import defaultdict
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import migrations
from django.db.models import F, Q

APPEARANCE = (
    *("video_id", "still_id", "frame", "time", "start", "end", "box", "path"),
    *("score", "strength", "support"),
)
SAID = ("verdict", "note")


def name_subjects(apps: Any, _editor: Any) -> None:
    """Searches for the same box on the same picture have the same subject."""
    searches = apps.get_model("search", "SearchJob").objects
    searches.filter(found__gte=F("limit")).update(more=True)
    subjects: dict[Any, Any] = defaultdict(uuid4)
    pictures: dict[Any, Any] = {}
    columns = ("pk", "refines", "image_sha256", "video", "frame", "box")
    for pk, refines, image, video, frame, box in searches.order_by("created").values_list(*columns):
        # Once its video has been deleted, only refining shows which picture a query had.
        pictures[pk] = image or video or pictures.get(refines, pk)
        searches.filter(pk=pk).update(subject=subjects[pictures[pk], frame, tuple(box)])


def move_judgements(apps: Any, _editor: Any) -> None:
    model = apps.get_model("search", "Judgement")
    users = _users(apps)
    log = defaultdict(list)
    entries = apps.get_model("indexing", "AuditEntry").objects.filter(action="judged")
    for entry in entries.order_by("pk").iterator():
        log[tuple(entry.details.get(name) for name in ("search", "video", "frame"))].append(entry)
    by_frame = defaultdict(list)
    judged = ~Q(judged=None) | ~Q(verdict="") | ~Q(note="")
    hits = apps.get_model("search", "Sighting").objects.filter(judged)
    for hit in hits.select_related("search", "judged_by").prefetch_related("search__cases"):
        by_frame[str(hit.search_id), hit.video_id, hit.frame].append(hit)

    changes = [
        (when, author, said, hit)
        for frame, hits in by_frame.items()
        for hit in hits
        for when, author, said in _changes_to(hit, hits, log[frame])
    ]
    standing: dict[Any, dict[str, Any]] = defaultdict(dict)  # by place and author
    rows: dict[Any, list[Any]] = defaultdict(list)
    for when, author, said, hit in sorted(changes, key=lambda change: change[0]):
        search = hit.search
        place = search.subject, hit.video_id, hit.frame, tuple(hit.box)
        # Anyone could withdraw a colleague's verdict, and it must not come back.
        if said.get("verdict") == "":
            for row in rows[place]:
                if row.author_name != author and row.given_on == hit.pk:
                    row.verdict = standing[place, row.author_name]["verdict"] = ""
        own = standing[place, author]
        own |= said
        if "note" in said:
            cases = {search.query_case_id, *(case.pk for case in search.cases.all())}
            own["note_cases"] = list(cases - {None})
        row = model(
            **{name: getattr(hit, name) for name in APPEARANCE},
            **own,
            subject=search.subject,
            author_id=users.get(author),
            author_name=author,
            created=when,
        )
        row.given_on = hit.pk
        rows[place].append(row)
    model.objects.bulk_create((row for each in rows.values() for row in each), batch_size=100)


def _changes_to(hit: Any, on_its_frame: list[Any], entries: list[Any]) -> list[Any]:
    """When, by whom and what. The log names a frame and no box, which may not be enough."""
    if len(on_its_frame) > 1:
        entries = _entries_behind(hit, on_its_frame, entries)
    changes = [
        (entry.time, entry.username, {k: v for k, v in entry.details.items() if k in SAID})
        for entry in entries
    ]
    logged = {name for _, _, said in changes for name in said}
    rest = {name: getattr(hit, name) for name in SAID if name not in logged and getattr(hit, name)}
    if rest and not hit.search.refines_id:  # only a refined search held copies
        author = hit.judged_by.username if hit.judged_by else ""
        changes.append((hit.judged or hit.search.created, author, rest))
    return changes


def _entries_behind(hit: Any, on_its_frame: list[Any], entries: list[Any]) -> list[Any]:
    """The hit's last entry, and for its other field the latest that says what the hit holds."""

    def last_of(each: Any) -> Any:
        is_own = each.judged and each.judged >= each.search.created
        return next((entry for entry in entries if is_own and entry.time >= each.judged), None)

    if not (last := last_of(hit)):
        return []
    taken = [last_of(each) for each in on_its_frame]
    free = [entry for entry in entries if entry.pk < last.pk and entry not in taken]
    for name in set(SAID) - set(last.details):
        for entry in reversed(free):
            if entry.details.get(name) == getattr(hit, name):
                return [entry, last]
    return [last]


def move_cuts(apps: Any, _editor: Any) -> None:
    """Each end goes to whoever last set it."""
    users, log = _users(apps), apps.get_model("indexing", "AuditEntry").objects
    tracks = apps.get_model("search", "Track").objects.defer("steps")
    for track in tracks.exclude(first_frame=None, last_frame=None):
        entries = log.filter(action="changed", subject__startswith=f"track {track.pk}")
        for end in ("first_frame", "last_frame"):
            if (frame := getattr(track, end)) is not None:
                entry = entries.filter(details__has_key=end).order_by("-pk").first()
                name, when = (entry.username, entry.time) if entry else ("", track.created)
                fields = {end: frame, "author_id": users.get(name), "created": when}
                track.cuts.update_or_create(author_name=name, defaults=fields)


def _users(apps: Any) -> dict[str, int]:
    return dict(apps.get_model(settings.AUTH_USER_MODEL).objects.values_list("username", "pk"))


class Migration(migrations.Migration):
    dependencies = [("search", "0005_judgements")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (name_subjects, move_judgements, move_cuts)
    ]
