"""Reviewing a search's results."""

from functools import partial

from playwright.sync_api import expect

from tests.browser.steps import add_video, box_of, run_search
from tests.processes import wait_until

MONDAY, TUESDAY = "2026-03-09T23:30:00", "2026-03-10T01:15:00"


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
    picture = dialog.get_by_label("The whole frame", exact=True)
    expect(picture).to_have_attribute("width", "320")

    outline = dialog.locator(".sighting-clip .box")
    visitor.press("r")
    expect(outline).to_be_visible()
    first_place = outline.get_attribute("style")
    expect(outline).not_to_have_attribute("style", first_place)

    query, found = dialog.locator("#comparison img"), dialog.locator("#comparison canvas")
    visitor.press("b")
    wait_until(lambda: box_of(query)["x"] < box_of(found)["x"], "the two to be side by side")
    visitor.press("f")
    expect(query).to_be_hidden()
    place = box_of(found)
    visitor.press("f")
    expect(found).to_be_hidden()
    wait_until(lambda: box_of(query) == place, "the query to take the same place")

    visitor.press("h", "ArrowRight")
    expect(heat).to_be_visible()
    expect(heat).to_have_attribute("src", search["hits"][1]["heat_map"])
    whole = box_of(picture)["width"]
    visitor.press("z")
    wait_until(lambda: box_of(picture)["width"] > 1.5 * whole, "the picture to grow")

    visitor.page.reload()
    expect(dialog).to_contain_text(f"2 of {sum(not hit['weak'] for hit in search['hits'])}")
    visitor.press("Escape")
    expect(visitor.page.locator(".card-link").nth(1)).to_be_focused()


def test_finding_nothing_is_never_said_of_footage_that_was_not_searched(site, visit, clips):
    fox = add_video(site, clips["monday.mp4"].path, recorded=MONDAY)
    visitor = visit("first", run_search(site, fox, clips["monday.mp4"], to="2020-01-01")["page"])
    page = visitor.page
    expect(page.get_by_role("heading", level=1)).to_have_text("No footage was searched")

    add_video(site, clips["nobody.mp4"].path)
    held_back = add_video(site, clips["tuesday.mp4"].path)
    site.api("first").patch(f"videos/{held_back['id']}/", {"searchable": False}).raise_for_status()
    with page.expect_navigation():
        visitor.button("Search again").click()
    expect(visitor.results()).to_have_count(0)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Nothing likely was found")
    expect(page.locator("#verdict-detail")).to_contain_text("Some wanted footage was not searched")
    expect(page.locator("#coverage li")).to_have_text(
        [
            "Searched 4 s in 1 of 3 sources",
            "Excluded: 4 s, including 1 whole source",
            "Not searched: 4 s, including 1 whole source",
            "1 undated source searched whatever the dates",
            "Sampled at 1 frame a second, and fine detail between",
        ]
    )
    visitor.button("By source").click()
    expect(page.locator("tbody tr").first).to_contain_text("Taken out of searches.")

    visitor.press("Escape")
    site.api("first").post("videos/", files={"file": ("length-unknown.dav", b"unreadable")})
    with page.expect_navigation():
        visitor.button("Search again").click()
    expect(page.locator("#coverage")).to_contain_text("at least 4 s, including 2 whole sources")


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
    visitor.press("n")
    page.keyboard.type(name)
    visitor.press("Enter", "Escape")
    expect(page.locator("#likely q").first).to_have_text(name)
    visitor.button("Exhibit").click()
    for part in ("#timeline", "#exhibit-dialog"):
        expect(page.locator(part)).to_contain_text(camera)
    check("#likely")


def test_a_sighting_starts_a_search_of_its_own(site, visit, clips):
    video = add_video(site, clips["monday.mp4"].path)
    other = add_video(site, clips["tuesday.mp4"].path)
    visitor = visit("first", run_search(site, video, clips["monday.mp4"])["page"])
    visitor.results().filter(has_text="tuesday.mp4").click()
    visitor.button("Search for this").click()
    visitor.page.wait_for_url("**/searches/*/")
    expect(visitor.results()).to_have_count(2)
    newest = site.api("first").get("searches/").json()["results"][0]
    assert (newest["page"], newest["query"]["video"]) == (visitor.page.url, other["id"])


def test_a_profile_other_than_the_default_is_named(site, visit, clips):
    video = add_video(site, clips["monday.mp4"].path)
    visitor = visit("first", run_search(site, video, clips["monday.mp4"], profile="paper")["page"])
    expect(visitor.page.locator("#coverage")).to_contain_text("Used the “paper” profile")


def test_the_timeline_shades_hours_left_out_and_sets_undated_sightings_apart(site, visit, clips):
    video = add_video(site, clips["monday.mp4"].path, camera="Gate", recorded=MONDAY)
    add_video(site, clips["nobody.mp4"].path, camera="Door", recorded=TUESDAY)
    add_video(site, clips["tuesday.mp4"].path, camera="Yard")
    search = run_search(site, video, clips["monday.mp4"], day_from="23:00", day_to="01:00")
    visitor = visit("first", search["page"])
    lanes = visitor.page.locator("#timeline .lane")
    expect(lanes).to_have_text(["Gate", "Yard", "Door"])

    def ends(locator):
        box = box_of(locator.first)
        return box["x"], box["x"] + box["width"]

    shaded = ends(visitor.page.locator(".timeline-overlay .left-out"))
    gate, yard = (ends(lanes.nth(lane).locator(".dot.likely")) for lane in (0, 1))
    door = ends(lanes.nth(2).locator("path.left-out"))
    assert gate[0] < shaded[0] <= door[0] < door[1] <= shaded[1] + 1 < yard[0]

    # A verdict from elsewhere redraws the timeline, here in the middle of a click.
    lanes.nth(1).locator(".dot.likely").first.hover()
    visitor.page.mouse.down()
    at_gate = next(hit["id"] for hit in search["hits"] if hit["camera"] == "Gate")
    site.api("first").patch(f"searches/{search['id']}/hits/{at_gate}/", {"verdict": "confirmed"})
    expect(lanes.first.locator(".dot.confirmed")).to_be_visible()
    visitor.page.mouse.up()
    expect(visitor.page.locator("#sighting-title")).to_have_text("Yard · Undated")
