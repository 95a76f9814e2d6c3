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


def test_the_suggested_person_is_found_once_for_each_visit(models, sign_in, work):
    client = sign_in("admin", is_superuser=True)
    load_demo_once()
    work()
    demo = client.get("/api/v1/demo/").json()
    started = client.post("/api/v1/searches/", {**demo, "box": demo["person"]}).json()
    work()
    result = client.get(f"/api/v1/searches/{started['id']}/").json()
    assert result["query"]["as"] == "person"
    likely = [Visit.objects.get(pk=h["visit"]) for h in result["hits"] if h["strength"] == "likely"]
    assert {wearer_of(visit) for visit in likely} == {"fox"}
    cameras = Counter(visit.video.camera for visit in likely)
    assert cameras == {"Courtyard": 2, "Garage": 1, "Perimeter": 1}
