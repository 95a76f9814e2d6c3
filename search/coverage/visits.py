"""Which sources a search for a person or a vehicle can search as a pattern only, and why."""

from collections.abc import Iterable, Sequence
from typing import Any

from indexing.footage.visits import progress_of
from indexing.models import Video, VisitIndex
from search.coverage.source_plan import Cause, SourcePlan, State

_STOPPED = (VisitIndex.Status.FAILED, VisitIndex.Status.CANCELLED)


class VisitPlan:
    """The indexes of visits of a search's cases, as they stood when this was made."""

    def __init__(self, sources: Sequence[SourcePlan], lacks_models: bool = False) -> None:
        videos = {source.video.pk: source.video for source in sources}
        cases = Video.objects.filter(case__in={video.case_id for video in videos.values()})
        ready = VisitIndex.objects.filter(video__in=cases, status=VisitIndex.Status.READY)
        self._ready = {index.video_id: index for index in ready if index.video_id in videos}
        for key, index in self._ready.items():
            index.video = videos[key]
        # Those that the filters leave out too, since they are rivals all the same.
        self.usable = {
            key: index
            for key, index in self._ready.items()
            if index.is_comparable and index.video.searchable
        }
        self.causes = {key: Cause.GAPS for key, index in self.usable.items() if index.unread_frames}
        lacking = {source.video.pk for source in sources if source.segments} - self.usable.keys()
        if lacks_models:
            self.note(videos, Cause.MODELS)
        elif lacking:
            self.note(lacking, Cause.WAITING)
            stopped = cases.filter(visit_indexes__status__in=_STOPPED).with_forests()
            ids = {video.pk for video in stopped if progress_of(video).status in _STOPPED}
            self.note(ids & lacking, Cause.STOPPED)

    def note(self, videos: Iterable[int], cause: Cause) -> None:
        self.causes |= dict.fromkeys(videos, cause)

    def added_to(self, accounts: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
        """What `describe` said of the sources, with how those that were opened were searched."""
        return [each | self._method(each["video"], each["state"]) for each in accounts]

    def _method(self, video: int, state: State) -> dict[str, Any]:
        if state not in (State.SEARCHED, State.PARTIAL):
            return {}
        if video not in self.causes:
            return {"by_visits": True}
        index = self._ready.get(video)
        return {"pattern_only": self.causes[video], "visit_index": index and index.pk}
