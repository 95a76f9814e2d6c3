"""Which sightings a link holds, and their pictures. Nothing else leaves through one."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import get_args

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django_q.tasks import async_task
from rest_framework import status
from rest_framework.exceptions import APIException, ValidationError

from indexing.media.errors import UnreadableMedia
from indexing.networks import store
from search.judgements.reviews import Review, Reviews, judgements_of, places
from search.models import Appearance, SearchJob, Share, Sighting, Subject, Track, Verdict
from search.pictures import Picture
from search.rendering.renderer import Renderer
from search.rendering.shots import shot_of
from search.subjects.chronology import chronology, confirmed, reviews_of

PREPARED_AHEAD = 100  # sightings


class CannotRedact(APIException):
    status_code = status.HTTP_409_CONFLICT


def choose(origin: SearchJob | Subject, hits: Collection[int] | None, redact: bool) -> list[int]:
    """The ids that a new link is to hold: by default those confirmed, or else the likely ones."""
    if isinstance(origin, Subject):
        known = usual = [entry.review.history[0].pk for entry in chronology(origin)]
    else:
        reviews = Reviews.of(origin)
        rows = [(hit, reviews.on(hit).verdict) for hit in places(origin.sightings.all())]
        known = [hit.pk for hit, _ in rows]
        usual = [hit.pk for hit, verdict in rows if verdict == Verdict.CONFIRMED] or [
            hit.pk for hit, verdict in rows if hit.strength == hit.Strength.LIKELY and not verdict
        ]
    wanted = set(usual if hits is None else hits)
    if unknown := wanted.difference(known):
        raise ValidationError({"hits": [f"There is no sighting {min(unknown)} to share here."]})
    if redact and (missing := store.missing()):
        raise CannotRedact(f"Bystanders cannot be hidden. {missing}")
    return [pk for pk in known if pk in wanted]


def hits_in(share: Share) -> QuerySet[Sighting]:
    hits = Sighting.objects.filter(search=share.search_id)
    return hits if share.chosen is None else hits.filter(pk__in=share.chosen)


def reviews_in(share: Share, subject: Subject) -> list[Review]:
    """One that is no longer confirmed is not the subject, so it leaves the link."""
    standing = {review.history[0].pk: review for review in confirmed(reviews_of(subject))}
    return [standing[pk] for pk in share.chosen or () if pk in standing]


def shown_by(share: Share, pk: int) -> Appearance:
    """Raises Http404 for all that the link does not hold."""
    if share.chosen is not None and pk not in share.chosen:
        raise Http404
    if not share.subject:
        return get_object_or_404(Sighting.objects.filter(search=share.search_id), pk=pk)
    judgements = judgements_of(share.subject)
    first = get_object_or_404(judgements, pk=pk)
    review = Reviews(judgements.filter(video=first.video_id, frame=first.frame)).on(first)
    if review.verdict != Verdict.CONFIRMED:
        raise Http404
    return review.judged


def picture_of(share: Share, pk: int, kind: Picture) -> Path:
    shown = shown_by(share, pk)
    try:
        return getattr(Renderer(shot_of(shown), share.redacted), kind)()
    except store.ModelsUnavailable as error:  # whose message is for the site's own users
        raise CannotRedact("This picture cannot be prepared at present.") from error


def prepare_soon(share: Share) -> None:
    """Finding bystanders takes a while. A picture's own request does it too, if it comes first."""
    if share.redacted:
        for pk in (share.chosen or [])[:PREPARED_AHEAD]:
            async_task(f"{__name__}.prepare_pictures", share.pk, pk, cluster=Track.queue)


def prepare_pictures(link: int, sighting: int) -> None:
    if share := Share.objects.current().filter(pk=link).first():
        with suppress(Http404, UnreadableMedia, CannotRedact, OSError):
            for kind in get_args(Picture):
                picture_of(share, sighting, kind)
