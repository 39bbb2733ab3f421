import os
import shutil
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests import sounds
from tests.browser.network import Signal
from tests.data import needs, shared
from tests.live import Site, eventually

expect.set_options(timeout=20_000)
# The shell is the same browser without its own windows, and starts far sooner.
CHROMIUMS = [os.environ.get("CHROMIUM", ""), "chromium-headless-shell", "chromium"]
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
        self.chromium = next(filter(None, map(shutil.which, CHROMIUMS)), None)
        needs(self.chromium, "chromium")

    def open(self, site, microphone=None, locale="en", allowed=True, profile=None, **device):
        """`profile` names a phone that keeps its data from one opening to the next."""
        flags = [*QUIET, "--use-fake-device-for-media-stream"]
        # The shell has no permissions for a microphone, only this answer to every request.
        flags.append("--use-fake-ui-for-media-stream" + ("" if allowed else "=deny"))
        if microphone is not None:
            file = self.folder / f"microphone-{len(self.browsers)}.wav"
            file.write_bytes(sounds.encoded(microphone))
            flags.append(f"--use-file-for-fake-audio-capture={file}")
        context = self.playwright.chromium.launch_persistent_context(
            self.folder / (profile or f"phone-{len(self.browsers)}"),
            executable_path=self.chromium,
            args=flags + getattr(site, "flags", []),
            base_url=site.url,
            locale=locale,
            permissions=["microphone"] if allowed else [],
            **{"viewport": {"width": 360, "height": 640}} | device,
        )
        self.browsers.append(context)
        page = context.pages[0]
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on(
            "console",
            lambda line: "Content Security" in line.text and self.errors.append(line.text),
        )
        return page

    def kill(self, profile):
        """End a browser as a flat battery does."""
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if str(self.folder / profile) in " ".join(process.cmdline()):
                    process.kill()
        eventually(
            lambda: (
                not any(
                    str(self.folder / profile) in " ".join(each.info["cmdline"] or [])
                    for each in psutil.process_iter(["cmdline"])
                )
            )
        )

    @staticmethod
    def picture(page, name):
        """Save the page at two widths, when RIMAY_SCREENSHOTS names a folder."""
        if folder := os.environ.get("RIMAY_SCREENSHOTS"):
            before = page.viewport_size
            page.set_viewport_size({"width": 1200, "height": 760})
            page.screenshot(path=Path(folder, f"{name}-wide.png"), full_page=True)
            page.set_viewport_size({"width": 360, "height": 640})
            page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)
            page.set_viewport_size(before)


@pytest.fixture
def phones(tmp_path):
    with sync_playwright() as playwright:
        phones = Phones(playwright, tmp_path)
        yield phones
        for browser in phones.browsers:
            with suppress(Error):
                browser.close()
    assert phones.errors == []


@pytest.fixture(scope="module")
def field(tmp_path_factory, migrated):
    """One site with the campaign's real prompts, for tests that each bring their own people."""
    site = Site(tmp_path_factory.mktemp("field"), migrated)
    site.run("import_prompts", shared("qxp-prompts/sentences.txt"))
    site.run("import_prompts", shared("qxp-prompts/questions.txt"), "--kind", "question")
    yield site.start()
    site.stop()


@pytest.fixture
def signal(field):
    signal = Signal(field)
    yield signal
    signal.close()
