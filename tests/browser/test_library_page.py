import hashlib
import random
import re
import shutil

from PIL import Image
from playwright.sync_api import expect

from indexing.demo.scenes import draw_frame
from tests.browser.steps import add_video
from tests.frontend.awkward_folder import SKIPPED, SOURCES, write_awkward_folder


def drop(page, *paths):
    """Drag files in from outside the browser, as only its own protocol can."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        # A drop is lost if it overtakes the page's answer to the drag.
        page.evaluate("new Promise(requestAnimationFrame)")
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
    expect(page.locator("#sources [data-slot=status]")).to_have_text(["Ready", "Ready"])
    expect(page.locator("#sources .card").filter(has_text="Phone")).to_have_count(2)
    digest = hashlib.sha256((photos / "b.png").read_bytes()).hexdigest()
    expect(page.locator("#uploads")).to_contain_text(f"{digest}  b.png")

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


def test_an_awkward_folder_makes_the_sources_that_ingest_makes(site, visit, clips, tmp_path):
    folder = write_awkward_folder(tmp_path, clips["nobody.mp4"].path)
    visitor = visit("first")
    drop(visitor.page, folder)
    expect(visitor.button("Add 10 sources")).to_be_visible()
    skipped = visitor.page.locator(".skipped p").text_content().splitlines()
    assert sorted(skipped) == sorted(f"{folder.name}/{name}" for name in SKIPPED)
    visitor.button("Add 10 sources").click()
    expect(visitor.button("Copy SHA-256")).to_have_count(10)
    expect(visitor.page.locator("#uploads")).to_contain_text("Added as 3 sources")

    api = site.api("first")

    def stills_of(video):
        if video["kind"] == "video":
            return None
        api.wait(f"videos/{video['id']}/")
        stills = api.get(f"videos/{video['id']}/timeline/").json()["stills"]
        return [still["name"] for still in stills]

    videos = api.get("videos/").json()["results"]
    assert {video["name"]: stills_of(video) for video in videos} == SOURCES


def test_two_videos_of_one_name_are_both_added(site, visit, clips, tmp_path):
    for name in ("monday", "tuesday"):
        (folder := tmp_path / "export" / name).mkdir(parents=True)
        shutil.copy(clips[f"{name}.mp4"].path, folder / "ch1.mp4")
    visitor = visit("first")
    drop(visitor.page, tmp_path / "export")
    visitor.button("Add 2 sources").click()
    expect(visitor.page.locator("#sources strong")).to_have_text(["ch1.mp4"] * 2)


def test_a_file_that_cannot_be_read_shows_the_cause(site, visit):
    visitor = visit("first")
    broken = {"name": "broken.mp4", "mimeType": "video/mp4", "buffer": b"no video here" * 99}
    visitor.page.locator("#pick-files").set_input_files(broken)
    visitor.button("Add 1 source").click()
    expect(visitor.page.locator("#sources [data-slot=status]")).to_have_text("Unreadable")
    (video,) = site.api("first").get("videos/").json()["results"]
    expect(visitor.page.locator("#sources [data-slot=error]")).to_contain_text(video["error"])


def test_an_upload_carries_on_after_a_dropped_connection_and_a_reload(site, visit, tmp_path):
    chunk = 16 * 2**20
    tape = tmp_path / "tape.dav"
    tape.write_bytes(random.Random(0).randbytes(chunk + 1000))
    visitor = visit("first")
    page = visitor.page
    pieces = []
    page.on("request", lambda sent: sent.method == "PATCH" and pieces.append(sent))

    def cut_after_one_chunk(route):
        begun = route.request.method == "HEAD" or route.request.headers["upload-offset"] != "0"
        route.abort() if begun else route.continue_()

    page.route("**/uploads/*/", cut_after_one_chunk)
    page.locator("#pick-files").set_input_files(tape)
    page.get_by_placeholder("Camera", exact=True).fill("Gate")
    visitor.button("Add 1 source").click()
    expect(page.locator("#uploads")).to_contain_text("The connection dropped")
    page.on("dialog", lambda warning: warning.accept())
    page.reload()
    with page.expect_file_chooser() as chooser:
        visitor.button("Resume").click()
    chooser.value.set_files(tape)
    visitor.button("Add 1 source").click()
    expect(page.locator("#uploads")).to_contain_text("The connection dropped")
    page.unroute("**/uploads/*/")

    visitor.button("Copy SHA-256").click()
    digest = hashlib.sha256(tape.read_bytes()).hexdigest()
    assert visitor.copied(digest) == digest
    assert [int(sent.headers["upload-offset"]) for sent in pieces] == [0, chunk, chunk]
    expect(page.locator("#sources .card")).to_contain_text("Gate")
    visitor.errors[:] = [error for error in visitor.errors if "ERR_FAILED" not in error]


def test_a_cameras_clock_is_corrected_in_the_cases_zone(site, visit, clips):
    api = site.api("first")
    case = api.post("cases/", {"name": "Harbour", "time_zone": "Europe/London"}).json()
    for name in ("gate_20261024_120000.mp4", "gate_20261024_130000.mp4"):
        add_video(site, clips["nobody.mp4"].path, name, camera="Gate", case=case["id"])
    visitor = visit("first", f"/?case={case['id']}")
    page = visitor.page
    dialog = page.locator("#clock-dialog")
    visitor.button("Correct the clock of gate_20261024_120000").click()
    expect(dialog).to_contain_text("24 Oct 2026, 12:00:00 from the file's name")
    dialog.get_by_label("True date").fill("2026-10-25")
    dialog.get_by_label("True time").fill("1:30")
    visitor.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("offset")
    visitor.expect_refusal(400)

    dialog.get_by_label("Apply to all footage from Gate").check()
    dialog.get_by_label("True time").fill("1:30+01:00")
    visitor.press("Enter")
    later, earlier = (page.locator("#sources .card").nth(place) for place in (0, 1))
    expect(earlier).to_contain_text("25 Oct 2026, 01:30:00+01:00")
    expect(later).to_contain_text("25 Oct 2026, 01:30:00+00:00")
    expect(later).to_contain_text("Recorder: 24 Oct 2026, 13:00:00")


def test_a_case_is_made_and_a_colleague_joins_it(site, visit):
    visitor = visit("first")
    page = visitor.page
    visitor.press("n")
    page.get_by_label("Name", exact=True).fill("<b>Harbour</b>")
    page.get_by_label("Time zone").fill("Europe/Oslo")
    visitor.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>Harbour</b>")
    expect(page.get_by_text("Times are in Europe/Oslo")).to_be_visible()
    page.wait_for_load_state()
    visitor.button("Case settings").click()
    page.get_by_label("A colleague's user name").fill("second")
    visitor.press("Enter")
    expect(visitor.button("Remove second")).to_be_visible()
    (case,) = site.api("second").get("cases/").json()["results"]
    assert case["name"] == "<b>Harbour</b>"


def test_footage_is_edited_in_the_cases_zone_and_deleted(site, visit, clips):
    video = add_video(site, clips["monday.mp4"].path)
    visitor = visit("first")
    dialog = visitor.page.locator("#edit-dialog")
    visitor.button("Edit monday.mp4").click()
    dialog.get_by_label("Camera").fill("Gate")
    dialog.get_by_label("Recorded date").fill("2026-03-09")
    dialog.get_by_label("Recorded time").fill("7:05")
    visitor.press("Enter")
    expect(visitor.page.locator("#sources")).to_contain_text("9 Mar 2026, 07:05:00")
    saved = site.api("first").get(f"videos/{video['id']}/").json()
    assert (saved["camera"], saved["recorded"]) == ("Gate", "2026-03-09T07:05:00+05:30")

    visitor.button("Edit monday.mp4").click()
    visitor.will_delete(f"videos/{video['id']}/")
    visitor.button("Delete").click()
    visitor.page.locator("#delete-dialog").get_by_role("button", name="Delete").click()
    expect(visitor.page.get_by_text("No footage yet")).to_be_visible()


def test_a_long_library_is_paged_and_filtered(site, visit):
    for number in range(26):
        upload = {"file": (f"tape-{number:02}.mp4", b"unreadable")}
        site.api("first").post("videos/", files=upload).raise_for_status()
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
    expect(visitor.page).to_have_url(re.compile(r"/\?case=\d+$"))
