"""Times each feature through the page, the API and the command, on a small and a large video.

    .venv/bin/python -m tests.benchmarks.features --data FOLDER \\
        --small gate.mp4 400 310,120,40,96 --large yard.mp4 3000 1444,419,106,232

Each video comes with a frame and a box round someone who walks in it, before a fixed camera.
The page and the API each get a new server with no cached pictures. Indexing and `track` read all
of a video, which takes minutes for a large one, so they are timed on it only with `--whole`.
"""

import argparse
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import sync_playwright

from tests.benchmarks import overview_features
from tests.benchmarks.trials import Trial, checked, finished, run, soon
from tests.browser.chromium import launch_chromium
from tests.browser.steps import Visitor
from tests.processes import Server, Site, add

INTERFACES = ("page", "API", "command")
FEATURES = {
    "first start": "First start, on an empty folder",
    "start": "Start-up",
    "upload": "Upload, until stored",
    "index": "Upload, until searchable",
    "open": "Open a video",
    "seek": "Seek (mean of 5)",
    "search": "First search after start",
    "thumbnails": "Thumbnails of the first 12 sightings",
    "heat map": "Heat map",
    "refine": "Refine with 6 sightings",
    "export": "Export 6 sightings, with clips",
    "film": "Export 1 as a redacted film",
    "follow": "Follow one person",
    "person": "Search for that person",
    **overview_features.FEATURES,
    "track": "Track everyone",
}
SEEKS = (0.13, 0.87, 0.31, 0.69, 0.52)  # shares of the video's length
THUMBNAILS, CONFIRMED = 12, 6
AT_ONCE = 2  # as the page asks for thumbnails
DATED = ("--camera", "Gate", "--recorded", "2024-03-01T14:00")
PASSWORD = "only-for-this-benchmark"
ARE_LOADED = "images => images.length && images.every((each) => each.complete && each.naturalWidth)"


@contextmanager
def serving(trial, folder, feature):
    shutil.rmtree(folder / "cache", ignore_errors=True)
    with trial.timing(feature, "command"):
        server = Server(folder)
    try:
        yield server
    finally:
        server.stop()


@contextmanager
def visiting(browser, server, password):
    visitor = Visitor(browser, server.url)
    visitor.sign_in("/", "admin", password)
    yield visitor
    visitor.page.context.close()


def time_uploads(trial, browser, folder):
    with serving(trial, folder, "first start") as server:
        api = server.api()
        with visiting(browser, server, server.admin_password) as visitor:
            page = visitor.page
            with page.expect_file_chooser() as chooser:
                visitor.button("Add files").click()
            chooser.value.set_files(trial.path)
            with trial.timing("index", "page"):
                with trial.timing("upload", "page"):
                    visitor.button("Add 1 source").click()
                    soon(page.locator("#sources .card").count)
                if trial.is_whole:
                    soon(page.locator("#sources .card").filter(has_text="Ready").count)
        (video,) = api.get("videos/").json()["results"]
        checked(api.delete(f"videos/{video['id']}/"))
        with trial.timing("index", "API"):
            with trial.timing("upload", "API"):
                address = add(api, trial.path)
            if trial.is_whole:
                finished(api, address)
    if not trial.is_whole:
        del trial.seconds["index", "page"], trial.seconds["index", "API"]


def time_api(trial, server, picture):
    """Leaves the query's frame in `picture`."""
    api = server.api()
    (video,) = api.get("videos/").json()["results"]
    query = {"video": video["id"], "frame": trial.frame, "box": trial.box}
    frames = f"videos/{video['id']}/frames/"
    with trial.timing("open", "API"):
        checked(api.get(f"videos/{video['id']}/timeline/"))
        checked(api.get(f"{frames}0/"))
    with trial.timing("seek", "API", len(SEEKS)):
        for share in SEEKS:
            checked(api.get(f"{frames}{int(share * video['frame_count'])}/"))
    picture.write_bytes(checked(api.get(f"{frames}{trial.frame}/")).content)
    with trial.timing("search", "API"):
        search = run(api, "searches", **query)
    hits, address = search["hits"], f"searches/{search['id']}/"
    assert len(hits) >= THUMBNAILS, f"{trial.path.name} gives only {len(hits)} sightings"
    with trial.timing("thumbnails", "API"), ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(lambda hit: checked(api.get(hit["crop"])), hits[:THUMBNAILS]))
    with trial.timing("heat map", "API"):
        checked(api.get(hits[0]["heat_map"]))
    confirmed = [hit["id"] for hit in hits[:CONFIRMED]]
    for hit in confirmed:
        checked(api.patch(f"{address}hits/{hit}/", {"verdict": "confirmed"}))
    with trial.timing("refine", "API"):
        run(api, "searches", refine=search["id"])
    with trial.timing("export", "API"):
        checked(api.post(f"{address}exhibit/", json={"hits": confirmed}))
    with trial.timing("film", "API"):
        run(api, "exports", search=search["id"], hits=confirmed[:1], review=False)
    with trial.timing("follow", "API"):
        track = run(api, "tracks", **query)
    with trial.timing("person", "API"):
        run(api, "searches", track=track["id"])
    checked(api.delete(f"tracks/{track['id']}/"))
    return video


def time_page(trial, visitor, video):
    page, address = visitor.page, urljoin(visitor.url, urlsplit(video["page"]).path)

    def show_frame(frame):
        number = page.get_by_role("spinbutton", name="Frame")
        with page.expect_response(f"**/frames/{frame}/*"):
            number.fill(str(frame))
            number.blur()
        wait_for_picture()

    def wait_for_picture():
        soon(page.locator("#viewport canvas").is_visible)
        hint = page.locator("#search-hint")
        soon(lambda: not hint.filter(has_text="Loading").count())

    def search_with(button):
        with page.expect_navigation(wait_until="commit"):
            button.click()
        soon(page.locator("#coverage").filter(has_text="Searched").count)

    def draw():
        show_frame(trial.frame)
        x, y, width, height = map(int, trial.box.split(","))
        visitor.draw([x, y, width + 2, height])  # the same box would have the API's verdicts

    with trial.timing("open", "page"):
        with page.expect_response("**/frames/0/*"):
            page.goto(address)
        wait_for_picture()
    with trial.timing("seek", "page", len(SEEKS)):
        for share in SEEKS:
            show_frame(int(share * video["frame_count"]))
    draw()
    with trial.timing("search", "page"):
        search_with(page.locator("#search"))
    cards = page.locator(".findings-body .card")
    crops = cards.locator("img")
    with trial.timing("thumbnails", "page"):
        for place in range(THUMBNAILS):  # the page loads only those near the screen
            crops.nth(place).evaluate("image => image.scrollIntoView({block: 'nearest'})")
            soon(partial(crops.nth(place).evaluate_all, ARE_LOADED))
    with trial.timing("heat map", "page"):
        cards.locator(".card-link").first.click()
        soon(lambda: page.get_by_alt_text("Heat map").evaluate_all(ARE_LOADED))
    visitor.press("Escape")
    for place in range(CONFIRMED):
        cards.locator(".card-link").nth(place).press("c")
        soon(page.locator("#tally").filter(has_text=f"{place + 1} confirmed").count)
    visitor.press("e")
    with trial.timing("export", "page"):
        visitor.export_unredacted()
    visitor.results()
    with trial.timing("refine", "page"):
        search_with(page.locator("#refine"))
    page.goto(address)
    wait_for_picture()
    draw()
    with trial.timing("follow", "page"):
        with page.expect_navigation(wait_until="commit"):
            page.locator("#follow").click()
        soon(page.locator("#strip button").count)
    with trial.timing("person", "page"):
        search_with(visitor.button("Search for this person"))


def time_all(trial, browser, folder, scratch):
    time_uploads(trial, browser, scratch / "uploads")
    if trial.is_whole:
        with trial.timing("index", "command"):
            Site(scratch / "ingested").manage("ingest", trial.path, *DATED)
        if not folder.exists():
            shutil.move(scratch / "ingested", folder)
    site, picture = Site(folder), scratch / "query.png"
    site.manage("ingest", trial.path, *DATED)  # which has little to do if it is there already
    with serving(trial, folder, "start") as server:
        video = time_api(trial, server, picture)
        pages = overview_features.time_api(trial, server.api(), video)
    change = f"admin = User.objects.get(); admin.set_password({PASSWORD!r}); admin.save()"
    site.manage("shell", "-c", change)
    with serving(trial, folder, "start") as server, visiting(browser, server, PASSWORD) as visitor:
        time_page(trial, visitor, video)
        overview_features.time_pages(trial, visitor, pages)
    with trial.timing("search", "command"):
        site.manage("find", picture, "--box", trial.box)
    if trial.is_whole:
        with trial.timing("track", "command"):
            site.manage("track", trial.path, "--out", scratch / "tracks.txt")


def print_table(trials):
    columns = [(size, interface) for size in trials for interface in INTERFACES]
    print("| Seconds |", " | ".join(f"{size.title()}: {way}" for size, way in columns), "|")
    print("|---|" + "--:|" * len(columns))
    for feature, title in FEATURES.items():
        times = [trials[size].seconds.get((feature, way)) for size, way in columns]
        print(f"| {title} |", " | ".join(f"{each:.2f}" if each else "" for each in times), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for size in ("small", "large"):
        parser.add_argument(f"--{size}", nargs=3, metavar=("VIDEO", "FRAME", "X,Y,W,H"))
    parser.add_argument("--data", type=Path, help="keeps the indexed videos for the next run")
    parser.add_argument("--whole", action="store_true", help="index and track the large video too")
    options = parser.parse_args()
    trials = {
        size: Trial(Path(given[0]), int(given[1]), given[2], size == "small" or options.whole)
        for size in ("small", "large")
        if (given := getattr(options, size))
    }
    if not trials:
        parser.error("give --small, --large or both")
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright, shutil.which("chromium"))
        try:
            for size, trial in trials.items():
                with tempfile.TemporaryDirectory() as scratch:
                    data = options.data or Path(scratch)
                    data.mkdir(parents=True, exist_ok=True)
                    time_all(trial, browser, data / size, Path(scratch))
        finally:
            print_table(trials)


if __name__ == "__main__":
    main()
