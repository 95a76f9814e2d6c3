import base64
import io

import av
import numpy as np
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from indexing.demo.scenes import draw_frame
from tests.browser.steps import add_video, box_of
from tests.processes import wait_until


@pytest.fixture
def video(site, clips):
    return add_video(site, clips["monday.mp4"].path)


@pytest.fixture
def visitor(visit, video):
    visitor = visit("first", video["page"])
    visitor.wait_for_frame(0)
    return visitor


def pixels_of(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


def canvas_pixels(page):
    address = page.locator("#viewport canvas").evaluate("canvas => canvas.toDataURL()")
    return pixels_of(base64.b64decode(address.partition(",")[2]))


def test_a_box_is_edited_by_keyboard_and_by_pointer(visitor):
    the_keyboard_places_moves_resizes_and_removes_the_box(visitor)
    the_pointer_draws_moves_and_resizes_the_box_inside_the_picture(visitor)
    zooming_and_panning_keep_the_box_on_its_pixels(visitor)


def the_pointer_draws_moves_and_resizes_the_box_inside_the_picture(visitor):
    visitor.drag((140, 110), (100, 60))
    assert visitor.box == [100, 60, 40, 50]
    visitor.drag((120, 80), (130, 100))
    assert visitor.box == [110, 80, 40, 50]
    visitor.drag((150, 130), (170, 140))
    assert visitor.box == [110, 80, 60, 60]
    visitor.drag((110, 110), (190, 100))  # the left edge, past the right one
    assert visitor.box == [170, 80, 20, 60]
    visitor.page.mouse.click(*visitor.on_screen(20, 20))
    assert visitor.box == [170, 80, 20, 60]
    visitor.drag((180, 110), (330, 5))
    assert visitor.box == [300, 0, 20, 60]


def zooming_and_panning_keep_the_box_on_its_pixels(visitor):
    anchor = visitor.on_screen(150, 120)
    visitor.page.mouse.move(*anchor)
    visitor.press("+", "+")
    visitor.drag((150, 120), (130, 110), button="right")
    assert visitor.on_screen(150, 120)[0] < anchor[0] - 50
    visitor.draw([150, 110, 30, 20])
    assert visitor.box == [150, 110, 30, 20]
    visitor.press("0")
    drawn = box_of(visitor.page.locator("#box"))
    assert (drawn["x"], drawn["y"]) == pytest.approx(visitor.on_screen(150, 110), abs=1)


def the_keyboard_places_moves_resizes_and_removes_the_box(visitor):
    visitor.press("b", "z")
    x, y, width, height = visitor.box
    visitor.press("ArrowRight", "ArrowRight", "ArrowUp", "Shift+ArrowLeft", "Shift+ArrowDown")
    assert visitor.box == [x + 2, y - 1, width - 1, height + 1]
    visitor.wait_for_frame(0)
    visitor.press("Escape", "ArrowRight", ".")
    visitor.wait_for_frame(2)
    assert visitor.box == [x + 2, y - 1, width - 1, height + 1]
    visitor.press("b", "Delete")
    expect(visitor.button("Search")).to_be_disabled()


def test_only_a_paused_frame_decoded_by_the_server_can_be_searched(site, video, visitor):
    page = visitor.page
    visitor.draw([100, 60, 60, 60])
    visitor.press("Space")
    expect(visitor.button("Search")).to_be_disabled()
    expect(page.locator("#viewport video")).to_be_visible()
    wait_until(lambda: visitor.frame > 3, "the video to play")
    visitor.press("Space")
    expect(visitor.button("Search")).to_be_enabled()
    expect(page.locator("#viewport video")).to_be_hidden()
    frame = visitor.frame
    decoded = site.api("first").get(f"videos/{video['id']}/frames/{frame}/").content
    assert np.array_equal(canvas_pixels(page), pixels_of(decoded))


def test_a_video_that_browsers_cannot_play_runs_on_across_its_pieces(site, visit, tmp_path):
    with av.open(tmp_path / "recorder.avi", "w") as file:
        stream = file.add_stream("mpeg4", rate=10, width=64, height=48)
        for shade in range(200):
            frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), shade, np.uint8))
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    video = add_video(site, tmp_path / "recorder.avi")
    join = (
        site.api("first").get(f"videos/{video['id']}/timeline/").json()["pieces"][1]["first_frame"]
    )
    visitor = visit("first", f"{video['page']}?frame={join - 3}")
    visitor.wait_for_frame(join - 3)
    visitor.press("Space")
    wait_until(lambda: visitor.frame > join + 2, "the second piece")
    assert "/pieces/1/" in visitor.page.locator("video").get_attribute("src")


def test_scrubbing_ends_on_the_exact_frame(site, video, visitor):
    page = visitor.page
    page.get_by_role("slider").click()
    expect(page.locator("#search-hint")).to_have_text("Draw a box to search.")
    frame = visitor.frame
    assert abs(frame - video["frame_count"] / 2) <= 1
    decoded = site.api("first").get(f"videos/{video['id']}/frames/{frame}/").content
    assert np.array_equal(canvas_pixels(page), pixels_of(decoded))


def test_a_tiny_box_and_a_time_without_its_date_are_refused_and_kept(visitor):
    visitor.draw([100, 60, 4, 4])
    visitor.button("Search").click()
    expect(visitor.page.locator("#search-error")).to_contain_text("too small")
    visitor.expect_refusal(400)
    assert visitor.box == [100, 60, 4, 4]
    visitor.draw([20, 20, 60, 60])
    expect(visitor.page.locator("#search-error")).to_be_hidden()

    visitor.page.get_by_label("From time").fill("14:00")
    visitor.button("Search").click()
    expect(visitor.page.get_by_label("From date")).to_be_focused()


def test_a_file_that_is_no_picture_and_a_box_with_nothing_in_it_are_refused(visit, tmp_path):
    visitor = visit("first", "/picture/")
    notes = {"name": "notes.png", "mimeType": "image/png", "buffer": b"not a picture"}
    visitor.page.locator("#picture-file").set_input_files(notes)
    expect(visitor.page.locator("#viewport-message:not(.busy)")).to_contain_text("picture")
    expect(visitor.button("Search")).to_be_disabled()
    visitor.expect_refusal(400)

    Image.new("RGB", (200, 200), "grey").save(tmp_path / "wall.png")
    visitor.page.locator("#picture-file").set_input_files(tmp_path / "wall.png")
    expect(visitor.button("Search")).to_be_enabled()
    visitor.draw([40, 40, 80, 80])
    visitor.button("Search").click()
    expect(visitor.page.locator("#search-error")).to_contain_text("to match")
    visitor.expect_refusal(400)


def test_a_turned_tiff_is_shown_and_searched_upright(visit, video, clips, tmp_path):
    frame, box = clips["monday.mp4"].clearest
    upright, _ = draw_frame(clips["monday.mp4"].scene, frame)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / "turned.tiff", exif=exif)
    visitor = visit("first", "/picture/")
    visitor.page.locator("#picture-file").set_input_files(tmp_path / "turned.tiff")
    expect(visitor.button("Search")).to_be_enabled()
    assert np.array_equal(canvas_pixels(visitor.page), upright)
    visitor.draw(box)
    visitor.press("Enter")
    expect(visitor.results().first).to_contain_text("monday.mp4")

    visitor.page.get_by_role("link", name="Change the box").click()
    expect(visitor.page.locator("#box")).to_be_visible()
    assert visitor.box == box
    assert np.array_equal(canvas_pixels(visitor.page), upright)


def test_a_picture_can_be_pasted(visit):
    visitor = visit("first", "/picture/")
    visitor.page.evaluate(
        """async () => {
            const canvas = new OffscreenCanvas(90, 70);
            canvas.getContext("2d").fillRect(10, 10, 30, 30);
            const item = new ClipboardItem({ "image/png": await canvas.convertToBlob() });
            await navigator.clipboard.write([item]);
        }"""
    )
    visitor.press("ControlOrMeta+v")
    expect(visitor.page.locator("#source-facts")).to_contain_text("90 × 70")  # noqa: RUF001


def test_a_search_is_narrowed_by_case_camera_and_time_of_day(site, visit, clips):
    clip = clips["monday.mp4"]
    api = site.api("first")
    video = add_video(site, clip.path, camera="Gate", recorded="2026-03-09T23:00")
    other = api.post("cases/", {"name": "Harbour", "time_zone": "Europe/Oslo"}).json()["id"]
    add_video(site, clip.path, camera="Quay", recorded="2026-03-09T23:00", case=other)
    frame, box = clip.clearest
    visitor = visit("first", f"/videos/{video['id']}/?frame={frame}")
    page = visitor.page
    visitor.wait_for_frame(frame)
    visitor.draw(box)
    visitor.button("Choose cases").click()
    page.get_by_role("checkbox", name="Harbour").check()
    page.get_by_role("checkbox", name="Quay", exact=True).check()
    visitor.button("Done").click()
    expect(page.locator("#zones-differ")).to_contain_text("Dates are in Asia/Kolkata")
    page.get_by_label("To date").fill("2026-03-10")
    page.get_by_label("Time of day, earliest").fill("22:00")
    page.get_by_label("Time of day, latest").fill("6:00")
    visitor.press("Enter")
    expect(visitor.results()).to_contain_text(["Quay"])

    (search,) = api.get("searches/").json()["results"]
    filters = search["filters"]
    assert {case["id"] for case in search["cases"]} == {video["case"], other}
    assert (filters["camera"], filters["day_from"], filters["day_to"]) == (
        ["Quay"],
        "22:00",
        "06:00",
    )
    assert filters["to"] == "2026-03-11T00:00:00+05:30"
    expect(page.locator("#scope-summary")).to_contain_text("Quay")
    expect(page.get_by_label("To date")).to_have_value("2026-03-10")
