"""What a person does in the browser, in the words that the tests use."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin

from playwright.sync_api import expect

from indexing.demo.scenes import Scene, TrueBox
from indexing.media.pictures import encode_picture
from tests.processes import wait_until

PATIENCE_MS = 120_000  # the first search of a run may wait for the kernels to compile
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    noteViolation(`${event.effectiveDirective} refused ${event.blockedURI} in ${event.documentURI}`)
)"""

COPY_PICTURE = """(png) => {
    const bytes = Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0));
    const picture = new Blob([bytes], { type: "image/png" });
    return navigator.clipboard.write([new ClipboardItem({ "image/png": picture })]);
}"""


@dataclass
class Clip:
    path: Path
    scene: Scene
    truth: list[TrueBox]

    @property
    def clearest(self):
        """The frame and whole-pixel box of the emblem, half way through its time in view."""
        middle = self.truth[len(self.truth) // 2]
        return middle.frame, [round(side) for side in middle.box]


def add_video(site, path, name=None, **fields):
    """Load a video through the API as the first user, and wait until it is indexed."""
    api = site.api("first")
    added = api.post("videos/", fields, files={"file": (name or path.name, path.read_bytes())})
    return api.wait(f"videos/{added.json()['id']}/")


def run_search(site, video, clip, **fields):
    frame, box = clip.clearest
    query = {"video": video["id"], "frame": frame, "box": ",".join(map(str, box)), **fields}
    api = site.api("first")
    return api.wait(f"searches/{api.post('searches/', query).json()['id']}/")


def box_of(locator):
    """Playwright's own gives None for what is still hidden, or is replaced as it is measured."""
    return wait_until(locator.bounding_box, f"the box of {locator}")


class Visitor:
    """A browser whose own time zone is far from the server's."""

    violations = []  # of the content security policy, by any visitor. A fixture checks them.

    def __init__(self, browser, url):
        self.is_chromium = browser.browser_type.name == "chromium"
        context = browser.new_context(
            viewport={"width": 1366, "height": 768},
            # With no GPU, a spinner takes much of a core.
            reduced_motion="reduce" if self.is_chromium else None,
            timezone_id="America/Los_Angeles",
            permissions=["clipboard-read", "clipboard-write"],
        )
        context.set_default_timeout(PATIENCE_MS)
        context.expose_function("noteViolation", lambda text: self.violations.append(text))
        context.add_init_script(REPORT_VIOLATIONS)
        self.url = url
        self.errors = []
        self._deleted = []
        self.page = context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._note_error)
        if not self.is_chromium:  # Firefox's console leaves out refused requests
            self.page.on("response", self._note_refusal)

    def _note_refusal(self, response):
        if response.status >= 400:
            self.errors.append(f"A status of {response.status} from {response.url}")

    def _note_error(self, message):
        if message.type != "error":
            return
        address = message.location["url"]
        if not ("status of 404" in message.text and any(p in address for p in self._deleted)):
            self.errors.append(f"{message.text} {address}")

    def will_delete(self, path):
        """A picture or a poll of what is under this path may be on its way, and be refused."""
        self._deleted.append(path)

    def expect_refusal(self, status):
        """Each refused request counts as an error. Account for exactly one."""
        # Playwright passes on the console's messages only during a call.
        wait_until(lambda: self.page.evaluate("true") and self.errors, "the refusal")
        (error,) = self.errors
        assert f"status of {status}" in error
        self.errors.clear()

    def sign_in(self, address, name, password):
        self.page.goto(urljoin(self.url, address))
        self.page.get_by_label("User name").fill(name)
        self.page.get_by_label("Password").fill(password)
        self.button("Sign in").click()
        expect(self.button("Account")).to_be_visible()
        self.page.wait_for_load_state()

    def button(self, name):
        return self.page.get_by_role("button", name=re.compile(rf"^{re.escape(name)}\b"))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    @property
    def frame(self):
        return int(self.page.locator("#frame-number").input_value())

    def go_to_frame(self, frame):
        number = self.page.get_by_role("spinbutton", name="Frame")
        expect(number).to_be_enabled()  # `press` does not wait for this
        number.press("ControlOrMeta+a")  # in Firefox, `fill` would add to the old number
        number.press_sequentially(str(frame))
        number.blur()
        self.wait_for_frame(frame)

    def wait_for_frame(self, frame):
        expect(self.page.locator("#frame-number")).to_have_value(str(frame))
        expect(self.page.locator("#viewport canvas")).to_be_visible()
        expect(self.page.locator("#search-hint")).not_to_have_text(re.compile("Loading|Pause"))

    def on_screen(self, x, y):
        canvas = self.page.locator("#viewport canvas").first
        bounds = box_of(canvas)
        scale = bounds["width"] / int(canvas.get_attribute("width"))
        return bounds["x"] + x * scale, bounds["y"] + y * scale

    def drag(self, start, end, button="left"):
        """From one of the picture's pixels to another."""
        start, end = self.on_screen(*start), self.on_screen(*end)
        self.page.mouse.move(*start)
        self.page.mouse.down(button=button)
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up(button=button)

    def draw(self, box):
        x, y, width, height = box
        self.drag((x, y), (x + width, y + height))

    @property
    def box(self):
        """The box that the page says is drawn."""
        width, height, x, y = re.findall(r"\d+", self.page.locator("#box-place").inner_text())
        return [int(x), int(y), int(width), int(height)]

    def copied(self, part):
        """The clipboard's text, once it holds this part."""

        def read():
            text = self.page.evaluate("navigator.clipboard.readText()")
            return part in text and text

        return wait_until(read, f"{part} to be copied")

    def paste(self, pixels):
        """Put a picture on the clipboard, as another program would, and press the keys."""
        self.page.evaluate(COPY_PICTURE, base64.b64encode(encode_picture(pixels, "png")).decode())
        self.press("ControlOrMeta+v")

    def drag_along_timeline(self, start, end):
        """Between two shares of its width."""
        track = box_of(self.page.locator("#timeline .lane-track").last)
        y = track["y"] + 2  # above the dots, on which no drag begins
        self.page.mouse.move(track["x"] + start * track["width"], y)
        self.page.mouse.down()
        self.page.mouse.move(track["x"] + end * track["width"], y, steps=3)
        self.page.mouse.up()

    def export_unredacted(self):
        """From the open dialog. Gives the zip's path, and comes back to the page."""
        self.page.get_by_label("Hide everyone but the subject").uncheck()
        self.button("Export with nobody hidden").click()
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name="Download").click()
        path = download.value.path()
        self.page.go_back()
        return path

    def results(self):
        """Wait for the search on this page to end. Returns its list of likely sightings."""
        expect(self.page.locator("#coverage")).to_contain_text("Searched")
        return self.page.locator("#likely .card")
