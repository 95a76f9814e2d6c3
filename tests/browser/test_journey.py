"""An investigator's whole job, from receiving footage to handing over an exhibit."""

import csv
import hashlib
import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

from indexing.demo.scenes import draw_frame
from tests.browser.steps import Visitor
from tests.processes import wait_until

MONDAY, TUESDAY = "2026-03-09T23:30:00", "2026-03-10T01:15:00"
NOTE = "Same bag, left shoulder"


@pytest.mark.parametrize("browser", ["firefox", "chromium"], indirect=True)
def test_the_whole_job_from_upload_to_exhibit(browser, chromium, site, visit, clips):
    first = visit("first")
    open_a_case_and_add_footage(first, clips)
    play_to_the_end(first, clips["monday.mp4"])
    draw_a_box_and_search(first, clips["monday.mp4"])
    go_back_to_the_box_and_forward_again(first, clips["monday.mp4"])
    confirm_both_and_refine(first)
    # The others use Chromium, since Firefox stops drawing a window that another covers.
    link_a_colleague_to_a_sighting(first, visit("second", browser=chromium))
    share_and_revoke(first, Visitor(chromium, site.url))
    download_the_exhibit(first, clips)
    exclude_monday_on_the_timeline(first)

    first.page.get_by_role("link", name="Searches").click()
    kept = first.page.locator("#searches .card")
    expect(kept).to_contain_text(["less 1 range", "Refined", "2 confirmed"])
    paste_a_picture_and_search(first, clips["monday.mp4"])


def open_a_case_and_add_footage(visitor, clips):
    page = visitor.page
    visitor.button("New case").click()
    page.locator("#case-dialog").get_by_label("Name", exact=True).fill("Harbour")
    page.get_by_label("Time zone").fill("Asia/Tokyo")
    with page.expect_navigation():
        page.get_by_label("Time zone").press("Enter")
    page.wait_for_load_state()
    visitor.button("Case settings").click()
    page.get_by_label("A colleague's user name").fill("second")
    visitor.button("Add member").click()
    expect(page.locator("[data-slot=members]")).to_contain_text("second")
    visitor.press("Escape")

    with page.expect_file_chooser() as chooser:
        visitor.button("Add files").click()
    chooser.value.set_files([clips["monday.mp4"].path, clips["tuesday.mp4"].path])
    for row, (camera, recorded) in enumerate([("Gate", MONDAY), ("Yard", TUESDAY)]):
        source = page.locator(".planned li").nth(row)
        source.get_by_label("Camera").fill(camera)
        source.get_by_label("Recorded date").fill(recorded[:10])
        source.get_by_label("Recorded time").fill(recorded[11:])
    visitor.button("Add 2 sources").click()
    expect(page.locator("#sources .card").filter(has_text="Ready")).to_have_count(2)


def play_to_the_end(visitor, clip):
    visitor.page.locator("#sources").get_by_role("link", name=clip.path.name).click()
    visitor.wait_for_frame(0)
    visitor.press("Space")
    visitor.wait_for_frame(int(visitor.page.locator("#frame-number").get_attribute("max")))
    played = visitor.page.locator("#viewport video").evaluate_all(
        "videos => videos.some((video) => video.videoWidth === 320 && video.played.length)"
    )
    assert played


def draw_a_box_and_search(visitor, clip):
    frame, box = clip.clearest
    visitor.go_to_frame(frame)
    visitor.draw(box)
    visitor.press("Enter")
    likely = visitor.results()
    expect(likely.filter(has_text="Gate")).to_contain_text("9 Mar 2026, 23:30:0")
    expect(likely.filter(has_text="Yard")).to_contain_text("10 Mar 2026, 01:15:0")
    expect(visitor.page.locator("#coverage")).to_contain_text("Searched 8 s in 2 of 2 sources")


def go_back_to_the_box_and_forward_again(visitor, clip):
    frame, box = clip.clearest
    visitor.page.go_back()
    visitor.wait_for_frame(frame)
    assert visitor.box == box
    expect(visitor.page.locator("#search")).to_be_enabled()
    visitor.page.go_forward()
    expect(visitor.results()).to_have_count(2)


def confirm_both_and_refine(visitor):
    page = visitor.page
    visitor.press("ArrowRight", "Enter")
    clip = page.locator("#sighting video")
    wait_until(lambda: clip.evaluate("video => video.currentTime") > 0.3, "the sighting to play")
    visitor.press("n")
    page.keyboard.type(NOTE)
    visitor.press("Enter", "c", "Escape")
    expect(page.locator("#likely .card-link").nth(1)).to_be_focused()
    visitor.press("c")
    expect(page.locator("#tally")).to_have_text("2 confirmed")

    with page.expect_navigation():
        visitor.button("Search again with what I confirmed").click()
    expect(visitor.results()).to_contain_text(["Confirmed", "Confirmed"])
    expect(page.locator("#refinement")).to_contain_text("Refined with 2 confirmed")
    expect(page.locator("#likely")).to_contain_text(NOTE)


def link_a_colleague_to_a_sighting(visitor, colleague):
    visitor.button("By time").click()
    visitor.button("Only likely and confirmed").click()
    visitor.page.locator("#in-time-order .card-link").filter(has_text="Yard").first.click()
    visitor.press("l")
    link = visitor.copied("#sighting-")
    title = visitor.page.locator("#sighting-title").inner_text()
    visitor.press("Escape")

    colleague.page.goto(link)
    expect(colleague.page.locator("#sighting-title")).to_have_text(title)
    colleague.press("Escape")
    expect(colleague.page.locator("#in-time-order strong")).to_have_text(["Gate", "Yard"])


def share_and_revoke(member, stranger):
    member.button("Share").click()
    expect(member.page.locator("#share-dialog")).to_contain_text("will hold 2 sightings")
    member.page.get_by_label("Hide everyone else").uncheck()  # which needs the models
    member.button("Make a link").click()
    page = stranger.page
    page.goto(member.page.get_by_role("textbox", name="Link").input_value())
    expect(stranger.results()).to_contain_text(["Confirmed", "Confirmed"])
    expect(page.locator("#likely")).to_contain_text("9 Mar 2026, 23:30:0")
    stranger.press("ArrowRight", "Enter")
    heat = page.get_by_alt_text("Heat map")
    expect(heat).to_have_js_property("naturalWidth", 320)
    page.set_viewport_size({"width": 360, "height": 640})
    expect(stranger.button("Close")).to_be_in_viewport(ratio=1)
    expect(page.locator(".sighting-frame")).to_have_js_property("offsetWidth", 360)
    picture = heat.get_attribute("src")
    assert not re.search(f"monday.mp4|{NOTE}|<video", page.content())

    member.button("Revoke").click()
    expect(member.page.locator(".share-links li")).to_contain_text("Revoked")
    member.press("Escape")
    assert page.request.get(picture).status == 404
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("This link no longer works")
    stranger.expect_refusal(404)
    page.context.close()


def download_the_exhibit(visitor, clips):
    visitor.page.locator(".findings-body [data-verdict=confirmed]").first.click()
    span, best, strength = (
        visitor.page.locator(f"#sighting [data-slot={name}]").text_content().split(" · ")[0]
        for name in ("span", "best", "strength")
    )
    visitor.press("Escape")
    expect(visitor.page.locator("#sighting")).to_be_hidden()
    visitor.press("e")
    expect(visitor.page.locator("#exhibit-dialog")).to_contain_text("2 sightings chosen")
    visitor.page.get_by_label("Include notes").check()
    with zipfile.ZipFile(visitor.export_unredacted()) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("sightings.csv"))
        rows = list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))
        report = archive.read("report.html").decode()
    assert f"at {best}; matched {span}<" in report and f"score {strength.split()[1]}," in report
    assert len(rows) == 2
    cells = {cell for row in rows for cell in row.values()}
    sources = (clips[name].path.read_bytes() for name in ("monday.mp4", "tuesday.mp4"))
    assert {NOTE, *(hashlib.sha256(source).hexdigest() for source in sources)} <= cells
    visitor.results()


def exclude_monday_on_the_timeline(visitor):
    page = visitor.page
    expect(page.locator("#timeline .lane")).to_have_text(["Gate", "Yard"])
    visitor.drag_along_timeline(0.5, -0.02)
    # In the case's zone. In UTC it was 14:30, and in the browser's zone 07:30.
    expect(page.get_by_label("From time")).to_have_value("23:30:00")
    visitor.button("Exclude instead").click()
    expect(page.get_by_text("Search again to apply your changes")).to_be_visible()
    with page.expect_navigation():
        page.get_by_role("button", name="Search again", exact=True).click()
    expect(visitor.results()).to_have_text([re.compile("Yard")])
    expect(page.locator("#coverage")).to_contain_text("Excluded: 4 s, including 1 whole source")


def paste_a_picture_and_search(visitor, clip):
    frame, box = clip.clearest
    visitor.page.get_by_role("link", name="Search by picture").click()
    expect(visitor.page.locator("#search-hint")).to_have_text("Choose a picture to search.")
    visitor.paste(draw_frame(clip.scene, frame)[0])
    expect(visitor.page.locator("#source-facts")).to_contain_text("Not added to the library")
    visitor.draw(box)
    visitor.press("Enter")
    expect(visitor.results()).to_have_count(2)
