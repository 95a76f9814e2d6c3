from playwright.sync_api import expect

from tests.browser.steps import add_video, run_search


def test_footage_added_since_is_announced_and_searched_with_one_button(site, visit, clips):
    clip = clips["monday.mp4"]
    search = run_search(site, add_video(site, clip.path), clip)
    visitor = visit("first", search["page"])
    page, button = visitor.page, visitor.button("Search the new footage")
    first = page.locator("#coverage li").first
    expect(first).to_have_attribute("data-tone", "good")
    expect(page.locator("#repeat-search")).to_be_hidden()

    add_video(site, clips["tuesday.mp4"].path)
    page.reload()
    expect(first).to_have_text("Searched 4 s in 1 of 2 sources")
    expect(first).to_have_attribute("data-tone", "")
    expect(page.locator("#coverage")).to_contain_text("Added since, and not searched: 1 source")

    with page.expect_navigation():
        button.click()
    expect(first).to_have_text("Searched 8 s in 2 of 2 sources")
    expect(visitor.results()).to_have_count(2)
    expect(page.locator("#repeat-search")).to_be_hidden()
