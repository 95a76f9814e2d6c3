"""What the pages do when the connection or the browser lets them down."""

from playwright.sync_api import expect

from tests.browser.steps import add_video, run_search

FILL_STORAGE = """() => {
    for (let size = 2 ** 22; size >= 1; size /= 2) {
        try { for (;;) localStorage.setItem(localStorage.length, "x".repeat(size)) } catch {}
    }
}"""


def test_an_export_that_is_refused_can_be_asked_for_again(site, visit, clips):
    clip = clips["monday.mp4"]
    visitor = visit("first", run_search(site, add_video(site, clip.path), clip)["page"])
    visitor.button("Exhibit").click()
    visitor.button("The confirmed and likely").click()

    visitor.button("Find people and review").click()

    expect(visitor.page.locator("#exhibit-dialog")).to_contain_text("Nobody can be hidden")
    expect(visitor.button("Find people and review")).to_be_focused()
    visitor.expect_refusal(409)


def test_an_upload_needs_no_room_in_the_browsers_storage(visit, clips):
    visitor = visit("first")
    visitor.page.evaluate(FILL_STORAGE)

    visitor.page.locator("#pick-files").set_input_files(clips["nobody.mp4"].path)
    visitor.button("Add 1 source").click()

    expect(visitor.page.locator("#sources [data-slot=status]")).to_have_text("Ready")
