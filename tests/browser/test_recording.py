import pytest
from playwright.sync_api import expect

from tests import sounds
from tests.browser import steps
from tests.browser.steps import in_state, press
from tests.live import Site


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("demo")).start("demo")
    yield site
    site.stop()


def reading(phones, demo, username, **options):
    page = phones.open(demo, **{"microphone": sounds.voice(10)} | options)
    steps.sign_up(page, username)
    steps.agree(page)
    in_state(page, "ready")
    return page


def test_a_sentence_is_skipped_reported_redone_played_and_sent_by_keyboard(phones, demo):
    page = reading(phones, demo, "keys")
    prompt = page.locator("#prompt")
    skipped = prompt.inner_text()
    page.keyboard.press("s")
    expect(prompt).not_to_have_text(skipped)
    reported = prompt.inner_text()
    press(page, "Report")
    phones.picture(page, "report")
    press(page, "hard to pronounce")
    expect(prompt).not_to_have_text(reported)
    for key in ("Space", "r"):
        page.keyboard.press(key)
        in_state(page, "recording")
        page.wait_for_function("() => document.getElementById('level').value > -30")
        phones.picture(page, "recording")
        page.wait_for_timeout(1000)
        page.keyboard.press("Space")
        in_state(page, "review")
    page.keyboard.press("p")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.keyboard.press("Space")
    expect(page.locator("#tally b")).to_have_text("1")

    page.get_by_role("link", name="My voice").click()
    expect(page.locator("[data-audio]")).to_have_count(1)
    press(page, "Delete")
    phones.picture(page, "delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_text("Your recordings will appear here")).to_be_visible()
    press(page, "Coordinator")
    page.goto("/manage/reports/")
    phones.picture(page, "reports")
    expect(page.get_by_text(reported)).to_be_visible()


def test_a_take_outlives_a_lost_connection(phones, demo):
    page = reading(phones, demo, "signal")
    steps.record(page, 1)
    page.route("**/api/recordings/*/", lambda route: route.abort(), times=1)
    press(page, "Send")
    expect(page.get_by_role("alert")).to_contain_text("no connection")
    with page.expect_response("**/api/recordings/*/"):
        press(page, "Send")
    expect(page.locator("#tally b")).to_have_text("1")


def test_silence_is_refused_kindly(phones, demo):
    page = reading(phones, demo, "quiet", microphone=sounds.room(10))
    steps.record(page, 1)
    press(page, "Send")
    expect(page.get_by_role("alert")).to_contain_text("could not hear a voice")
    in_state(page, "ready")


def test_a_blocked_microphone_or_an_unfit_browser_gets_a_next_step(phones, demo):
    page = reading(phones, demo, "blocked", allowed=False)
    press(page, "Record")
    expect(page.get_by_role("alert")).to_contain_text("allow the microphone")
    page.add_init_script("delete window.MediaRecorder")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("open the page in Chrome")
