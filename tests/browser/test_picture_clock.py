from datetime import datetime

from playwright.sync_api import expect

from tests.browser.steps import Visitor
from tests.browser.test_library_page import drop
from tests.clocks import START, with_text, write_clock
from tests.footage import write_picture


def test_a_dropped_folder_is_dated_and_its_doubts_are_put_to_the_user(
    browser, start_server, tmp_path
):
    disc = tmp_path / "disc"
    write_picture(disc / "2024-03-15" / "14-30-05.jpg", with_text(""))
    write_picture(disc / "phone" / "a.jpg", with_text(""))
    (disc / "phone" / "a.jpg.json").write_text('{"photoTakenTime": {"timestamp": "1796151600"}}')
    local_as_utc = {"creation_time": f"{START.isoformat()}Z"}
    write_clock(disc / "gate.mp4", lambda t: t + 600 * (t >= 2), metadata=local_as_utc)
    write_clock(disc / "yard.mp4", start=datetime(2024, 3, 4, 9), layout="%d/%m/%Y %H:%M:%S")
    site = start_server(HOUGHSITE_READ_CLOCKS="1", HOUGHSITE_TIME_ZONE="America/Vancouver")
    visitor = Visitor(browser, site.url)
    visitor.sign_in("/", "admin", site.admin_password)
    page = visitor.page
    drop(page, disc)
    visitor.button("Add 4 sources").click()
    day, phone, gate, yard = (
        page.locator("#sources .card").filter(has=page.get_by_text(name, exact=True))
        for name in ("2024-03-15", "phone", "gate.mp4", "yard.mp4")
    )
    expect(day.locator(".recorded")).to_have_text("15 Mar 2024, 14:30:05")
    # By rules from before 2026, Vancouver's clocks would show 11:00.
    expect(phone.locator(".recorded")).to_have_text("1 Dec 2026, 12:00:00")

    expect(gate).to_contain_text("Picture: 15 Mar 2024, 14:30:05")
    expect(gate).to_contain_text("File: 15 Mar 2024, 07:30:05")
    expect(gate.get_by_alt_text("The clock")).to_have_js_property("complete", True)
    expect(yard).to_contain_text("Which date does the clock show?")
    visitor.button("4 Mar 2024").press("Enter")
    expect(yard.locator(".recorded")).to_have_text("4 Mar 2024, 09:00:00")
    expect(visitor.button("Read it as 3 Apr 2024")).to_be_focused()

    gate.get_by_role("link").click()
    visitor.wait_for_frame(0)
    visitor.go_to_frame(15)
    expect(page.locator("#position")).to_contain_text("14:40:08")
    page.context.close()
    assert visitor.errors == []
