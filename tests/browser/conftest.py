import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import sounds
from tests.data import needs

expect.set_options(timeout=20_000)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


class Phones:
    """Opens Chromium at a phone's size, with a sound as its microphone."""

    def __init__(self, playwright, folder):
        self.playwright, self.folder = playwright, folder
        self.browsers, self.errors = [], []
        self.chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        needs(self.chromium, "chromium")

    def open(self, site, microphone=None, locale="en", allowed=True):
        flags = [*QUIET, "--use-fake-device-for-media-stream"]
        if microphone is not None:
            file = self.folder / f"microphone-{len(self.browsers)}.wav"
            file.write_bytes(sounds.encoded(microphone))
            flags.append(f"--use-file-for-fake-audio-capture={file}")
        browser = self.playwright.chromium.launch(executable_path=self.chromium, args=flags)
        self.browsers.append(browser)
        context = browser.new_context(
            base_url=site.url,
            locale=locale,
            viewport={"width": 360, "height": 640},
            permissions=["microphone"] if allowed else [],
        )
        page = context.new_page()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on(
            "console",
            lambda line: "Content Security" in line.text and self.errors.append(line.text),
        )
        return page

    @staticmethod
    def picture(page, name):
        """Save the page at two widths, when RIMAY_SCREENSHOTS names a folder."""
        if folder := os.environ.get("RIMAY_SCREENSHOTS"):
            page.set_viewport_size({"width": 1200, "height": 760})
            page.screenshot(path=Path(folder, f"{name}-wide.png"), full_page=True)
            page.set_viewport_size({"width": 360, "height": 640})
            page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


@pytest.fixture
def phones(tmp_path):
    with sync_playwright() as playwright:
        phones = Phones(playwright, tmp_path)
        yield phones
        for browser in phones.browsers:
            browser.close()
    assert phones.errors == []
