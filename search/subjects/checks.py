"""How much of its case a subject has been checked against, by what its searches really covered."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from django.db.models import Q

from indexing.jobs.cancellation import STOPPED
from indexing.models import Video
from search.coverage.plan import plan_search
from search.coverage.source_plan import SourcePlan, State
from search.coverage.totals import completed
from search.coverage.wording import word_amount, word_reason
from search.filters.ranges import DateFilter
from search.filters.scope import Scope
from search.models import CoveredSource, Subject, SubjectView
from search.subjects.searching import obstacle, sought_by
from search.subjects.watching import awaits_visits, has_changed, is_whole
from search.wording import count


class CheckState(StrEnum):
    """Worst first."""

    UNCHECKED = "unchecked"
    WAITING = "waiting"  # it will be checked unasked
    PARTIAL = "partial"
    CHECKED = "checked"


class SourceCheck(NamedTuple):
    video: Video
    state: CheckState
    reason: str = ""
    seconds: float = 0  # that were searched for every view, as what the view is
    stills: int = 0


_WORST_FIRST = list(CheckState)
_UNDATED = Q(from_time=None, to_time=None, day_from=None, day_to=None, excluded=[])


def checks_of(subject: Subject) -> list[SourceCheck]:
    """One for each source, gaps first. A source is only as well checked as for its worst view."""
    videos = list(Video.objects.filter(case=subject.case_id).with_forests().order_by("pk"))
    by_view = [_checks(view, videos) for view in subject.searched_views]
    checks = [
        min(own, key=_rank)._replace(
            seconds=min(each.seconds for each in own), stills=min(each.stills for each in own)
        )
        for own in zip(*by_view, strict=True)
    ]
    return sorted(checks, key=_rank)


def _rank(check: SourceCheck) -> int:
    return _WORST_FIRST.index(check.state)


def _checks(view: SubjectView, videos: Sequence[Video]) -> list[SourceCheck]:
    """Any search for the view counts, if it had no dates and took the view for the same thing."""
    first, case = view.search, view.subject.case
    same = Q(query_key=view.query_key, sought=first.sought, profile=first.profile) & _UNDATED
    searches = case.searches.filter(same | Q(watching=view))
    rows = CoveredSource.objects.filter(search__in=searches, video__case=case)
    rows = rows.filter(account__has_key="whole_samples_per_second")  # earlier versions could miss
    by_id = {video.pk: video for video in videos}
    best: dict[int, SourceCheck] = {}
    for row in rows.exclude(state=State.EXCLUDED):
        if video := by_id.get(row.video_id or 0):
            check = _covered(row, video)
            best[video.pk] = max(check, best.get(video.pk, check), key=_rank)
    if lacking := [each for each in videos if each.pk not in best or _is_lacking(best[each.pk])]:
        best |= _Outlook(view).explain(lacking, best)
    return [best[video.pk] for video in videos]


def _is_lacking(check: SourceCheck) -> bool:
    return check.state != CheckState.CHECKED


def _covered(row: CoveredSource, video: Video) -> SourceCheck:
    account = row.account = completed(row.account)
    if row.state == State.UNAVAILABLE:
        return SourceCheck(video, CheckState.UNCHECKED, word_reason(account))
    if has_changed(row, video):
        return SourceCheck(video, CheckState.UNCHECKED, "It has been read differently since.")
    if is_whole(row, video):
        amounts = account["seconds_searched"], account["stills_searched"]
        return SourceCheck(video, CheckState.CHECKED, "", *amounts)
    if account["pattern_only"]:
        reason = f"Searched as a pattern only. {word_reason(account)}"
        return SourceCheck(video, CheckState.PARTIAL, reason)
    amounts = account["seconds_searched"], account["stills_searched"]
    return SourceCheck(video, CheckState.PARTIAL, word_reason(account), *amounts)


class _Outlook:
    """Says why sources have not been checked for one view, and whether they will be."""

    def __init__(self, view: SubjectView) -> None:
        self._view, self._obstacle, self._sought = view, obstacle(view), sought_by(view)
        self._is_starting = not view.search.finished
        self._running: set[int] = set()
        self._errors: dict[int, str] = {}
        watches = view.watches.exclude(status=view.search.Status.DONE).order_by("created")
        for videos, status, error in watches.values_list("in_videos", "status", "error"):
            if status in STOPPED:
                self._errors |= dict.fromkeys(videos, f"The search failed. {error}")
            else:
                self._running.update(videos)

    def explain(
        self, videos: Sequence[Video], tried: dict[int, SourceCheck]
    ) -> dict[int, SourceCheck]:
        view = self._view
        sources = plan_search(Scope([view.subject.case]), DateFilter(), view.search.profile)
        plans = {source.video.pk: source for source in sources}
        explained = {}
        for video in videos:
            check = tried.get(video.pk) or SourceCheck(video, CheckState.UNCHECKED)
            state, reason = self._foresee(check, plans.get(video.pk))
            state = check.state if check.state == CheckState.PARTIAL else state
            explained[video.pk] = check._replace(state=state, reason=reason)
        return explained

    def _foresee(self, check: SourceCheck, plan: SourcePlan | None) -> tuple[CheckState, str]:
        video, is_watched = check.video, self._view.subject.watched
        later = CheckState.WAITING if is_watched else CheckState.UNCHECKED
        if self._obstacle:
            return CheckState.UNCHECKED, self._obstacle
        if self._is_starting or video.pk in self._running:
            return CheckState.WAITING, "It is being searched."
        if plan and plan.state != State.SEARCHED:
            is_coming = video.searchable and (plan.waiting or not video.forest.finished)
            return later if is_coming else CheckState.UNCHECKED, plan.reason
        if awaits_visits(self._sought, video):
            return later, "Its people and vehicles are still being indexed."
        if reason := self._errors.get(video.pk) or check.reason:
            return CheckState.UNCHECKED, reason
        return later, "It will be searched shortly." if is_watched else "Watching is switched off."


def summarise_checks(checks: Sequence[SourceCheck]) -> dict[str, Any]:
    """The totals, in figures and in words."""
    counts = {state.value: sum(each.state == state for each in checks) for state in CheckState}
    amounts = {
        "seconds_searched": round(sum(each.seconds for each in checks), 3),
        "stills_searched": sum(each.stills for each in checks),
    }
    whole = f"Checked against {counts['checked']:,} of {count(len(checks), 'source')}"
    facts = [
        (
            ": ".join(filter(None, [whole, word_amount(amounts, "searched")])),
            "good" if checks and counts["checked"] == len(checks) else "",
        ),
        *(
            (f"{label}: {count(counts[state], 'source')}", tone)
            for state, label, tone in [
                ("partial", "Checked in part", "warning"),
                ("waiting", "Still to be checked", "busy"),
                ("unchecked", "Not checked", "warning"),
            ]
            if counts[state]
        ),
    ]
    listed = [{"text": text, "tone": tone} for text, tone in facts]
    return {"total": len(checks), **counts, **amounts, "facts": listed}
