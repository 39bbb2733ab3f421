"""The record and listen pages at 400 kbit/s with 400 ms of latency: `-m benchmarks.phone`."""

import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests import sounds
from tests.browser import steps
from tests.browser.conftest import Phones
from tests.browser.network import Signal
from tests.data import DATA
from tests.live import Site, eventually

SLOW = {"offline": False, "latency": 400, "downloadThroughput": 50_000, "uploadThroughput": 50_000}
# When the page was first ready, and how long each new prompt took to appear after a tap.
WATCH = """
window.waits = [];
addEventListener("click", () => (window.tapped = performance.now()), true);
new MutationObserver(() => {
    const text = document.getElementById("prompt")?.textContent;
    const state = document.getElementById("task")?.dataset.state;
    if (state === "ready") window.ready ??= performance.now();
    if (window.tapped && text !== window.shown) waits.push(performance.now() - tapped);
    window.shown = text;
}).observe(document, { subtree: true, childList: true, attributes: true });
"""
VALIDATOR = 2


def first_visit(phones: Phones, signal: Signal, signed_in: Page, path: str) -> Page:
    page = phones.open(signal, microphone=sounds.talk())
    page.context.add_cookies(signed_in.context.cookies())
    page.add_init_script(WATCH)
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", SLOW)
    signal.log.clear()
    page.goto(path)
    steps.in_state(page, "ready")
    steps.is_kept_for_offline(page)
    page.wait_for_timeout(3000)
    size = sum(size for _, url, _, size in signal.log if "/audio/" not in url)
    print(f"{path:9} ready in {page.evaluate('ready'):.0f} ms; {size / 1000:.1f} KB and clips")
    return page


def report_waits(page: Page) -> None:
    waits = page.evaluate("waits")
    print(f"{'':9} next one: median {statistics.median(waits):.0f} ms, worst {max(waits):.0f} ms")


with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    site, phones = Site(Path(folder)), Phones(playwright, Path(folder))
    site.run("import_prompts", DATA / "qxp-prompts/sentences.txt")
    site.run("import_prompts", DATA / "qxp-prompts/questions.txt", "--kind", "question")
    signal = Signal(site.start())
    try:
        speaker = steps.ready_to_record(phones, site, "rimaq")
        page = first_visit(phones, signal, speaker, "/read/")
        for _ in range(6):
            steps.record(page, 4.5)
        report_waits(page)
        steps.all_sent(page)
        eventually(lambda: site.status()["queues"]["listening"] == 6)

        page.context.close()
        listener = steps.ready_to_record(phones, site, "uyariq")
        site.give_role("uyariq", VALIDATOR)
        page = first_visit(phones, signal, listener, "/listen/")
        for _ in range(5):
            steps.hear_out(page)
            steps.press(page, "Yes")
        page.wait_for_timeout(500)
        report_waits(page)
    finally:
        for browser in phones.browsers:
            browser.close()
        site.process.terminate()
        site.process.wait()
