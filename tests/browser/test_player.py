"""One sitting at the player, on videos whose every frame shows its own number."""

import base64
import io
import re

import av
from playwright.sync_api import expect

from indexing.media.pictures import read_picture
from tests.browser.steps import add_video, box_of
from tests.indexing.media.footage import number_in, numbered, write_video
from tests.processes import wait_until

LISTEN = """() => {
    [window.watched, window.notes] = [[], []];
    const note = document.querySelector("#player-note");
    new MutationObserver(() => notes.push(note.textContent)).observe(note, { childList: true });
    document.addEventListener("watched", ({ detail }) => watched.push(detail));
}"""
# Finding people needs the models, which this server lacks.
ACTIVITY = {"known": True, "reason": "", "unknown": []} | {
    "stretches": [{"start": start, "end": start, "people": 1, "vehicles": 0} for start in (2, 6)]
}


def number_shown(pane):
    address = pane.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    return number_in(read_picture(io.BytesIO(base64.b64decode(address.split(",")[1]))))


def test_a_member_watches_two_cameras_across_their_files(site, visit, tmp_path):
    def add(name, camera, time, numbers, *format):
        frames = {"numbers": range(len(numbers)), "draw": lambda n: numbered(numbers[n])}
        path = write_video(tmp_path / name, *format, **frames, rate=10)
        return add_video(site, path, camera=camera, recorded=f"2026-03-09T{time}")["id"]

    first = add("first.mp4", "Gate", "12:00:00", range(10))
    second = add("second.avi", "Gate", "12:00:01", range(10, 90), "avi", "mpeg4")
    yard = add("yard.mp4", "Yard", "11:00:07", range(100, 140))
    times = {"shown": "2026-03-09T11:00", "actual": "2026-03-09T12:00"}
    site.api("first").post(f"videos/{yard}/correct/", times).raise_for_status()
    visitor = visit("first", f"/videos/{first}/?t=0.3")
    visitor.page.set_viewport_size({"width": 1024, "height": 640})
    visitor.page.route(f"**/{second}/activity/", lambda route: route.fulfill(json=ACTIVITY))
    visitor.wait_for_frame(3)
    visitor.page.evaluate(LISTEN)

    play_to_both_ends(visitor, {first, second})
    find_the_way(visitor)
    watch_both_cameras(visitor)
    keep_what_was_seen(visitor)


def expect_place(visitor, name, frame, number):
    expect(visitor.page.locator("h1")).to_have_text(name)
    visitor.wait_for_frame(frame)
    assert number_shown(visitor.page.locator("#main-pane")) == number


def expect_note(visitor, text):
    """It may have gone from the screen by now."""
    wait_until(lambda: text in visitor.page.evaluate("notes.splice(0).join()"), text)


def play_to_both_ends(visitor, files):
    visitor.press(*"]]]]]", "Space")
    expect(visitor.page.locator("#speed")).to_contain_text("16")
    expect_note(visitor, "no later footage")
    expect_place(visitor, "second.avi", 79, 89)
    visitor.press("r")
    expect_note(visitor, "no earlier footage")
    expect_place(visitor, "first.mp4", 0, 0)
    watched = {(each["video"], each["speed"]) for each in visitor.page.evaluate("watched")}
    assert watched == {(video, speed) for video in files for speed in (16, -16)}
    visitor.press("r", *"[[")


def find_the_way(visitor):
    page = visitor.page
    page.evaluate("watched.length = 0")
    visitor.press("n")
    expect_note(visitor, "Activity is not known")
    visitor.press("/", *"12:00:03", "Enter")
    expect_place(visitor, "second.avi", 20, 30)
    expect(page.locator("#activity i")).to_have_count(2)
    visitor.press("n")
    expect_place(visitor, "second.avi", 50, 60)
    visitor.press("h")
    expect_place(visitor, "second.avi", 10, 20)

    bar = box_of(page.locator("#scrubber"))
    with page.expect_request(re.compile(r"/frames/\d+/\?size=")) as preview:
        page.mouse.move(bar["x"] + 0.53 * bar["width"], bar["y"] + 15)
        page.mouse.down()
    expect(page.locator("#search-hint")).to_have_text("Draw a box to search.")
    frame, key = visitor.frame, int(re.search(r"frames/(\d+)", preview.value.url)[1])
    assert key != frame and key % 12 == 0 and abs(key - frame) <= 6
    expect_place(visitor, "second.avi", frame, frame + 10)
    page.mouse.up()
    assert page.evaluate("watched") == []


def watch_both_cameras(visitor):
    page, other = visitor.page, visitor.page.locator(".companion")
    visitor.press("x")
    page.get_by_role("checkbox", name="Yard").check()
    visitor.button("Done").click()
    expect(other).to_contain_text("No footage at this time")
    visitor.go_to_frame(73)
    expect(other).to_have_attribute("data-frame", "13")
    assert number_shown(other) == 113

    # The yard has footage after the gate's has ended, and so takes over.
    visitor.press("Space")
    expect_note(visitor, "no later footage")
    expect_place(visitor, "yard.mp4", 39, 139)
    expect(other).to_contain_text(re.compile("No footage at this time.*Gate", re.DOTALL))
    expect(other.locator("canvas")).to_be_hidden()
    visitor.press("Home")
    expect(other).to_have_attribute("data-frame", "60")
    visitor.press("1")
    expect_place(visitor, "second.avi", 60, 70)
    controls = box_of(page.locator("#transport"))
    assert controls["y"] + controls["height"] <= 640 and box_of(page.locator("h1"))["width"] > 100


def keep_what_was_seen(visitor):
    page = visitor.page
    visitor.press("7", "7", "f", *"<i>Van", "Enter")
    expect(page.locator("#bookmark-dialog")).to_be_hidden()
    expect(page.locator("#bookmark-caption")).to_have_text("first: <i>Van")
    expect(page.locator("#viewport canvas")).to_have_css("filter", re.compile(r"brightness\(1\.3"))
    visitor.press("y", ".", ".", "y")
    with page.expect_download() as download:
        visitor.press("Enter")
    assert download.value.suggested_filename == "second.avi-frames-60-62.mp4"
    with av.open(download.value.path()) as clip:
        saved = [number_in(each.to_ndarray(format="rgb24")) for each in clip.decode(video=0)]
    assert saved == [70, 71, 72]

    expect(page.locator("#save-dialog")).to_be_hidden()
    visitor.press("PageUp")
    expect_place(visitor, "first.mp4", 0, 0)
    wait_until(lambda: "frame=0&camera=Gate" in page.evaluate("location.href"), "the address")
    page.reload()
    expect_place(visitor, "first.mp4", 0, 0)
    expect(page.locator(".companion")).to_contain_text("Yard")
    visitor.press("u")
    page.get_by_role("link", name="<i>Van").click()
    expect_place(visitor, "second.avi", 60, 70)
