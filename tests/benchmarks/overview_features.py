"""The part of the benchmark of features that needs no query: browsing, zones and reports."""

from urllib.parse import urljoin
from uuid import uuid4

from tests.benchmarks.trials import checked, soon

FEATURES = {
    "people": "People, ranked by colour",
    "zone": "A zone's passes",
    "changes": "When did this change?",
    "days": "The library by day",
    "report": "Viewing report",
    "subject": "A subject's chronology",
    "still": "Save a still",
    "clip": "Save 10 seconds",
}
CLIP_SECONDS = 10
ARE_SHOWN = """() => [...document.querySelectorAll("main img[src]")].every((image) =>
    image.complete || !image.checkVisibility() || image.y > innerHeight)"""


def time_api(trial, api, video):
    """Gives each feature's page, and what appears on it with the answer."""
    case, own = f"cases/{video['case']}/", f"videos/{video['id']}/"
    place = {"video": video["id"], "frame": trial.frame}
    x, _, width, _ = map(int, trial.box.split(","))
    line = f"{x + width // 2},0 {x + width // 2},{video['height']}"
    zone = checked(api.post("zones/", {"name": uuid4().hex, "points": line, **place})).json()["id"]
    subject = checked(api.post("subjects/", {"name": "A", "box": trial.box, **place})).json()
    soon(lambda: checked(api.get(f"subjects/{subject['id']}/")).json()["coverage"]["checked"])
    boxed = f"changes/?frame={trial.frame}&box={trial.box}"
    for feature, address in {
        "people": f"{case}visits/?upper=red",
        "zone": f"zones/{zone}/passes/",
        "changes": own + boxed,
        "days": f"{case}days/?camera=Gate",
        "report": f"{case}viewing/",
        "subject": f"subjects/{subject['id']}/chronology/",
    }.items():
        with trial.timing(feature, "API"):
            checked(api.get(address))
    with trial.timing("still", "API"):
        checked(api.post(f"{own}still/", {"frame": trial.frame}))
    last = trial.frame + round(CLIP_SECONDS * video["frame_count"] / video["duration"])
    with trial.timing("clip", "API"):
        checked(api.post(f"{own}clip/", {"first_frame": trial.frame, "last_frame": last}))
    return {
        "people": ("/visits/?upper=red", "#listed .card"),
        "zone": (f"/zones/{zone}/", "#passes .card"),
        "changes": (f"/{own}{boxed}", "#summary:text-matches('change')"),
        "days": ("/days/", ".day-row"),
        "report": ("/viewing/", "#totals:has-text('Gate')"),
        "subject": (f"/subjects/{subject['id']}/", "#chronology li"),
    }


def time_pages(trial, visitor, pages):
    """Until the answer and its pictures are on the screen."""
    page = visitor.page
    for feature, (address, answer) in pages.items():
        with trial.timing(feature, "page"):
            page.goto(urljoin(visitor.url, address), wait_until="commit")
            soon(page.locator(answer).count)
            soon(lambda: page.evaluate(ARE_SHOWN))
