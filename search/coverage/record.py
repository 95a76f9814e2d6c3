"""The stored account of what a search covered, and of what has happened to that footage since.

What was searched and found never changes. Clock times follow the present correction, since a
time known to be wrong must not reach an exhibit, and sources whose clock has moved are marked.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo
from typing import Any

import numpy as np
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from indexing.models import ClockJob, Conversion, Forest, Revision, Video
from search.coverage.extents import extent_of, footage_spans, on_clock, still_times, stills_of
from search.coverage.later_footage import count_added, count_now_searchable
from search.coverage.source_plan import SourcePlan, State, whole_rate
from search.coverage.totals import PARTS, completed, summarise
from search.coverage.wording import word_source, word_totals, word_unfinished
from search.filters.ranges import Span
from search.models import CoveredSource, SearchJob

GAPS_FIRST: list[str] = [State.UNAVAILABLE, State.PARTIAL, State.EXCLUDED, State.SEARCHED]
TOUCHING = 1.0  # seconds between two recordings that the timeline draws as one

_REVISIONS_SINCE = Revision.objects.filter(video=OuterRef("video"), number__gt=OuterRef("revision"))
RETIMED = Q(video__isnull=False) & (
    Q(recorded__lt=F("video__recorded"))
    | Q(recorded__gt=F("video__recorded"))
    | Q(recorded=None, video__recorded__isnull=False)
    | Q(recorded__isnull=False, video__recorded=None)
    | Exists(
        ClockJob.objects.filter(video=OuterRef("video"), retimed__gt=OuterRef("search__created"))
    )
    | ~Q(correction=F("video__correction"))
    | ~Q(time_zone=F("video__case__time_zone"))
    | Exists(_REVISIONS_SINCE.filter(is_retimed=True))
)


def record_sources(
    search: SearchJob,
    sources: Sequence[SourcePlan],
    accounts: Sequence[dict[str, Any]],
    found: Iterable[int] = (),
) -> None:
    """Store what `describe` said of the sources. `found` holds the video id of each hit."""
    remaining = set(search.scope.videos.values_list("pk", flat=True))  # one may have gone since
    hits = Counter(found)
    rows = []
    for source, account in zip(sources, accounts, strict=True):
        video, (start, end) = source.video, source.extent or (None, None)
        forest = source.forest
        finished = forest.pk if forest and forest.status == Forest.Status.READY else None
        if _is_part(account):
            account = account | {"stretches": np.round(source.stretches, 6).tolist()}
        rows.append(
            CoveredSource(
                search=search,
                video_id=video.pk if video.pk in remaining else None,
                revision=video.revision,
                camera=video.camera,
                state=account["state"],
                start=start,
                end=end,
                recorded=video.recorded,
                correction=video.correction,
                time_zone=video.case.time_zone,
                account={**account, "hits": hits[video.pk], "forest": finished},
            )
        )
    CoveredSource.objects.bulk_create(sorted(rows, key=lambda row: GAPS_FIRST.index(row.state)))


def _is_part(account: dict[str, Any]) -> bool:
    """Whether some of the source was searched, but not all. The amounts do not say which."""
    searched, *others = (account[f"seconds_{each}"] + account[f"stills_{each}"] for each in PARTS)
    return searched > 0 and any(others)


def coverage_of(search: SearchJob) -> dict[str, Any]:
    """The totals, in figures and in words. Nothing is vouched for until the search is done."""
    if search.coverage is None:
        is_going = search.status in (SearchJob.Status.QUEUED, SearchJob.Status.RUNNING)
        return word_unfinished(summarise([]), has_stopped=not is_going)
    changes = search.sources.aggregate(
        deleted=Count("pk", filter=Q(video=None)),
        retimed=Count("pk", filter=RETIMED),
        reshaped=Count("pk", filter=Exists(_REVISIONS_SINCE.filter(is_reshaped=True))),
    )
    later = {"added": count_added(search), "now_searchable": count_now_searchable(search)}
    totals = _completed_totals(search.coverage)
    if changes["retimed"] and (revised := _revised(search.sources.all())):
        rows = search.sources.values_list("pk", "account")
        accounts = [_converted(account, revised.get(pk, Conversion())) for pk, account in rows]
        totals |= summarise(accounts) | {"earlier_version": totals["earlier_version"]}
    return word_totals(totals | changes | later, search.profile)


def _revised(rows: QuerySet[CoveredSource]) -> dict[int, Conversion]:
    """By row, for those whose video has had its frame rate or shape corrected since."""
    revised = rows.filter(revision__lt=F("video__revision")).select_related("video")
    return {row.pk: row.conversion for row in revised}


def _converted(stored: dict[str, Any], to: Conversion) -> dict[str, Any]:
    """The same frames were searched, but they may last another time."""
    account = completed(stored)
    for part in PARTS:
        account[f"seconds_{part}"] = round(account[f"seconds_{part}"] * to.slower, 3)
    for name in ("samples_per_second", "whole_samples_per_second"):
        if rate := account.get(name):
            account[name] = round(rate / to.slower, 3)
    return account


def _completed_totals(stored: dict[str, Any]) -> dict[str, Any]:
    """With the fields that earlier versions did not store."""
    whole = sorted({whole_rate(rate) for rate in stored.get("samples_per_second", [])})
    return summarise([]) | {"earlier_version": True, "whole_samples_per_second": whole} | stored


def describe_sources(search: SearchJob, rows: Iterable[CoveredSource]) -> list[dict[str, Any]]:
    rows, zone = list(rows), search.zone
    ids = [row.pk for row in rows] or [0]
    around = search.sources.filter(pk__range=(min(ids), max(ids)))
    moved, revised = _moved(around), _revised(around)
    described = []
    for row in rows:
        start, end = moved.get(row.video_id, (row.start, row.end)) or (None, None)
        to = revised.get(row.pk, Conversion())
        changes = {
            "deleted": row.video_id is None,
            "retimed": row.video_id in moved,
            "reshaped": to.is_reshaped,
            "reason": _reason(row.account["reason"], to),
        }
        times = {"start": _text(start, zone), "end": _text(end, zone)}
        source = _converted(row.account, to) | changes | times | {"state": row.state}
        for private in ("forest", "visit_index", "stretches"):
            source.pop(private, None)
        described.append(source | {"words": word_source(source)})
    return described


def _reason(reason: str, to: Conversion) -> str:
    corrected = ["timing"] * to.is_retimed + ["shape"] * to.is_reshaped
    if not corrected:
        return reason
    since = f"This search ran before the correction of its {' and '.join(corrected)}."
    return f"{since} As it was read then: {reason}" if reason else since


def timeline_of(search: SearchJob) -> list[dict[str, Any]]:
    """The stretches of dated footage that still exist, by camera and by what was done with them.

    A still is a stretch of no length.
    """
    moved, broken, zone = _moved(search.sources.all()), _broken(search), search.zone
    rows = search.sources.exclude(video=None).values_list(
        "video", "camera", "state", "start", "end"
    )
    spans = []
    for video, camera, state, start, end in rows:
        start, end = moved.get(video, (start, end)) or (None, None)
        if start is None or end is None:
            continue
        footage, missing = broken.get(video, ([(0, end - start)], []))
        spans += [(camera, state, start + a, start + b) for a, b in footage]
        if state != State.EXCLUDED:
            spans += [(camera, State.UNAVAILABLE.value, start + a, start + b) for a, b in missing]
    joined: list[list[Any]] = []
    for camera, state, start, end in sorted(spans):
        if joined and joined[-1][:2] == [camera, state] and start <= joined[-1][3] + TOUCHING:
            joined[-1][3] = max(joined[-1][3], end)
        else:
            joined.append([camera, state, start, end])
    return [
        {"camera": camera, "state": state, "start": _text(start, zone), "end": _text(end, zone)}
        for camera, state, start, end in joined
    ]


def _broken(search: SearchJob) -> dict[int | None, tuple[list[Span], list[Span]]]:
    """The footage and holes of each source that is not one stretch, in seconds from its start."""
    videos = Video.objects.filter(pk__in=search.sources.values("video"))
    folders = videos.filter(kind=Video.Kind.STILLS)
    times = still_times(folders)
    pieces: dict[int | None, tuple[list[Span], list[Span]]] = {}
    for video in folders | videos.exclude(pauses=[], missing=[], clock_knots=[]):
        if video.is_stills:
            clocks = (video.clock_time(0, time) for time in set(times[video.pk]))
            moments = [clock.timestamp() for clock in clocks if clock]
            first = min(moments, default=0)
            pieces[video.pk] = [(moment - first,) * 2 for moment in moments], []
        else:
            missing = [(start, end) for start, end in video.missing]
            pieces[video.pk] = on_clock(video, footage_spans(video)), on_clock(video, missing)
    return pieces


def _moved(rows: QuerySet[CoveredSource]) -> dict[int | None, Span | None]:
    """Where the videos lie now whose clocks have changed since the search."""
    videos = Video.objects.filter(pk__in=rows.filter(RETIMED).values("video"))
    clocks = list(
        videos.only("kind", "duration", "recorded", "correction", "time_typed", *Video.TIME_FIELDS)
    )
    stills = stills_of([video for video in clocks if video.is_stills])
    return {video.pk: extent_of(video, stills[video.pk]) for video in clocks}


def _text(seconds: float | None, zone: tzinfo) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, zone).isoformat()
