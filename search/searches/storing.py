"""Turns a ranking into a search's rows."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from indexing.models import Still, Video, Visit
from search.engine.sightings import RankedSighting
from search.models import SearchJob, Sighting
from search.searches.finder import Finder, hit_fields
from search.searches.visit_cards import RankedVisit


def rows_of(
    job: SearchJob,
    finder: Finder,
    ranking: Sequence[RankedSighting],
    wearers: Sequence[int | None] = (),
) -> list[Sighting]:
    """A sighting that the job has stored before keeps its id, and so its pictures."""
    videos = Video.objects.filter(pk__in={each.key for each in ranking})
    remaining = set(videos.values_list("pk", flat=True))  # one may have been deleted meanwhile
    stills = Still.objects.filter(video__in=remaining, frame__in={each.frame for each in ranking})
    still_ids = {(video, n): pk for video, n, pk in stills.values_list("video", "frame", "pk")}
    earlier = job.sightings.values_list("video", "frame", "stored_box", "pk")
    ids = {(video, frame, *box): pk for video, frame, box, pk in earlier}
    rows = []
    for sighting, wearer in zip_longest(ranking, wearers):
        if sighting.key in remaining:
            fields: dict[str, Any] = hit_fields(sighting) | {"wearer_id": wearer}
            if isinstance(sighting, RankedVisit):
                fields |= {"visit_id": sighting.visit, "views": sighting.views}
            rows.append(
                Sighting(
                    pk=ids.pop((sighting.key, fields["frame"], *fields["box"]), None),
                    search=job,
                    video=finder.videos[sighting.key],
                    revision=finder.videos[sighting.key].revision,
                    still_id=still_ids.get((sighting.key, fields["frame"])),
                    support=sighting.support.astype("<f4").tobytes(),
                    **fields,
                )
            )
    return rows


def store_hits(job: SearchJob, hits: list[Sighting]) -> None:
    named = {pk for hit in hits for pk in (hit.visit_id, hit.wearer_id) if pk}
    remaining = set(Visit.objects.filter(pk__in=named).values_list("pk", flat=True))
    for rank, hit in enumerate(hits):
        hit.rank = rank
        hit.visit_id, hit.wearer_id = (  # an index of visits may have been replaced meanwhile
            pk if pk in remaining else None for pk in (hit.visit_id, hit.wearer_id)
        )
    job.sightings.exclude(pk__in=[hit.pk for hit in hits if hit.pk]).drop()
    job.sightings.all().delete()
    Sighting.objects.bulk_create(hits)
