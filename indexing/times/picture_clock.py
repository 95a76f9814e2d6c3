"""Sets a source's times by what the clock in its pictures showed, and says how the two compare."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any

import numpy as np
from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.utils import timezone

from indexing.batches import batches
from indexing.cases import audit
from indexing.jobs.cancellation import STOPPED
from indexing.models import ClockJob, DatedFile, Reading, StatedTime, TimeSource, Video, elapsed_at
from indexing.times.date_orders import DateOrders, answered, times_of
from indexing.times.file_times import save_still_times, save_time, zone_of

Verdict = ClockJob.Verdict

TOLERANCE = 2  # seconds, beyond the tick, within which two times agree
_MOST_URGENT_FIRST = [Verdict.AMBIGUOUS, Verdict.DISAGREES, Verdict.DATED, Verdict.AGREES]


def check_clock(video: Video) -> None:
    """Follows each survey, which has just set the times that the files state."""
    job = ClockJob.objects.filter(video=video).first()
    if job is None and settings.READ_CLOCKS:
        ClockJob.objects.create(video=video).enqueue()
    elif job and job.status in STOPPED:
        job.start_again()
    elif job and job.readings:
        settle(job.pk)


@transaction.atomic
def decide(
    user: User | AnonymousUser,
    video: Video,
    date_order: str | None = None,
    keeps_times: bool | None = None,
) -> None:
    """Take a member's answer about the finding's date, or choice of time. Raises ValueError."""
    job = ClockJob.objects.filter(video=video).exclude(verdict="").first()
    if job is None:
        raise ValueError(f"No clock has been read in {video}.")
    changes = {} if keeps_times is None else audit.changes_to(job, {"keeps_times": keeps_times})
    if changes:
        job.keeps_times = not job.keeps_times
    if date_order is not None:
        if date_order not in ("", *job.finding["times"]):
            raise ValueError("The date in the picture cannot be read in that order.")
        job.readings = answered(job.readings, job.finding, date_order)
        changes["date_order"] = [job.finding["order"], date_order]
    if changes:
        job.save(update_fields=["keeps_times", "readings"])
        audit.record_video(user, "corrected", video, **changes)
        settle(job.pk, reconsider=True)
        if video.is_stills:  # it may have read only a few, or be reading without this answer
            job.start_again()


@transaction.atomic
def settle(pk: int, reconsider: bool = False) -> None:
    """Then its date may settle those of other sources: the open ones, or all to `reconsider`."""
    job = _settle(pk)
    others = ClockJob.objects.filter(video__case=job.video.case_id).exclude(pk=pk)
    others = others.exclude(verdict="") if reconsider else others.filter(verdict=Verdict.AMBIGUOUS)
    layouts = {each["layout"] for each in (job.readings if reconsider else job.proofs)}
    for other, finding in others.values_list("pk", "finding") if layouts else ():
        if finding["layout"] in layouts and len(finding["times"]) > 1:
            _settle(other)


def clock_warnings(video: Video) -> list[str]:
    """What someone at the shell must be told. The library shows it on the source's card."""
    job = getattr(video, "clock", None)
    if job is None or video.time_source == TimeSource.USER:
        return []
    if job.status in STOPPED:
        return [f"The clock in the picture could not be read. {job.error}"]
    if job.verdict == Verdict.AMBIGUOUS:
        choices = " or ".join(sorted(set(job.finding["times"].values())))
        return [f"The clock in the picture shows {choices}. Choose one in the library."]
    if job.verdict != Verdict.DISAGREES:
        return []
    used = "file" if job.keeps_times else "picture"
    if job.finding["matches"]:
        return [f"The clock in the picture jumps or drifts. The {used}'s time is used."]
    shown, stated = job.finding["times"][job.finding["order"]], job.finding["stated"]
    return [f"The picture shows {shown} where the file gives {stated}. The {used}'s time is used."]


def agrees(shown: datetime, step: int, stated: datetime, zone: tzinfo) -> bool:
    stated = _instant(stated, zone)
    ahead = (stated - _instant(shown, zone, near=stated)).total_seconds()
    return -TOLERANCE <= ahead <= step + TOLERANCE


def _settle(pk: int) -> ClockJob:
    job = ClockJob.objects.select_related("video").get(pk=pk)
    video, zone = job.video, zone_of(job.video)
    files = _files_read(job)
    pairs = [(reading, files[reading["frame"]]) for reading in job.readings]
    orders = DateOrders(job, [(reading, file.stated_time) for reading, file in pairs])
    is_typed = video.time_source == TimeSource.USER
    findings, changed = [], []
    for reading, file in pairs:
        stated, order = file.stated_time, orders.order_of(reading)
        start, knots = _course(job, reading, order, stated, zone) if order else (None, [])
        is_right = bool(start and stated and agrees(start, reading["step"], stated.time, zone))
        is_kept = job.keeps_times and (stated is not None or is_typed)
        before = file.stated_time, file.source_in_file, file.recorded_in_file, video.clock_knots
        is_taken = start and not (is_right or is_kept)
        file.state_time(StatedTime(start, TimeSource.PICTURE) if start and is_taken else stated)
        file.place_in(zone)
        video.clock_knots = [] if is_kept else knots
        if before != (stated, file.source_in_file, file.recorded_in_file, video.clock_knots):
            changed.append(file)
        verdict = _verdict(start, stated, is_right and not _strays(knots, video.duration or 0))
        findings.append((verdict, _finding(reading, order, stated, zone) | {"matches": is_right}))
    if changed:
        _save(video, changed)
        job.retimed = timezone.now()
    most_urgent = min(findings, key=lambda each: _MOST_URGENT_FIRST.index(each[0]), default=None)
    job.verdict, job.finding = most_urgent or ("", {})
    job.proofs = orders.proofs
    job.save(update_fields=["verdict", "finding", "proofs", "retimed"])
    return job


def _files_read(job: ClockJob) -> dict[int, DatedFile]:
    frames = [reading["frame"] for reading in job.readings]
    if not job.video.is_stills:
        return dict.fromkeys(frames, job.video)
    stills = job.video.stills
    return {each.frame: each for some in batches(frames) for each in stills.filter(frame__in=some)}


def _save(video: Video, changed: list[Any]) -> None:
    if video.is_stills:
        save_still_times(video, changed)
    save_time(video)
    video.save(update_fields=["clock_knots", "warnings"])


def _verdict(start: datetime | None, stated: StatedTime | None, is_right: bool) -> Verdict:
    if not (start and stated):
        return Verdict.DATED if start else Verdict.AMBIGUOUS
    return Verdict.AGREES if is_right else Verdict.DISAGREES


def _course(
    job: ClockJob, reading: Reading, order: str, stated: StatedTime | None, zone: tzinfo
) -> tuple[datetime, list[list[float]]]:
    """What the clock showed at the first frame, and its knots from there on."""
    starts = [datetime.fromisoformat(each["starts"][order]) for each in job.stretches]
    first = starts[0] if starts else times_of(reading)[order]
    origin = _instant(first, zone, near=_instant(stated.time, zone) if stated else None)
    knots: list[list[float]] = []
    for stretch, start in zip(job.stretches, starts, strict=True):
        frames, stored = np.array(stretch["frames"]), np.array(stretch["seconds"])
        begins, ends = job.conversion.frame_times(frames, stored).tolist()
        expected = origin + timedelta(seconds=elapsed_at(knots, begins))
        elapsed = (_instant(start, zone, near=expected) - origin).total_seconds()
        rate = round(stretch["elapsed"] / (ends - begins), 7) if ends > begins else 1
        knots.append([begins, elapsed, rate])
    # A reading of the hour that came twice must say which time it was.
    first = first if origin == _instant(first, zone) else origin
    return first, knots if _strays(knots, job.video.duration or 0, by=1) else []


def _strays(knots: list[list[float]], duration: float, by: float = TOLERANCE) -> bool:
    """Whether the clock is ever that far from the video's own seconds."""
    moments = [duration, *(knot[0] - before for knot in knots for before in (0, 0.002))]
    return any(abs(elapsed_at(knots, moment) - moment) > by for moment in moments)


def _instant(time: datetime, zone: tzinfo, near: datetime | None = None) -> datetime:
    """Of a wall-clock time that came twice, the earlier unless the later is `near`."""
    folds = [time.replace(tzinfo=time.tzinfo or zone, fold=n).astimezone(UTC) for n in (0, 1)]
    return min(folds, key=lambda each: abs(each - near)) if near else folds[0]


def _finding(
    reading: Reading, order: str | None, stated: StatedTime | None, zone: tzinfo
) -> dict[str, Any]:
    """The reading with its times in the case's zone, beside the time that the file gave it."""
    said = stated and _instant(stated.time, zone) + timedelta(seconds=reading["seconds"])
    times = {key: _instant(time, zone, said) for key, time in times_of(reading).items()}
    return {
        **reading,
        "times": {key: time.astimezone(zone).isoformat() for key, time in times.items()},
        "order": order or "",
        "stated": said and said.astimezone(zone).isoformat(),
        "time_source": stated.source if stated else "",
    }
