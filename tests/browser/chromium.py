"""Starts Chromium offline, and without the parts that no test sees."""

import re

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Even headless, each window would load these, which takes longer than our own pages do.
ADDRESS_BAR = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup"


def launch_chromium(playwright, path):
    # A second --disable-features replaces Playwright's own, which only a running browser tells.
    with playwright.chromium.launch(executable_path=path, args=OFFLINE) as plain:
        command = plain.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"]
    usual = re.search(r"--disable-features=\S+", command)[0]
    arguments = [*OFFLINE, f"{usual},{ADDRESS_BAR}"]
    return playwright.chromium.launch(executable_path=path, args=arguments)
