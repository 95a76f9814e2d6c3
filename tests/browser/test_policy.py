"""Pages work under the content security policy. The fixtures fail on any violation of it."""

from playwright.sync_api import expect

from tests.browser.steps import Visitor, add_video, run_search
from tests.processes import wait_until


def test_injected_script_is_refused_and_noticed(browser, site):
    page = Visitor(browser, site.url).page
    page.goto(site.url)
    page.evaluate("document.body.insertAdjacentHTML('beforeend', '<p onclick=\"ran = 1\">Bait')")
    page.get_by_text("Bait").dispatch_event("click")
    wait_until(lambda: page.title() and Visitor.violations, "the violation")
    assert page.evaluate("window.ran") is None
    assert Visitor.violations.pop().startswith("script-src")
    page.context.close()


def test_the_admin_and_the_plain_pages_keep_to_it(browser, site, clips):
    clip = clips["monday.mp4"]
    video = add_video(site, clip.path)
    run_search(site, video, clip)
    site.api("first").post(f"cases/{video['case']}/members/", {"username": "admin"})
    admin = Visitor(browser, site.url)
    page = admin.page
    page.goto(f"{site.url}/admin/login/")
    admin.sign_in("/", "admin", site.admin_password)

    def links(selector):
        return page.locator(selector).evaluate_all("links => links.map(link => link.href)")

    page.goto(f"{site.url}/admin/")
    lists, forms = links("#content-main th a"), links("#content-main .addlink")
    for address in lists:
        assert page.goto(address).ok
        forms += links("#result_list tbody th a")[:1]
    assert any("/forest/" in address for address in forms)
    forms += [f"{site.url}/admin/indexing/video/{video['id']}/delete/"]
    for address in [*forms, f"{site.url}/accounts/password/"]:
        assert page.goto(address).ok, address
    assert admin.errors == []

    page.goto(f"{site.url}/nothing/")
    expect(page.get_by_role("link", name="Go to the library")).to_be_visible()
    page.context.close()
