"""Following a person: from a sighting or a box to a track, and from the track to a search."""

import re
import zipfile
from dataclasses import replace
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from indexing.demo.figures import Walker
from indexing.demo.footage import small_scene
from indexing.demo.scenes import draw_frame, draw_video
from tests.browser.steps import Clip, add_video, run_search
from tests.footage import write_frames

# Every frame that the page shows while it plays, with the box in the picture's pixels.
WATCH_BOX = """() => {
  window.boxes = {};
  const [box, video] = [document.querySelector("#box"), document.querySelector("video")];
  new MutationObserver(() => {
    if (box.hidden || video.paused) return;
    const [own, whole] = [box.getBoundingClientRect(), video.getBoundingClientRect()];
    const sides = [own.x - whole.x, own.y - whole.y, own.width, own.height];
    const frame = document.querySelector("#frame-number").value;
    boxes[frame] = sides.map((side) => (side * video.videoWidth) / whole.width);
  }).observe(box, { attributes: true });
}"""


@pytest.fixture(scope="module")
def crossing(tmp_path_factory):
    """Someone with the fox walks in at the left and out at the right."""
    walker = Walker("fox", (1, 6), (-50, 225, 190), (370, 230, 200))
    scene = replace(small_scene(), walkers=(walker,), seconds=7)
    path = tmp_path_factory.mktemp("crossing") / "crossing.mp4"
    return Clip(path, scene, draw_video(path, scene))


def test_a_sighting_is_followed_played_cut_and_searched_for(site, visit, crossing, clips):
    video = add_video(site, crossing.path, camera="Gate", recorded="2024-03-01T12:00:00")
    visitor = visit("first", run_search(site, video, crossing)["page"])
    page = visitor.page
    add_video(site, clips["monday.mp4"].path, camera="Yard")

    visitor.button("Follow").first.click()
    expect(page.locator("#first-seen")).to_contain_text(
        re.compile("Came into the picture.*1 Mar 2024, 12:00:01")
    )
    expect(page.locator("#last-seen")).to_contain_text("Left the picture")
    track_page = page.url

    page.evaluate(WATCH_BOX)
    visitor.press("Home", "Space")
    expect(page.locator("#frame-number")).to_have_value("69")
    boxes = page.evaluate("boxes")
    pairs = [(boxes[str(t.frame)], t.box) for t in crossing.truth if str(t.frame) in boxes]
    assert pairs
    for (x, y, width, height), (left, top, across, down) in pairs:
        assert x < left + across / 2 < x + width < x + 160
        assert y < top + down / 2 < y + height

    number = page.get_by_role("spinbutton", name="Frame")
    for frame, key, end in ((45, "o", "#last-seen"), (25, "i", "#first-seen")):
        number.fill(str(frame))
        number.blur()
        expect(page.locator("#viewport .viewport-message")).to_be_hidden()
        visitor.press(key)
        expect(page.locator(end)).to_contain_text(re.compile(f"Cut here.*0:0{frame / 10}"))
    visitor.press("u")
    expect(page.locator("#first-seen")).to_contain_text("Came into the picture")
    page.reload()
    expect(page.locator("#last-seen")).to_contain_text("Cut here")
    page.locator("#strip button").last.click()
    expect(page.locator("#frame-number")).to_have_value(re.compile("^4[0-5]$"))
    figures = [
        page.locator(selector).text_content().split(" · ")[-1].removeprefix(label)
        for selector, label in [
            ("#first-seen .figures", ""),
            ("#last-seen .figures", ""),
            ("#track-heading", "Followed for "),
            ("#track-state", "Confidence "),
        ]
    ]

    visitor.button("Search for this person").click()
    visitor.results()
    expect(page.locator("#query-views img").nth(1)).to_be_attached()
    expect(page.locator(".findings-body .card").filter(has_text="Yard").first).to_be_visible()
    visitor.button("Exhibit").click()
    page.get_by_role("list", name="Sightings", exact=True).get_by_role("checkbox").first.check()
    page.get_by_role("list", name="Tracks").get_by_role("checkbox").check()
    visitor.button("None").click()
    expect(page.get_by_role("list", name="Tracks").get_by_role("checkbox")).not_to_be_checked()
    page.get_by_role("list", name="Sightings", exact=True).get_by_role("checkbox").first.check()
    page.get_by_role("list", name="Tracks").get_by_role("checkbox").check()
    with zipfile.ZipFile(visitor.export_unredacted()) as archive:
        assert any(name.startswith("tracks/") and ".mp4" in name for name in archive.namelist())
        report = archive.read("report.html").decode()
    for line, figure in zip(
        ["at {}.", "at {}.", ">{}<", "Confidence</dt><dd>{}"], figures, strict=True
    ):
        assert line.format(figure) in report
    page.get_by_role("link", name="Open the track").click()
    expect(page).to_have_url(track_page)

    visitor.will_delete(urlsplit(track_page).path)
    visitor.button("Delete").click()
    page.locator("#delete-dialog").get_by_role("button", name="Delete").click()
    expect(page.locator("#no-tracks")).to_be_visible()


def test_a_moving_camera_is_followed_once_detections_are_given(site, visit, crossing, tmp_path):
    def pan(frame):
        return np.roll(draw_frame(crossing.scene, frame)[0], 9 * frame, axis=0)

    video = add_video(site, write_frames(tmp_path / "pan.mp4", map(pan, range(30))))
    visitor = visit("first", f"{video['page']}?frame=10&box=100,40,60,160")
    page = visitor.page
    visitor.button("Follow").click()
    expect(page.locator("#work")).to_contain_text("The camera moves")

    def give(text):
        with page.expect_file_chooser() as chooser:
            visitor.button("Choose detections").click()
        chooser.value.set_files({"name": "det.txt", "mimeType": "text/plain", "buffer": text})

    give(b"1,-1,100,40,60,160,1\n2,-1,oops\n")
    expect(page.locator("[data-slot=refusal]")).to_contain_text(re.compile("line 2", re.I))
    visitor.expect_refusal(400)
    give(b"".join(b"%d,-1,240,40,60,160,1\n" % frame for frame in range(1, 31)))
    expect(page.locator("#work")).to_contain_text("Nobody was found")
    give(b"".join(b"%d,-1,100,40,60,160,1\n" % frame for frame in range(1, 31)))
    expect(page.locator("#last-seen")).to_contain_text("The video ends")

    visitor.press("e")
    expect(page.locator("#exhibit-dialog")).to_contain_text("1 track chosen")
    assert "tracks.csv" in zipfile.ZipFile(visitor.export_unredacted()).namelist()
    expect(page.locator("#last-seen")).to_contain_text("The video ends")

    visitor.button("Open frame").click()
    expect(page.locator("#own-tracks a")).to_contain_text("0:00.0 to 0:02.9")
