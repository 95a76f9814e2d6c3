"""Searches forests, each on its own, and ranks what they found together."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from indexing.engine.anchors import choose_anchors
from indexing.engine.segment import DamagedSegment, Segment, load_segment
from search.engine import scoring, voting
from search.engine.query import Query
from search.engine.sightings import Sighting, join_marks
from search.engine.threads import as_they_come
from search.engine.tuning import TUNING


@dataclass(frozen=True)
class Target:
    """One video's forest."""

    key: int
    segments: Sequence[Path]
    keep: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None


@dataclass(frozen=True)
class Progress:
    answered: int
    total: int
    sightings: list[Sighting]
    failed: dict[int, str]


@lru_cache(512)
def _open(path: Path, stamp: tuple[int, ...]) -> Segment:
    return load_segment(path)


def _search_target(query: Query, target: Target, limit: int) -> list[Sighting] | str:
    rows, found = [], []
    for path in target.segments:
        try:
            status = path.stat()
            segment = _open(path, (status.st_ino, status.st_size, status.st_ctime_ns))
        except (OSError, DamagedSegment) as error:
            return str(error)
        anchors = segment.anchors
        if target.keep:
            wanted = target.keep(segment.frames, segment.times)
            anchors = choose_anchors(segment.run_patches, segment.run_spans, len(anchors), wanted)
            anchors.flags.writeable = False
        votes = voting.cast_votes(segment, anchors, query, TUNING)
        hits = voting.find_peaks(votes, len(segment.frames), int(segment.sizes[:, 0].max()), TUNING.reach, 300)
        f = scoring.score_peaks(segment, query, TUNING, hits).sum(1)
        evidence = f[:, 1] / (f[:, 0] + 4) + np.logaddexp(0, (f[:, 2:5].sum(1) - 2 * f[:, 0]) / (f[:, 0] + 4) + 1) * (hits[:, 7] > 0)
        when = (segment.frames if segment.stills else segment.times)[hits[:, 0].astype(int)]
        w = 2 * np.hypot(hits[:, 3] * query.half_width, hits[:, 4] * query.half_height)
        h = 2 * np.hypot(hits[:, 5] * query.half_width, hits[:, 6] * query.half_height)
        rows.append(np.c_[when, when, hits[:, 1:3], w, h, evidence])
        found += [(segment, hit) for hit in hits]
    if not found:
        return []
    marks, out = np.concatenate(rows), []
    for leader, span in zip(*join_marks(marks, segment.stills, limit), strict=True):
        segment, hit = found[leader]
        x, y, w, h, evidence = marks[leader, 2:].tolist()
        at = float(segment.times[int(hit[0])])
        start, end = (at, at) if segment.stills else span.tolist()
        if evidence > 2:
            out.append(Sighting(target.key, int(segment.frames[int(hit[0])]), at, (x - w / 2, y - h / 2, w, h), start, end,
                float(1 / (1 + np.exp(6 - evidence))), "likely" if evidence > 6 else "possible", scoring.support(segment, query, TUNING, hit)))
    return out


def search(query: Query, targets: Sequence[Target], limit: int = 100) -> Iterator[Progress]:
    best: list[Sighting] = []
    failed, due = {}, time.monotonic() + 0.3
    answers = as_they_come(lambda target: _search_target(query, target, limit), targets)
    for answered, (target, answer) in enumerate(zip(targets, answers, strict=True), 1):
        if isinstance(answer, str):
            failed[target.key] = answer
        else:
            best = sorted(best + answer, key=lambda s: -s.score)[:limit]
        if time.monotonic() > due:
            yield Progress(answered, len(targets), best, dict(failed))
            due = time.monotonic() + 0.3
    yield Progress(len(targets), len(targets), best, failed)


def warm_up() -> None:
    import tempfile

    from indexing.engine import training
    from indexing.engine.profiles import DEFAULT
    from search.engine.query import prepare_query

    pixels = np.random.default_rng(0).integers(256, size=(96, 96, 3), dtype=np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        training.warm_up().save(Path(folder) / "s")
        list(search(prepare_query(pixels, (20, 20, 40, 40), DEFAULT), [Target(0, [Path(folder) / "s"], lambda f, t: f >= 0)]))
