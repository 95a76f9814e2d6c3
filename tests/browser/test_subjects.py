"""A subject, from a box to the inbox, a conflict, and a split."""

from playwright.sync_api import expect

from tests.browser.steps import add_video


def test_a_subject_is_made_watched_reviewed_and_split(site, visit, clips):
    monday = clips["monday.mp4"]
    gate = add_video(site, monday.path, camera="Gate", recorded="2026-03-09T23:30:00")
    frame, box = monday.clearest
    address = f"/videos/{gate['id']}/?frame={frame}&box={','.join(map(str, box))}"
    visitor = visit("first", address)
    page = visitor.page
    rows, conflicts = page.locator("#chronology li"), page.locator("#conflicts li")

    def make(name):
        expect(visitor.button("Subject")).to_be_enabled()
        visitor.press("k")
        page.get_by_label("Name", exact=True).fill(name)
        visitor.press("Enter")
        expect(page.get_by_role("heading", name=name)).to_be_visible()

    def confirm_the_first():
        expect(page.locator("#verdict")).to_contain_text("1 likely")
        visitor.press("ArrowRight", "c")
        expect(page.locator("#tally")).to_have_text("1 confirmed")
        visitor.press("q")

    make("<b>Fox</b>")
    expect(rows).to_contain_text(["One frame"])
    expect(page.locator("#first-found")).to_contain_text("1 likely")
    visitor.press("f")
    confirm_the_first()
    expect(rows).to_contain_text(["In view for"])

    add_video(site, clips["tuesday.mp4"].path, camera="Yard", recorded="2026-03-09T23:32:00")
    expect(page.locator("#checks")).to_contain_text("Checked against 2 of 2 sources")
    expect(page.locator("#inbox-count")).to_be_visible()
    visitor.press("ArrowDown", "]")
    expect(page.locator("#likely .card")).to_contain_text(["Yard"])
    page.get_by_role("link", name="Inbox").click()
    page.get_by_role("link", name="<b>Fox</b>").click()
    confirm_the_first()
    expect(rows).to_contain_text(["Gate", "later"])
    visitor.press("ArrowDown", "n")
    page.keyboard.type("Left by the gate")
    visitor.press("Enter", "p")
    expect(page.locator("#playlist-title")).to_contain_text("Yard")
    visitor.press("Escape")

    page.goto(site.url + address)
    make("Wolf")
    expect(conflicts).to_contain_text(["confirmed for both Wolf and <b>Fox</b>"])
    visitor.button("They are one").click()
    expect(page.get_by_label("The other subject")).not_to_have_value("")
    visitor.button("Merge them").click()
    expect(rows).to_have_count(2)
    expect(conflicts).to_have_count(0)
    expect(rows.first.get_by_label("Note")).to_have_value("Left by the gate")

    visitor.button("Split").click()
    page.get_by_label("Name of the new subject").fill("Hare")
    page.locator("#split-dialog").get_by_label("Yard").check()
    visitor.button("Split them off").click()
    expect(page.get_by_role("heading", name="Hare")).to_be_visible()
    expect(rows).to_contain_text(["Yard"])
    visitor.press("ArrowDown", "x")
    expect(rows).to_have_count(0)
    visitor.press("z")
    expect(rows).to_have_count(1)
