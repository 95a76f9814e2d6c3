"""From a camera's day into the player, and on to the report of what was watched."""

from playwright.sync_api import expect

from tests.browser.steps import add_video


def test_what_is_played_from_a_day_reaches_the_report(site, visit, clips):
    monday, camera = clips["monday.mp4"].path, "<b>Gate</b>"
    video = add_video(site, monday, camera=camera, recorded="2024-10-27T01:29:58Z")
    add_video(site, monday, "undated.mp4", camera="Yard")
    case = f"cases/{video['case']}/"
    site.api("first").patch(case, {"time_zone": "Europe/London"}).raise_for_status()
    visitor = visit("first")
    page = visitor.page

    page.get_by_role("link", name="By day").click()
    expect(page.locator(".day-axis").first).to_contain_text("A day of 25 h00010102")
    page.locator("#unplaced summary").click()
    expect(page.locator("#unplaced li")).to_contain_text("undated.mp4")
    expect(page.locator(".day-row")).to_contain_text(["Activity not known", "Nothing recorded"])
    visitor.press("ArrowDown", "ArrowRight")
    expect(page.locator("#pointed")).to_contain_text(f"{camera} · 27 Oct 2024, 01:30:00+00:00")
    visitor.press("Enter")
    first = round(2 * video["frame_count"] / video["duration"])
    visitor.wait_for_frame(first)

    page.route("**/viewing/?batch=*", lambda route: route.abort())
    page.locator("#play").click()
    visitor.wait_for_frame(video["frame_count"] - 1)
    page.go_back()
    page.get_by_role("link", name="Viewing report").click()
    expect(page.locator("#unsent")).to_be_visible()
    page.unroute("**/viewing/?batch=*")
    page.get_by_role("link", name=camera).click()
    expect(page.locator("#totals")).to_contain_text("first at 1\N{MULTIPLICATION SIGN}")
    expect(page.locator("#stretches tbody tr").first).to_contain_text("Untouched")
    watched = site.api("first").get(f"{case}viewing/stretches/?state=watched").json()["results"]
    assert 2 <= watched[0]["start"]["seconds"] < watched[-1]["end"]["seconds"]
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as CSV").click()
    assert f"stretch,{camera},watched,first at 1x" in download.value.path().read_text()
    assert all("viewing/?batch=" in error for error in visitor.errors)
    visitor.errors.clear()
