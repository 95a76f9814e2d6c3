"""An investigator's whole path, and what the results then say."""

import re
from functools import partial

from playwright.sync_api import expect

from tests.browser.steps import Visitor, add_video, run_search
from tests.processes import wait_until

MONDAY, TUESDAY = "2026-03-09T23:30:00", "2026-03-10T01:15:00"


def test_upload_draw_search_exclude_a_date_and_share_the_link(visit, clips):
    first = visit("first")
    page = first.page
    expect(page.get_by_text("No footage yet")).to_be_visible()

    with page.expect_file_chooser() as chooser:
        first.button("Add files").click()
    chooser.value.set_files([clips["monday.mp4"].path, clips["tuesday.mp4"].path])
    for row, (camera, recorded) in enumerate([("Gate", MONDAY), ("Yard", TUESDAY)]):
        source = page.locator(".planned li").nth(row)
        source.get_by_label("Camera").fill(camera)
        source.get_by_label("Recorded date").fill(recorded[:10])
        source.get_by_label("Recorded time").fill(recorded[11:])
    first.button("Add 2 sources").click()
    expect(page.locator("#sources .badge")).to_have_text(["Ready", "Ready"])
    expect(page.locator("#sources")).to_contain_text("9 Mar 2026, 23:30:00")

    page.get_by_role("link", name="monday.mp4").click()
    frame, box = clips["monday.mp4"].clearest
    first.go_to_frame(frame)
    first.draw(box)
    first.press("Enter")
    likely = first.results()
    expect(likely.filter(has_text="Gate")).to_contain_text("9 Mar 2026, 23:30:0")
    expect(likely.filter(has_text="Yard")).to_contain_text("10 Mar 2026, 01:15:0")
    expect(page.locator("#coverage")).to_contain_text("Searched 8 s in 2 of 2 sources")

    # In UTC and in the browser's zone, both videos are from the 9th.
    first.button("Exclude a range").click()
    page.get_by_role("group", name="Excluded range").get_by_label("From date").fill("2026-03-09")
    expect(page.get_by_text("These results do not reflect your changes")).to_be_visible()
    with page.expect_navigation():
        first.button("Search again").click()
    expect(first.results()).to_have_text([re.compile("Yard")])
    expect(page.locator("#coverage")).to_contain_text(
        "Excluded by date: 4 s, including 1 whole source"
    )

    first.button("Copy link").click()
    expect(first.button("Link copied")).to_be_visible()
    second = visit("second", page.evaluate("navigator.clipboard.readText()"))
    expect(second.results()).to_have_count(1)
    for part in (".findings-body", "#coverage", "#query-facts"):
        assert second.page.locator(part).inner_text() == page.locator(part).inner_text()
    excluded = second.page.get_by_role("group", name="Excluded range")
    expect(excluded.get_by_label("From date")).to_have_value("2026-03-09")
    expect(excluded.get_by_label("To date")).to_have_value("2026-03-09")

    second.page.get_by_role("link", name="Recent searches").click()
    expect(second.page.get_by_text("No searches yet")).to_be_visible()
    second.button("Sign out").click()
    expect(second.button("Sign in")).to_be_visible()


def test_a_sighting_shows_its_heat_map_and_plays_and_arrows_move_on(site, visit, clips):
    video = add_video(site, clips["monday.mp4"].path)
    add_video(site, clips["tuesday.mp4"].path)
    search = run_search(site, video, clips["monday.mp4"])
    visitor = visit("first", search["page"])
    visitor.results()
    dialog = visitor.page.locator("#sighting")
    heat = dialog.get_by_alt_text("Heat map")

    expect(visitor.page.locator("#likely img").first).not_to_have_js_property("naturalWidth", 0)
    visitor.press("ArrowRight", "Enter")
    expect(heat).to_be_visible()
    expect(heat).to_have_attribute("src", search["hits"][0]["heat_map"])
    video_time = partial(dialog.locator("video").evaluate, "video => video.currentTime")
    wait_until(lambda: video_time() > 0.3, "the video to play")
    visitor.press("h")
    expect(heat).to_be_hidden()
    expect(dialog.locator("canvas")).to_have_attribute("width", "320")

    visitor.press("h", "ArrowRight")
    expect(heat).to_be_visible()
    expect(heat).to_have_attribute("src", search["hits"][1]["heat_map"])
    whole = dialog.locator("canvas").bounding_box()["width"]
    visitor.press("z")
    assert dialog.locator("canvas").bounding_box()["width"] > 1.5 * whole

    visitor.page.reload()
    expect(dialog).to_contain_text(f"2 of {len(search['hits'])}")
    visitor.press("Escape")
    expect(visitor.page.locator(".card-link").nth(1)).to_be_focused()


def test_finding_nothing_is_never_said_of_footage_that_was_not_searched(site, visit, clips):
    fox = add_video(site, clips["monday.mp4"].path, recorded=MONDAY)
    visitor = visit("first", run_search(site, fox, clips["monday.mp4"], to="2020-01-01")["page"])
    page = visitor.page
    expect(page.get_by_role("heading", level=1)).to_have_text("No footage was searched")

    add_video(site, clips["nobody.mp4"].path)
    held_back = add_video(site, clips["tuesday.mp4"].path)
    site.api().patch(f"videos/{held_back['id']}/", {"searchable": False}).raise_for_status()
    with page.expect_navigation():
        visitor.button("Search again").click()
    expect(visitor.results()).to_have_count(0)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Nothing likely was found")
    expect(page.locator("#verdict-detail")).to_contain_text("Some footage could not be searched")
    expect(page.locator("#coverage li")).to_have_text(
        [
            "Searched 4 s in 1 of 3 sources",
            "Excluded by date: 4 s, including 1 whole source",
            "Not searched: 4 s, including 1 whole source",
            "1 undated source searched whatever the dates",
            "Sampled at 2 frames a second",
        ]
    )
    visitor.button("By source").click()
    expect(page.locator("tbody tr").first).to_contain_text("Taken out of searches.")

    visitor.press("Escape")
    site.api().post("videos/", files={"file": ("length-unknown.dav", b"unreadable")})
    with page.expect_navigation():
        visitor.button("Search again").click()
    expect(page.locator("#coverage")).to_contain_text("at least 4 s, including 2 whole sources")


def test_the_demo_is_one_click_from_a_first_search(browser, start_server):
    demo = start_server("--demo")
    for video in demo.api().get("videos/").json()["results"]:
        demo.api().wait(f"videos/{video['id']}/")
    newcomer = Visitor(browser, demo.url)
    newcomer.sign_in("/", "admin", demo.admin_password)
    newcomer.button("Find it in the demo").click()
    cameras = newcomer.results().locator("strong").all_inner_texts()
    assert set(cameras) == {"Courtyard", "Garage", "Perimeter"}
    assert newcomer.errors == []


def test_names_that_look_like_html_stay_text(site, visit, clips):
    name, camera = "<img src=x onerror=alert(1)>.mp4", "<marquee>Gate</marquee>"
    video = add_video(site, clips["monday.mp4"].path, name, camera=camera)
    visitor = visit("first")
    page = visitor.page

    def check(selector):
        expect(page.locator(selector).first).to_contain_text(name)
        expect(page.locator(selector).first).to_contain_text(camera)
        assert page.locator("marquee, [onerror]").count() == 0

    check("#sources")
    page.goto(video["page"])
    check(".workbench-title")
    page.goto(run_search(site, video, clips["monday.mp4"])["page"])
    check("#likely")
    visitor.button("By source").click()
    check("#coverage-dialog")
    visitor.press("Escape")
    page.locator(".card-link").first.click()
    check("#sighting")
