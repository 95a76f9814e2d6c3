"""Sharing a subject, revoking from the case, deleting, and reading of it all in the log."""

from playwright.sync_api import expect

from tests.browser.steps import add_video, run_search


def test_a_link_is_revoked_and_a_subject_and_a_search_are_deleted(site, visit, clips):
    monday = clips["monday.mp4"]
    search = run_search(site, add_video(site, monday.path, camera="Gate"), monday)
    asked = {"name": "<b>Fox</b>", "hit": search["hits"][0]["id"]}
    subject = site.api("first").post("subjects/", asked).json()
    visitor = visit("first", subject["page"])
    page, question = visitor.page, visitor.page.locator("#delete-dialog")

    visitor.button("Share").click()
    page.get_by_label("Hide everyone else").uncheck()  # which needs the models
    visitor.button("Make a link").click()
    expect(page.locator(".share-links li")).to_contain_text("1 sighting")
    page.goto(site.url)
    visitor.button("Case settings").click()
    expect(page.locator(".share-links li")).to_contain_text("<b>Fox</b>")
    visitor.button("Revoke").click()
    expect(page.locator("#case-dialog")).to_contain_text("Nothing in this case is shared")

    for row, goes, then in [(subject, "1 view", "subjects"), (search, "The search", "searches")]:
        page.goto(row["page"])
        visitor.will_delete(f"{then}/{row['id']}/")
        visitor.button("Delete").click()
        expect(question).to_contain_text(goes)
        visitor.press("Tab", "Enter")
        page.wait_for_url(f"**/{then}/")
    expect(page.locator("#no-searches")).to_be_visible()

    visitor.button("Account").click()
    page.get_by_role("link", name="Audit log").click()
    page.get_by_label("Action").select_option("deleted")
    expect(page.locator("#entries tr")).to_contain_text(["search", "name: <b>Fox</b>"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 3
