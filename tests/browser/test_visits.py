"""People, from the library to a track that two members have added to, with the real models."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from indexing.demo import backdrops
from indexing.demo.figures import Walker
from indexing.demo.scenes import Scene, draw_video
from tests.browser.steps import add_video
from tests.processes import Server, wait_until

FRAME = 15
OPACITY = "(paint, x) => paint.getContext('2d').getImageData(x, 30, 1, 1).data[3]"


@pytest.fixture(scope="module")
def site(chromium_path, module_models, tmp_path_factory):
    """A server that has the models, and whose footage stays from one test to the next."""
    running = Server(tmp_path_factory.mktemp("visits") / "data")
    running.passwords = {name: running.add_user(name) for name in ("first", "second")}
    yield running
    running.stop()


@pytest.fixture(scope="module")
def filmed(site, tmp_path_factory):
    """Someone with the fox crosses twice, and a stranger in between."""
    fox = {"coat": "#8c2f39", "bag": "#e2d3b1"}
    walkers = (
        Walker("fox", (0, 3.5), (60, 250, 160), (520, 250, 160), **fox),
        Walker("anchor", (3.5, 7), (-40, 235, 150), (520, 235, 150), coat="#c9962e"),
        Walker("fox", (7, 10.5), (520, 250, 160), (-40, 250, 160), **fox),
    )
    path = tmp_path_factory.mktemp("people") / "yard.mp4"
    truth = draw_video(path, Scene(backdrops.courtyard().reduce(2), walkers, 12))
    api, video = site.api("first"), add_video(site, path, camera="Yard")
    api.post(f"cases/{video['case']}/members/", {"username": "second"}).raise_for_status()
    wait_until(lambda: api.get(f"videos/{video['id']}/").json()["visit_count"], "the visits")
    return video, {each.frame: each for each in truth}


def middle(visitor, box):
    x, y, width, height = box
    return visitor.on_screen(x + width / 2, y + height / 2)


def open_frame(visit, video):
    visitor = visit("first", f"{video['page']}?frame={FRAME}")
    expect(visitor.button("Pick")).to_be_enabled()
    return visitor


def test_someone_is_pointed_at_and_found_once_for_each_visit(visit, filmed):
    video, truth = filmed
    visitor = open_frame(visit, video)
    page = visitor.page
    page.mouse.move(*middle(visitor, truth[FRAME].wearer))
    expect(page.locator("#offer")).to_have_text("Person")
    page.mouse.click(*middle(visitor, truth[FRAME].wearer))
    expect(page.locator("#subject")).to_contain_text("Will search for a person")
    visitor.press("m")
    expect(page.locator("#subject")).to_contain_text("Will search for a pattern")
    visitor.press("m", "Enter")

    visitor.results()
    cards = page.locator(".findings-body .card:not(.skeleton)")
    expect(page.locator("#subject")).to_contain_text("Searching for a person")
    # The fox's two visits, once each, come first.
    expect(cards.locator("[data-slot=where]")).to_contain_text(
        [re.compile(start) for start in (r"^0:0[0-3]", r"^0:(0[7-9]|10)")]
    )
    expect(cards.filter(has_text=re.compile(r"0:(0[0-37-9]|10) · yard"))).to_have_count(2)
    expect(cards.first.locator("[data-slot=length]")).to_have_text(re.compile(r"^[23](\.\d)? s$"))
    cards.first.hover()
    expect(page.locator("#card-preview .views img").nth(2)).to_be_visible()
    cards.first.locator(".card-link").click()
    expect(page.get_by_alt_text("Heat map")).to_have_js_property("naturalWidth", 480)
    visitor.press("c", "Escape")
    visitor.button("Search again with what I confirmed").click()
    expect(page.locator("#refinement")).to_contain_text("1 confirmed")
    expect(page.locator("#subject")).to_contain_text("Searching for a person")

    for kind in ("pattern", "person"):
        visitor.button(f"Make it a {kind}").click()
        expect(page.locator("#subject")).to_contain_text(f"Searching for a {kind}")

    page.get_by_role("link", name="Library").click()
    expect(page.locator(".card-visits")).to_contain_text(re.compile(r"\d+ visits"))
    expect(page.locator("#no-models")).to_be_hidden()


def test_an_emblem_is_drawn_round_inside_a_taken_box_and_leads_to_its_wearer(visit, filmed):
    video, truth = filmed
    visitor = open_frame(visit, video)
    page, emblem = visitor.page, [round(side) for side in truth[FRAME].box]
    visitor.press("v")
    expect(page.locator("#subject")).to_be_visible()
    visitor.draw(emblem)
    assert visitor.box == emblem
    expect(page.locator("#subject")).to_be_hidden()
    visitor.press("Enter")

    visitor.results().get_by_role("button", name="This wearer").first.click()
    expect(page.locator("#subject")).to_contain_text("Searching for a person")
    expect(page.locator("#query-views img").nth(1)).to_be_visible()

    visitor = open_frame(visit, video)
    visitor.draw(emblem)
    visitor.page.get_by_label("Search as").select_option("A person")
    visitor.page.locator("#search").click()
    expect(visitor.page.locator("#subject")).to_contain_text("Searching for a person")


def test_a_track_is_joined_and_carried_on_under_each_members_name(visit, filmed):
    video, truth = filmed
    visitor = open_frame(visit, video)
    page, additions = visitor.page, visitor.page.locator("#additions li")
    visitor.press("v", "g")
    expect(page.locator("#last-seen")).to_contain_text("Left the picture")

    visitor.button("Join or carry on").click()
    page.locator("#suggestions li").first.get_by_role("button", name="Join").click()
    expect(additions).to_contain_text(["Joined by first"])
    visitor.button("Undo").click()
    expect(additions).to_have_count(0)

    page.get_by_role("spinbutton", name="Frame").fill("88")
    page.get_by_role("spinbutton", name="Frame").blur()
    expect(visitor.button("Pick")).to_be_enabled()
    page.mouse.click(*middle(visitor, truth[88].wearer))
    expect(page.locator("#carrying-on")).to_contain_text(
        re.compile(r"Their visit, 0:0(6\.[5-9]|7)")
    )
    visitor.press("Enter")
    expect(page.locator("#placement")).to_contain_text("Joined by first")
    expect(page.locator("#track-state")).not_to_contain_text("Confidence")

    colleague = visit("second", page.url)
    colleague.button("Join or carry on").click()
    colleague.page.get_by_role("spinbutton", name="Frame").fill("112")
    colleague.page.get_by_role("spinbutton", name="Frame").blur()

    def has_started_a_box():
        """The key does nothing until the frame's picture has come."""
        colleague.press("b")
        return "This box alone" in colleague.page.locator("#carrying-on").inner_text()

    wait_until(has_started_a_box, "a box")
    expect(colleague.page.locator("#carrying-on")).to_contain_text("This box alone, on frame 112")
    colleague.press("Enter")
    expect(colleague.page.locator("#additions li")).to_contain_text(
        [re.compile("Drawn by second.*Undo"), re.compile("Joined by first.*Overrule")]
    )
    colleague.button("Overrule").click()
    expect(colleague.page.locator("#additions li")).to_have_count(1)

    visitor.button("Undo").click()
    expect(additions).to_contain_text(["Drawn by second"])
    visitor.expect_refusal(404)


def draw_a_moving_box(visitor):
    page, first = visitor.page, visitor.frame
    expect(page.locator("#outlines")).to_contain_text("Subject")
    visitor.draw([10, 10, 40, 40])
    expect(visitor.button("Box 1, fixed")).to_be_visible()
    page.keyboard.press("Escape")
    visitor.press(".", ".")
    expect(page.locator("#redaction")).to_have_attribute("data-frame", str(first + 2))
    visitor.drag((30, 30), (130, 30))
    expect(visitor.button("Box 1, moving")).to_be_visible()
    visitor.press(",")
    expect(page.locator("#redaction")).to_have_attribute("data-frame", str(first + 1))
    assert [page.locator("#paint").evaluate(OPACITY, x) for x in (30, 80, 130)] == [0, 255, 0]
    expect(page.locator("#saving")).to_have_text("Changes are saved")
    # When a stretch is opened, the player of the last one lets go of the keys.
    page.locator("#stretch").dispatch_event("change")
    expect(page.locator("#redaction")).to_have_attribute("data-frame", str(first))
    visitor.press(".")
    expect(page.locator("#redaction")).to_have_attribute("data-frame", str(first + 1))
    expect(page.locator("#outlines")).to_contain_text("Box 1")


def test_a_subject_is_reviewed_and_handed_over(site, visit, filmed):
    video, truth = filmed
    api, box = site.api("first"), ",".join(str(round(side)) for side in truth[FRAME].wearer)
    asked = {"name": "Fox", "reference": "AB/1", "video": video["id"], "frame": FRAME, "box": box}
    subject = api.post("subjects/", asked).json()
    visitor = visit("second", subject["page"])
    page = visitor.page
    expect(visitor.button("Exhibit")).to_be_enabled()
    visitor.press("e")
    expect(page.get_by_role("list", name="What will leave")).to_contain_text("yard.mp4 (Yard)")
    visitor.button("Find people and review").click()

    visitor.button("Hide the subject").click()
    expect(page.locator("#saving")).to_have_text("Changes are saved")
    page.reload()
    visitor.button("Reveal the subject").click()
    draw_a_moving_box(visitor)
    visitor.button("Approve and export").click()
    expect(page.locator("#film")).to_be_visible()
    page.get_by_role("link", name="Exports").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()

    assert download.value.suggested_filename == "exhibit-ab1.zip"
    with zipfile.ZipFile(download.value.path()) as archive:
        assert "A member approved the result" in archive.read("report.html").decode()


def test_a_zone_is_drawn_asked_about_redrawn_and_deleted(visit, filmed):
    visitor = open_frame(visit, filmed[0])
    page = visitor.page
    total, cards = page.locator("#passes h2"), page.locator("#passes .card")
    visitor.draw([200, 200, 80, 70])
    visitor.press("o")
    expect(page.locator(".corner")).to_have_count(4)
    page.mouse.click(*visitor.on_screen(200, 230))  # on an edge, which it splits
    expect(page.locator(".corner:focus")).to_have_accessible_name(re.compile("^Corner 5"))
    page.get_by_label("Name", exact=True).fill("<b>Gate</b>")
    visitor.press("Enter")
    expect(total).to_have_text("3 entries")
    expect(page.locator("h1")).to_have_text("<b>Gate</b>")
    expect(cards).to_contain_text(["Left to right", "Left to right", "Right to left"])
    page.get_by_label("Which way").select_option(label="Right to left (1)")
    expect(total).to_have_text("1 entry")
    page.reload()
    expect(total).to_have_text("1 entry")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 2

    # By the keyboard alone, a line that reaches down to their feet.
    visitor.press("e", "l", "Tab", *["ArrowDown"] * 36, "Enter")
    expect(total).to_have_text("1 crossing")
    visitor.button("Delete").first.click()
    page.locator("#delete-dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", name="No zones yet")).to_be_visible()


def test_who_passed_is_browsed_by_a_typed_line_and_from_the_keyboard(visit, filmed):
    visitor = visit("first")
    page = visitor.page
    page.set_viewport_size({"width": 1024, "height": 640})
    page.get_by_role("link", name="People and vehicles").click()
    outcome, clear = page.locator("#outcome"), page.locator("#first .card")
    expect(outcome).to_contain_text("by time")
    expect(page.locator("#caveats")).to_contain_text("No time is known in yard.mp4")
    everyone = clear.count()

    visitor.press("/")
    page.keyboard.type("red coat, tall\n")
    expect(page.locator("#unused")).to_have_text("Not used: “tall”.")
    expect(page.get_by_label("Colour above")).to_have_value("red")
    expect(outcome).to_contain_text(f"2 clear matches among {everyone} visits")
    expect(page.locator("#others .card")).to_have_count(everyone - 2)
    page.get_by_label("Direction").select_option("left")
    expect(clear).to_have_count(1)
    page.go_back()
    expect(clear).to_have_count(2)
    expect(page.get_by_label("Direction")).to_have_value("")

    page.locator("#line").focus()
    visitor.press("ArrowDown", "ArrowRight")
    expect(page.locator("#card-preview")).to_contain_text(re.compile("red above.*goes left"))
    visitor.press("Enter")
    expect(visitor.button("Pick")).to_be_enabled()
    assert 70 <= visitor.frame <= 105
    page.go_back()
    expect(clear.last.get_by_role("link")).to_be_focused()
    visitor.press("k")
    expect(visitor.button("Make the subject")).to_be_visible()
    visitor.press("Escape", "s")
    expect(page.locator("#subject")).to_contain_text("Searching for a person")
    page.go_back()
    clear.first.get_by_role("button", name="Follow").click()
    expect(page.locator("#last-seen")).to_contain_text("Left the picture")
