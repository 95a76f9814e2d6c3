"""A camera is known by its name, which has one spelling in a case: "Gate" is also "gate"."""

from collections.abc import Iterable

from django.db.models import QuerySet

from indexing.models import Case, Video
from indexing.spelling import name_key


def spellings(videos: QuerySet[Video], names: Iterable[str]) -> list[str]:
    """Every way in which these videos spell these cameras."""
    keys = set(map(name_key, names))
    known = videos.order_by("camera").values_list("camera", flat=True).distinct()
    return [name for name in known if name_key(name) in keys]


def spelling_in(case: Case, name: str) -> str:
    """The name as the case has it already, or else as it was given."""
    corrected = Case.objects.get(pk=case.pk).standing_corrections
    known = [each for each in corrected if name_key(each) == name_key(name)]
    known += spellings(case.videos.all(), [name])
    return name.strip() if name in known or not known else known[0]


def respell(video: Video, name: str) -> str:
    """As `spelling_in`, but a new spelling of the video's own camera goes to all its footage."""
    known = spelling_in(video.case, name)
    if known != video.camera or known == name or not known:
        return known
    video.case.videos.filter(camera=known).exclude(pk=video.pk).update(camera=name)
    return name
