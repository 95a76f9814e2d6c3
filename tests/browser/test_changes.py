import re

from playwright.sync_api import expect

from tests.browser.steps import add_video
from tests.footage import write_frames
from tests.search.changes.room import ON_FLOOR, room


def test_finding_when_a_bag_was_left_and_taken(site, visit, tmp_path):
    left = write_frames(tmp_path / "left.mp4", [room()] * 60 + [room(ON_FLOOR)] * 60)
    taken = write_frames(tmp_path / "taken.mp4", [room()] * 60)
    video = add_video(site, left, camera="Hall", recorded="2024-03-01T12:00:00")
    add_video(site, taken, camera="Hall", recorded="2024-03-01T15:00:00")
    visitor = visit("first", f"/videos/{video['id']}/?frame=100&box=95,130,50,40")
    page = visitor.page
    expect(page.locator("#ask-changes")).to_be_enabled()

    visitor.press("c")
    expect(page.locator("#summary")).to_have_text("1 change in 12 s.")
    page.get_by_label("Look in").select_option(label="All of Hall")
    expect(page.locator("#summary")).to_have_text("2 changes in 18 s.")
    page.reload()

    changes = page.locator("#changes > li")
    expect(changes.locator("h2")).to_have_text(
        ["Something probably appeared", "Something probably went"]
    )
    expect(changes.last).to_contain_text("between 1 Mar 2024, 12:00:11 and 15:00:00")
    expect(changes.first.get_by_alt_text("After")).to_have_js_property("naturalWidth", 256)
    visitor.press("n", "Enter")
    expect(page).to_have_url(re.compile(rf"/videos/{video['id']}/\?"))
