"""What the pages offer when something was assumed, was lost, or is not running."""

import av
from playwright.sync_api import expect

from tests.browser.steps import add_video, run_search


def test_an_assumed_rate_and_shape_are_shown_and_corrected(site, visit, clips, tmp_path):
    with av.open(clips["monday.mp4"].path) as clip, av.open(tmp_path / "gate.mjpeg", "w") as raw:
        stream = raw.add_stream("mjpeg", 10)
        stream.width, stream.height, stream.pix_fmt = 704, 288, "yuvj420p"
        pixels = next(clip.decode(video=0)).to_ndarray(format="rgb24")
        for _ in range(10):
            raw.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
    visitor = visit("first", add_video(site, tmp_path / "gate.mjpeg")["page"])
    page = visitor.page
    expect(page.locator("#condition")).to_contain_text("25 frames a second was assumed")
    visitor.go_to_frame(5)

    visitor.button("Correct rate or shape").click()
    page.get_by_label("Frames a second").fill("1")
    page.get_by_label("Shape, as width:height").fill("4:3")
    visitor.button("Correct and index again").click()

    expect(page.locator("#viewport canvas")).to_have_attribute("height", "528")
    expect(page.locator("#position")).to_have_text("0:05.00 / 0:10")
    expect(page.locator("#condition")).to_be_hidden()


def test_a_lost_index_is_made_again_from_the_results(site, visit, clips):
    clip = clips["monday.mp4"]
    video = add_video(site, clip.path)
    for segment in site.data_dir.glob("index/*/*/*.segment"):
        segment.unlink()
    visitor = visit("first", run_search(site, video, clip)["page"])
    expect(visitor.page.locator("#verdict")).to_have_text("No footage was searched")

    visitor.button("By source").click()
    visitor.button("Index again").click()
    expect(visitor.page.locator("#coverage-dialog")).to_contain_text("Queued")
    site.api("first").wait(f"videos/{video['id']}/")
    visitor.press("Escape")
    visitor.page.locator("#search").click()

    expect(visitor.page.locator("#likely .card")).to_have_count(1)


def test_a_search_is_cancelled_and_retried(site, visit, clips):
    clip = clips["monday.mp4"]
    search = run_search(site, add_video(site, clip.path), clip)
    # No search of test footage lasts long enough to be caught running.
    running = "status='running', coverage=None, lease_expires='2999-01-01T00:00Z'"
    row = f"job = SearchJob.objects.filter(pk='{search['id']}')"
    site.manage("shell", "-c", f"{row}; job.update({running}); job[0].sources.all().delete()")
    visitor = visit("first", search["page"])

    visitor.button("Cancel").click()
    expect(visitor.page.locator("#verdict")).to_have_text("The search was cancelled")
    expect(visitor.page.locator("#coverage")).to_contain_text("Nothing counts as searched")
    visitor.button("Retry").click()

    expect(visitor.page.locator("#verdict")).to_have_text("1 likely sighting")


def test_the_notice_of_no_worker_comes_and_goes(visit):
    page = visit("first").page
    page.route("**/workers/", lambda route: route.fulfill(json={"indexing": True, "search": False}))
    page.clock.install()
    page.reload()
    expect(page.locator("#no-workers")).to_contain_text("No search worker is running")
    expect(page.locator("#no-workers")).to_be_visible()

    starting = {"search": False, "starting": True}
    page.route("**/workers/", lambda route: route.fulfill(json=starting))
    page.clock.fast_forward(5000)
    expect(page.get_by_text("The search engine is starting")).to_be_visible()
    expect(page.locator("#no-workers")).to_be_hidden()
    page.unroute("**/workers/")
    page.clock.fast_forward(5000)

    expect(page.locator("#starting")).to_be_hidden()
    expect(page.locator("#no-workers")).to_be_hidden()


def test_missing_models_are_explained_once_in_the_library_and_on_a_video(site, visit, clips):
    video = add_video(site, clips["nobody.mp4"].path)
    missing = site.api("first").get("workers/").json()["models"]
    page = visit("first").page

    expect(page.locator("#sources")).to_contain_text("Ready")
    expect(page.locator("#no-models")).to_contain_text(missing)
    expect(page.get_by_text(missing).filter(visible=True)).to_have_count(1)
    page.goto(video["page"])
    expect(page.locator("#no-offers")).to_contain_text(missing)
