"""A person is sought in new footage when its visits are known, which is after its forest."""

from indexing.footage.visits import start_visits
from indexing.models import VisitIndex
from tests.search.searches.test_visit_search import filmed, yard  # noqa: F401
from tests.search.subjects.conftest import Inquiry
from tests.visits import plant_visits


def test_watching_waits_for_visits_and_claims_none_that_failed(yard, sign_in):  # noqa: F811
    red, *_ = yard.plant()
    inquiry = Inquiry(sign_in("first", is_superuser=True), yard.video, yard.folder / "yard.mp4")
    subject = inquiry.make(visit=red.pk)
    (own,) = inquiry.get(subject, "chronology/")
    assert (own["start"], own["end"]) == (red.start, red.end)
    gate, porch = inquiry.add("Gate"), inquiry.add("Porch")
    assert inquiry.watch() == []
    assert inquiry.states(subject) == {"": "checked", "Gate": "waiting", "Porch": "waiting"}

    visits = plant_visits(gate, yard.found)
    failed = start_visits(porch)
    VisitIndex.objects.filter(pk=failed.pk).update(status="failed", finished=failed.created)
    assert inquiry.watch() == [[gate.pk, porch.pk]] and inquiry.watch() == []
    assert inquiry.states(subject) == {"": "checked", "Gate": "checked", "Porch": "partial"}
    assert inquiry.get(subject)["coverage"]["seconds_searched"] == 24

    visits += plant_visits(porch, yard.found)
    assert inquiry.watch() == [[porch.pk]] and inquiry.watch() == []
    assert inquiry.get(subject)["coverage"]["checked"] == 3
    hits = inquiry.get(subject, "inbox/")
    assert len({hit["visit"] for hit in hits}) == len(hits)
    assert {hit["visit"] for hit in hits[:4]} == {visits[n].pk for n in (0, 2, 3, 5)}
