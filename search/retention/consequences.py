"""What a deletion would take and leave, so that nobody learns of it afterwards."""

from collections.abc import Callable
from dataclasses import dataclass, field

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet

from indexing.cases.access import videos_of
from indexing.cases.holds import DeletionRefused, require_no_hold
from indexing.models import Case, Video
from search.access import searches_of
from search.judgements.reviews import Reviews, judgements_in, judgements_of, places
from search.models import (
    Bookmark,
    Export,
    Judgement,
    SearchJob,
    Share,
    Sighting,
    Subject,
    SubjectView,
    Track,
    Viewing,
    Zone,
)
from search.retention.closing import searches_only_in
from search.retention.deletion import check_search, judgements_going, searches_going
from search.zones.services import heir_of

Member = User | AnonymousUser


@dataclass
class Consequences:
    refusal: str = ""
    goes: list[str] = field(default_factory=list)
    stays: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)  # of what goes

    def check(self, guard: Callable[[], None]) -> None:
        try:
            guard()
        except DeletionRefused as refusal:
            self.refusal = str(refusal)

    def lose(self, number: int, one: str, many: str = "", remark: str = "") -> None:
        many = many or f"{one}s"
        self.counts[many.replace(" ", "_")] = number
        if number:
            self.goes.append(f"{number:,} {one if number == 1 else many}{remark}")

    def lose_exports(self, exports: QuerySet[Export]) -> None:
        """One with no items has been erased already."""
        self.lose(exports.filter(items__isnull=False).distinct().count(), "export")

    def lose_judgements(self, judgements: QuerySet[Judgement]) -> None:
        """Those that stand, and not each change of mind."""
        rows = list(places(judgements))
        by_key: dict[object, list[Judgement]] = {}
        for row in rows:
            by_key.setdefault(row.query_key, []).append(row)
        said = [each for own in by_key.values() for one in Reviews(own) for each in one.opinions]
        self.lose(sum(bool(each.verdict) for each in said), "verdict")
        self.lose(sum(bool(each.note) for each in said), "note")


def of_video(user: Member, video: Video) -> Consequences:
    told = Consequences(goes=["The server's copy of the footage, and its indexes"])
    told.check(lambda: require_no_hold([video.case_id]))
    hits = video.sightings.filter(search__in=searches_of(user))
    told.lose(hits.count(), "sighting", remark=", from searches and shared links")
    judgements = video.judgements.all()
    told.lose_judgements(judgements)
    told.lose(video.tracks.count(), "track")
    told.lose(video.bookmarks.count(), "bookmark")
    if video.viewings.exists():
        told.goes.append("The log of which parts were watched, and by whom")
    zones = sum(heir_of(zone) is None for zone in video.zones.all())
    told.lose(zones, "zone", remark=", since this is the camera's last footage")
    told.lose_exports(Export.showing(video))
    keys = set(judgements.values_list("query_key", flat=True))
    for subject in video.case.subjects.prefetch_related("views"):
        if keys.intersection(subject.query_keys):
            told.goes.append(f"What it shows of the subject “{subject.name}”")
    drawn_here = searches_of(user).filter(video=video, watching=None)
    told.lose(drawn_here.count(), "query", "queries", " drawn on it, which cannot be run again")
    views = SubjectView.objects.filter(search__video=video, is_removed=False)
    told.lose(views.count(), "view", remark=" that watching for a subject depends on")
    holders = Q(sha256=video.sha256)
    if video.archive_sha256:
        holders |= Q(archive_sha256=video.archive_sha256)
    if other := videos_of(user).filter(holders).exclude(pk=video.pk).first():
        told.goes[0] = "This source, and its indexes"
        told.stays.append(f"The file that it came in, since “{other}” is also from that")
    return told


def of_search(user: Member, search: SearchJob) -> Consequences:
    told = Consequences()
    told.check(lambda: check_search(search))
    told.goes.append("The search, and its record of what was covered")
    told.lose(search.sightings.count(), "sighting")
    going = judgements_going(SearchJob.objects.filter(pk=search.pk))
    told.lose_judgements(going)
    told.lose(search.shares.current().count(), "shared link")
    told.lose_exports(search.exports.all())
    _tell_of_pictures(told, user, SearchJob.objects.filter(pk=search.pk))
    if judgements_in(search).exclude(pk__in=going).exists():
        told.stays.append("Verdicts and notes that another search or a subject also shows")
    return told


def of_subject(user: Member, subject: Subject) -> Consequences:
    told = Consequences(goes=["The subject, with its chronology and its inbox"])
    told.check(lambda: require_no_hold([subject.case_id]))
    searches = searches_going(subject)
    told.lose(len(subject.searched_views), "view")
    going = judgements_going(searches, subject)
    told.lose_judgements(going)
    shares = Share.objects.current().filter(Q(subject=subject) | Q(search__in=searches))
    told.lose(shares.count(), "shared link")
    told.lose_exports(Export.objects.filter(Q(subject=subject) | Q(search__in=searches)))
    _tell_of_pictures(told, user, searches)
    others = searches_of(user).filter(query_key__in=subject.query_keys, cases=subject.case_id)
    if number := others.exclude(pk__in=searches).count():
        have_verdicts = judgements_of(subject).exclude(pk__in=going).exists()
        verdicts = ", with the verdicts that they show" if have_verdicts else ""
        told.stays.append(f"Members' own searches for it ({number:,}){verdicts}")
    return told


def of_zone(_user: Member, zone: Zone) -> Consequences:
    told = Consequences(goes=["The zone"], stays=["The footage, and the people and vehicles in it"])
    told.check(lambda: require_no_hold([zone.video.case_id]))
    return told


def of_case(_user: Member, case: Case) -> Consequences:
    told = Consequences(stays=["The case's name, its members and its audit log"])
    told.check(lambda: require_no_hold([case]))
    told.lose(case.videos.count(), "source", remark=", with originals, indexes and cached pictures")
    told.lose(searches_only_in(case).filter(watching=None).count(), "search", "searches")
    told.lose(Sighting.objects.filter(video__case=case).count(), "sighting")
    told.lose_judgements(Judgement.objects.filter(video__case=case))
    told.lose(Track.objects.filter(video__case=case).count(), "track")
    told.lose(Bookmark.objects.filter(video__case=case).count(), "bookmark")
    told.lose(case.subjects.count(), "subject")
    told.lose(Zone.objects.filter(video__case=case).count(), "zone")
    if Viewing.objects.filter(video__case=case).exists():
        told.goes.append("The viewing log. Export its report first, to keep it")
    told.lose_exports(Export.objects.filter(items__video__case=case))
    told.lose(Share.objects.current().of_case(case).count(), "shared link")
    told.stays.append("Any original that another case also holds")
    return told


def _tell_of_pictures(told: Consequences, user: Member, searches: QuerySet[SearchJob]) -> None:
    hashes = set(searches.values_list("image_sha256", flat=True)) - {""}
    others = searches_of(user).filter(image_sha256__in=hashes).exclude(pk__in=searches)
    kept = set(others.values_list("image_sha256", flat=True))
    told.lose(len(hashes - kept), "uploaded picture")
    if kept:
        told.stays.append("The uploaded picture, until the last search that uses it is deleted")
