"""What a search does with one source, and the account that it gives of it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np

from indexing.engine.profiles import SAMPLES_PER_SECOND
from indexing.models import DEFAULT_PROFILE, Forest, Video
from search.filters.ranges import Span, meets


class State(StrEnum):
    SEARCHED = "searched"
    PARTIAL = "partial"  # counted as unavailable: some wanted footage is in no present index
    EXCLUDED = "excluded"
    UNAVAILABLE = "unavailable"


class Cause(StrEnum):
    """Why a source was searched for a person or a vehicle as a pattern only."""

    WAITING = "waiting"
    STOPPED = "stopped"
    DAMAGED = "damaged"
    GAPS = "gaps"  # in a part of it
    MODELS = "models"


@dataclass
class SourcePlan:
    """What a search does with one video. Amounts are seconds or, for stills, pictures."""

    video: Video
    chosen: bool  # by camera and video
    forests: Sequence[Forest]  # of the profile, oldest first: a ready one, an unready one or both
    forest: Forest | None = None  # the one that serves, if the footage is wanted
    extent: Span | None = None
    tracked: Span | None = None  # left out, as the stretch of the track that is the query
    state: State = State.UNAVAILABLE
    reason: str = ""
    undated: bool = False
    damaged: bool = False
    needs_indexing: bool = False
    waiting: bool = False  # for its index to be rebuilt in the present format
    wanted: float = 0
    excluded: float = 0
    searched: float = 0
    stretches: Sequence[Span] = ()  # which seconds, or which stills, those are
    unread: float = 0  # of the wanted: what its files hold that could not be read
    segments: dict[Path, int] = field(default_factory=dict)  # with their sizes
    keep: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None  # of frames and times
    allowed: Sequence[Span] = ()  # the seconds that `keep` admits of a video

    def may_want(self, visits: np.ndarray) -> np.ndarray:
        """Which rows of a table of visits last into what is wanted."""
        if not self.keep:
            return np.ones(len(visits), bool)
        if self.video.is_stills:
            return self.keep(visits["first_frame"], visits["start"])
        return meets(self.allowed, visits["start"], visits["end"])

    def describe(self, failure: str | None = None) -> dict[str, Any]:
        """`failure` is why a segment could not be read. Then none of the video is vouched for."""
        video = self.video
        searched = 0 if failure else self.searched
        state, reason = self.state, self.reason
        if failure:
            cause = failure.replace(f"{video.index_folder}/", "")  # the server's paths are private
            state, reason = State.UNAVAILABLE, f"Its index could not be read ({cause})."
        amounts = {
            "searched": searched,
            "excluded": self.excluded,
            "unavailable": self.wanted - searched,
        }
        return {
            "video": video.pk,
            "name": video.name,
            "kind": video.kind,
            "camera": video.camera,
            "state": state,
            "reason": reason,
            "undated": self.undated,
            "damaged": self.damaged and not failure,
            "needs_indexing": self.needs_indexing or (bool(failure) and not self.waiting),
            "waiting": self.waiting,
            "pattern_only": "",
            **self._rates(),
            **{f"seconds_{k}": 0 if video.is_stills else round(v, 3) for k, v in amounts.items()},
            **{f"stills_{k}": int(v) if video.is_stills else 0 for k, v in amounts.items()},
        }

    def _rates(self) -> dict[str, float | None]:
        """No video is sampled faster than it was recorded."""
        rate = whole = None
        if forest := self.forest or next(iter(self.forests), None):
            rate, interval = forest.samples_per_second, self.video.slowest_interval
            whole = whole_rate(rate) if forest.profile == DEFAULT_PROFILE else rate
            if interval:
                rate, whole = (min(each, round(1 / interval, 3)) for each in (rate, whole))
        return {"samples_per_second": rate, "whole_samples_per_second": whole}


def whole_rate(samples_per_second: float) -> float:
    """How many samples a second the default profile stores whole: see indexing.engine.selection."""
    is_raised = samples_per_second > SAMPLES_PER_SECOND
    return samples_per_second if is_raised else min(samples_per_second, 1.0)


def describe(sources: Iterable[SourcePlan], failures: Mapping[int, str]) -> list[dict[str, Any]]:
    """What a finished search did with each source. `failures` is by video id."""
    return [source.describe(failures.get(source.video.pk)) for source in sources]
