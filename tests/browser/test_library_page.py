import re
import shutil

from PIL import Image
from playwright.sync_api import expect

from indexing.demo import draw_frame
from tests.browser.steps import add_video


def drop(page, *paths):
    """Drag files in from outside the browser, as only its own protocol can."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 400, "data": data})


def test_a_dropped_folder_becomes_sources_and_its_stills_can_be_searched(visit, clips, tmp_path):
    clip = clips["monday.mp4"]
    frame, box = clip.clearest
    photos = tmp_path / "seized" / "photos"
    photos.mkdir(parents=True)
    for name, number in [("a.png", 0), ("b.png", frame)]:
        Image.fromarray(draw_frame(clip.scene, number)[0]).save(photos / name)
    (photos / "Thumbs.db").write_bytes(b"clutter")
    shutil.copy(clips["nobody.mp4"].path, photos.parent)

    visitor = visit("first")
    page = visitor.page
    drop(page, photos.parent)
    expect(page.locator(".planned strong")).to_have_text(["nobody.mp4", "photos"])
    expect(page.locator(".skipped")).to_contain_text("seized/photos/Thumbs.db")
    page.get_by_label("Camera for all").fill("Phone")
    visitor.button("Add 2 sources").click()
    expect(page.locator("#sources .badge")).to_have_text(["Ready", "Ready"])
    expect(page.locator("#sources .card").filter(has_text="Phone")).to_have_count(2)

    page.get_by_role("link", name="2 stills").click()
    visitor.wait_for_frame(0)
    expect(page.locator("#position")).to_have_text("a.png")
    visitor.press("ArrowRight")
    visitor.wait_for_frame(1)
    visitor.draw(box)
    visitor.press("Enter")
    visitor.results().filter(has_text="b.png").click()
    expect(page.get_by_alt_text("Heat map")).to_be_visible()
    expect(page.locator("#sighting video")).to_be_hidden()


def test_a_file_that_cannot_be_read_shows_the_cause(site, visit):
    visitor = visit("first")
    broken = {"name": "broken.mp4", "mimeType": "video/mp4", "buffer": b"no video here" * 99}
    visitor.page.locator("#pick-files").set_input_files(broken)
    visitor.button("Add 1 source").click()
    expect(visitor.page.locator("#sources .badge")).to_have_text("Failed")
    (video,) = site.api().get("videos/").json()["results"]
    expect(visitor.page.locator("#sources .notice.error")).to_have_text(video["error"])


def test_an_upload_that_the_connection_loses_can_be_tried_again(visit, clips):
    visitor = visit("first")
    page = visitor.page
    page.route("**/api/v1/videos/", lambda route: route.abort(), times=1)
    page.locator("#pick-files").set_input_files(clips["monday.mp4"].path)
    visitor.button("Add 1 source").click()
    expect(page.locator("#uploads")).to_contain_text("The server cannot be reached")
    visitor.errors.clear()
    visitor.button("Try again").click()
    expect(page.locator("#sources .badge")).to_have_text("Ready")
    expect(page.locator("#uploads")).to_be_hidden()


def test_footage_is_edited_in_the_servers_zone_and_deleted(site, visit, clips):
    video = add_video(site, clips["monday.mp4"].path)
    visitor = visit("first")
    dialog = visitor.page.locator("#edit-dialog")
    visitor.button("Edit monday.mp4").click()
    dialog.get_by_label("Camera").fill("Gate")
    dialog.get_by_label("Recorded date").fill("2026-03-09")
    dialog.get_by_label("Recorded time").fill("7:05")
    visitor.press("Enter")
    expect(visitor.page.locator("#sources")).to_contain_text("9 Mar 2026, 07:05:00")
    saved = site.api().get(f"videos/{video['id']}/").json()
    assert (saved["camera"], saved["recorded"]) == ("Gate", "2026-03-09T07:05:00+05:30")

    visitor.button("Edit monday.mp4").click()
    visitor.button("Delete").click()
    visitor.page.locator("#delete-dialog").get_by_role("button", name="Delete").click()
    expect(visitor.page.get_by_text("No footage yet")).to_be_visible()


def test_a_long_library_is_paged_and_filtered(site, visit):
    for number in range(26):
        upload = {"file": (f"tape-{number:02}.mp4", b"unreadable")}
        site.api().post("videos/", files=upload).raise_for_status()
    visitor = visit("first")
    names = visitor.page.locator("#sources strong")
    expect(names).to_have_count(24)
    visitor.press("]")
    expect(names).to_have_text(["tape-01.mp4", "tape-00.mp4"])
    visitor.press("/")
    visitor.page.keyboard.type("tape-17")
    expect(names).to_have_text(["tape-17.mp4"])
    visitor.page.keyboard.type("x")
    visitor.button("Clear the filter").click()
    expect(names).to_have_count(24)
    expect(visitor.page).to_have_url(re.compile(r"/$"))
