"""Lists in a new search the sightings that were judged in earlier ones, as they were judged."""

from indexing.boxes import iou
from search.judgements.reviews import Reviews, judgements_in
from search.models import Judgement, SearchJob, Sighting, Verdict

SAME_PLACE = 0.6  # intersection over union


def with_judged(search: SearchJob, hits: list[Sighting]) -> list[Sighting]:
    """The ranking, with every judged sighting that passes the search's filters.

    A hit gives way to a judged sighting only if it shows the same place, in the time that was
    judged. Any other may be of someone else, so it keeps a card of its own, with no verdict.
    """
    # Not those of a subject's other views, or a search for his tattoo would list his car.
    judgements = judgements_in(search).filter(query_key=search.query_key, is_drawn=False)
    reviews = Reviews(judgements.select_related("video__case", "still"))
    scope, dates = search.scope, search.dates
    unjudged = [hit for hit in hits if not reviews.on(hit).opinions]
    listed = {reviews.on(hit).judged.pk for hit in hits if reviews.on(hit).opinions}
    ranking = list(hits)
    rejected: list[Sighting] = []
    for review in reviews:
        judged, video = review.judged, review.judged.video
        is_wanted = scope.chooses(video) and dates.admits(judged.recorded, video.case.zone)
        if judged.pk in listed or not review.opinions or not (is_wanted and video.searchable):
            continue
        if hit := next((hit for hit in unjudged if _shows(hit, judged)), None):
            unjudged = [other for other in unjudged if other is not hit]
            if hit.frame != judged.frame:  # on which the visit may have someone else
                hit.visit_id = hit.wearer_id = None
            hit.pk, hit.frame, hit.time = None, judged.frame, judged.time
            hit.box, hit.support = judged.box, judged.support
        else:
            kind = rejected if review.verdict == Verdict.REJECTED else ranking
            kind.append(Sighting(search=search, recalled=True, **judged.appearance()))
    return sorted(ranking, key=lambda hit: -hit.score) + rejected


def _shows(hit: Sighting, judged: Judgement) -> bool:
    """A thing that moves may be best seen elsewhere now. Then each must pass through the other."""
    is_on_course = (
        hit.start <= judged.time <= hit.end
        and iou(hit.box_at(judged.time), judged.box) >= SAME_PLACE
        and iou(judged.box_at(hit.time), hit.box) >= SAME_PLACE
    )
    return (
        (hit.video_id, hit.still_id) == (judged.video_id, judged.still_id)
        and hit.revision == judged.revision
        and judged.start <= hit.time <= judged.end
        and (is_on_course or iou(hit.box, judged.box) >= SAME_PLACE)
    )
