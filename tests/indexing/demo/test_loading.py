"""What the demo promises a newcomer."""

from collections import Counter

from indexing.boxes import iou
from indexing.demo.footage import demo_scenes
from indexing.demo.loading import load_demo_once
from indexing.demo.scenes import draw_frame
from indexing.models import Visit


def wearer_of(visit):
    """The emblem that the figure in each of the visit's views carries."""
    scene = next(each for each in demo_scenes() if each.caption[0] == visit.video.camera)
    views = [(view["box"], draw_frame(scene, view["frame"])[1]) for view in visit.views]
    emblems = {max(seen, key=lambda e: iou(e.wearer, box)).emblem for box, seen in views if seen}
    return "+".join(sorted(emblems))


def test_the_suggested_person_leads_with_a_card_for_each_visit(models, sign_in, work):
    client = sign_in("admin", is_superuser=True)
    load_demo_once()
    work()
    demo = client.get("/api/v1/demo/").json()
    started = client.post("/api/v1/searches/", {**demo, "box": demo["person"]}).json()
    work()
    result = client.get(f"/api/v1/searches/{started['id']}/").json()
    assert result["query"]["as"] == "person"
    hits = result["hits"]
    first = [Visit.objects.get(pk=hit["visit"]) for hit in hits[:4]]
    assert {wearer_of(visit) for visit in first} == {"fox"}
    cameras = Counter(visit.video.camera for visit in first)
    assert cameras == {"Courtyard": 2, "Garage": 1, "Perimeter": 1}
    assert min(visit.end - visit.start for visit in first) > 4  # whole passes, and not pieces
    assert len({hit["video"] for hit in hits if hit["strength"] == "likely"}) > 1
    assert all(hit["strength"] != "likely" for hit in hits[4:])
