"""Two members work on one case's library."""

from playwright.sync_api import expect

from tests.browser.test_library_page import drop


def test_a_new_member_adds_a_folder_in_the_cases_zone_and_resumes_it(site, visit, tmp_path):
    for camera in ("cam1", "cam2"):
        (folder := tmp_path / "export" / camera).mkdir(parents=True)
        (folder / "x.mp4").write_text(camera * 99)
    visitor, owner = visit("first"), site.api("second")
    page, dialog = visitor.page, visitor.page.locator("#add-dialog")
    drop(page, tmp_path / "export")
    expect(dialog).to_contain_text("a case of your own")
    case = owner.post("cases/", {"name": "Harbour", "time_zone": "london"}).json()["id"]
    owner.post(f"cases/{case}/members/", {"username": "first"})
    visitor.button("Add 2 sources").click()
    expect(dialog).to_contain_text("now go to Harbour, whose times are in Europe/London")

    row = dialog.locator(".planned li").first
    row.get_by_label("Recorded date").fill("2024-03-31")
    visitor.button("Add 2 sources").click()
    expect(row.get_by_label("Recorded time")).to_be_focused()
    row.get_by_label("Recorded time").fill("1:30")
    visitor.press("Enter")
    expect(row).to_contain_text("never came")
    row.get_by_label("Recorded time").fill("9:30")

    def refuse_the_second(route):
        is_second = "cam2" in (route.request.post_data or "")
        route.fulfill(status=400, json={"camera": ["No."]}) if is_second else route.continue_()

    page.route("**/api/v1/videos/", refuse_the_second)
    visitor.press("Enter")
    page.locator("#uploads").get_by_role("button", name="Edit").click()
    expect(dialog).to_contain_text("Carries on where it stopped")
    visitor.expect_refusal(400)
    page.unroute("**/api/v1/videos/")
    page.reload()
    begun = []
    page.on("request", lambda sent: sent.url.endswith("/uploads/") and begun.append(sent))
    expect(visitor.button("Resume")).to_be_visible()
    drop(page, tmp_path / "export")
    expect(dialog).to_contain_text("Added already, and left out: 1 source")
    visitor.button("Add 1 source").click()
    expect(page.locator("#sources .folder")).to_have_text(["export/cam2", "export/cam1"])
    assert begun == []
    videos = owner.get("videos/", params={"case": case}).json()["results"]
    assert [(video["camera"], video["recorded"]) for video in videos] == [
        ("cam2", None),
        ("cam1", "2024-03-31T09:30:00+01:00"),
    ]


def test_saving_keeps_a_colleagues_change_and_a_cameras_correction_is_removed(site, visit):
    api = site.api("first")
    case = api.post("cases/", {"name": "Harbour", "time_zone": "Europe/London"}).json()["id"]
    fields = {"case": case, "camera": "Gate", "recorded": "2024-10-27T01:30+01:00"}
    added = api.post("videos/", fields, files={"file": ("x.mp4", b"unreadable")}).json()
    video, cases = f"videos/{added['id']}/", f"cases/{case}/"
    times = {"shown": "2024-03-01T12:00", "actual": "2024-03-01T12:02"}
    api.post(f"{cases}correct/", {"camera": "Gate", **times})
    visitor = visit("first")
    page = visitor.page

    visitor.button("Edit x.mp4").click()
    page.locator("#edit-dialog").get_by_label("Recorded date").fill("2024-12-01")
    api.patch(video, {"camera": "North gate"})
    visitor.press("Enter")
    expect(page.locator("#sources")).to_contain_text("1 Dec 2024, 01:32:00Camera corrected +2")
    assert api.get(video).json()["camera"] == "North gate"

    page.set_viewport_size({"width": 1024, "height": 640})
    visitor.button("Case settings").click()
    expect(page.locator("#case-dialog")).to_contain_text("North gate: +2")
    page.get_by_label("A colleague's user name").fill("second")
    api.patch(cases, {"name": "Egret"})
    with page.expect_navigation():
        page.locator("#case-dialog").get_by_role("button", name="Save").click()
    visitor.button("Correct the clock of x.mp4").click()
    expect(page.locator("#clock-dialog")).to_contain_text("Footage from North gate")
    visitor.button("Remove the correction").click()
    expect(page.locator("#sources")).not_to_contain_text("Camera corrected")
    expect(page.locator("#sources")).to_contain_text("1 Dec 2024, 01:30:00")
    saved = site.api("second").get(cases).json()
    assert (saved["name"], saved["camera_corrections"]) == ("Egret", {})
