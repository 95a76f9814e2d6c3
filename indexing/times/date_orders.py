"""Settles whether a clock's 03/04 is in March or in April, and never by guessing."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import cached_property

from indexing.models import ClockJob, Reading, StatedTime

_ANY_ZONE = timedelta(hours=26)
# Cameras of one make look alike, and may be set differently. One without a name is taken for
# the same camera only over so long.
_SAME_CAMERA = timedelta(days=62)


def times_of(reading: Reading) -> dict[str, datetime]:
    return {order: datetime.fromisoformat(time) for order, time in reading["times"].items()}


class DateOrders:
    """Judges the readings of one source."""

    def __init__(self, job: ClockJob, stated: Iterable[tuple[Reading, StatedTime | None]]) -> None:
        self._job = job
        self._own = {reading["frame"]: self._narrowed(reading, time) for reading, time in stated}

    @cached_property
    def proofs(self) -> list[Reading]:
        """A few readings that show other files the camera's order."""
        distinct = {}
        for reading in self._own.values():
            (order, time), *others = reading["times"].items()
            if not others:
                distinct[order, time[:7], reading["layout"], *reading["size"]] = reading
        return list(distinct.values())

    def order_of(self, reading: Reading) -> str | None:
        own = self._own[reading["frame"]]
        if len(set(own["times"].values())) == 1:
            return next(iter(own["times"]))
        orders = {order for each in self._evidence for order in self._shown_by(own, *each)}
        return orders.pop() if len(orders) == 1 else None

    def _narrowed(self, reading: Reading, stated: StatedTime | None) -> Reading:
        """By what a member has said, or else by the time that the file states."""
        times = times_of(reading)
        near = [
            order for order in times if stated and _apart(times[order], stated.time) <= _ANY_ZONE
        ]
        orders = [reading["answer"]] if reading.get("answer") in times else near or list(times)
        return reading | {"times": {order: reading["times"][order] for order in orders}}

    @cached_property
    def _evidence(self) -> list[tuple[Reading, str]]:
        """Proofs from the whole case, each with its camera."""
        video = self._job.video
        others = ClockJob.objects.filter(video__case=video.case_id).exclude(pk=self._job.pk)
        rows = [(self.proofs, video.camera), *others.values_list("proofs", "video__camera")]
        return [(proof, camera) for proofs, camera in rows for proof in proofs]

    def _shown_by(self, reading: Reading, proof: Reading, camera: str) -> Iterator[str]:
        """The proof's order, if it comes from the same camera."""
        ((order, time),), own = times_of(proof).items(), self._job.video.camera
        if order not in reading["times"] or proof["layout"] != reading["layout"]:
            return
        if own and camera:
            is_same = own.casefold() == camera.casefold()
        else:
            is_near = _apart(times_of(reading)[order], time) <= _SAME_CAMERA
            is_same = is_near and _is_placed_alike(reading, proof)
        if is_same:
            yield order


def answered(readings: list[Reading], asked: Reading, order: str) -> list[Reading]:
    """An answer about one reading holds for the others of that clock. A folder may hold several."""
    return [
        each | {"answer": order}
        if each["layout"] == asked["layout"] and _is_placed_alike(each, asked)
        else each
        for each in readings
    ]


def _is_placed_alike(one: Reading, other: Reading) -> bool:
    reach = one["box"][3]
    sides = zip(one["box"], other["box"], (2, 0.5, 3, 0.5), strict=True)
    return one["size"] == other["size"] and all(abs(a - b) <= n * reach for a, b, n in sides)


def _apart(one: datetime, other: datetime) -> timedelta:
    return abs(one.replace(tzinfo=None) - other.replace(tzinfo=None))
