import gzip

import numpy as np
import pytest
from playwright.sync_api import expect

from community.models import Role
from tests import sounds
from tests.browser import steps
from tests.browser.steps import in_state, press, ready_to_record
from tests.live import eventually

TAKES = """
    SELECT prompt_text, is_repeated, duration_ms, original FROM recordings_recording
    JOIN community_account ON taken_by_id = community_account.id WHERE username = ?
"""


def test_a_newcomer_records_on_the_fourth_screen_with_two_taps_and_little_data(
    phones, field, signal
):
    page, screens, hosts = phones.open(signal, microphone=sounds.talk()), [], set()
    page.on("framenavigated", lambda frame: screens.append(frame.url.removeprefix(signal.url)))
    page.context.on(
        "request", lambda request: hosts.add(request.url.removeprefix("blob:").split("/")[2])
    )
    steps.sign_up(page, "musuq")
    steps.agree(page)
    in_state(page, "ready")
    said = page.locator("#prompt").inner_text()
    steps.record(page, 1)
    expect(page.locator("#prompt")).not_to_have_text(said)
    assert screens == ["/", "/accounts/signup/", "/consent/", "/read/"]
    assert eventually(lambda: field.rows(TAKES, "musuq"))[0][0] == said
    assert hosts == {signal.url.removeprefix("http://")}
    installability = page.context.new_cdp_session(page).send("Page.getInstallabilityErrors")
    assert installability["installabilityErrors"] == []

    field.give_role("musuq", Role.VALIDATOR)
    cookies = page.context.cookies()
    page.context.close()
    for path in ("/read/", "/listen/"):
        fresh = phones.open(signal)
        fresh.context.add_cookies(cookies)
        signal.log.clear()
        fresh.goto(path)
        steps.is_kept_for_offline(fresh)
        received = [(url, size) for _, url, _, size in signal.log if "/audio/" not in url]
        assert sum(size for _, size in received) <= 60_000, "\n".join(map(str, received))
        fresh.context.close()


def test_skip_report_play_redo_and_delete_by_keyboard(phones, field):
    page = ready_to_record(phones, field, "keys")
    prompt = page.locator("#prompt")
    for keys in (["s"], ["Shift+Tab", "Shift+Tab", "Enter", "Shift+Tab", "Enter"]):
        before = prompt.inner_text()
        for key in keys:
            page.keyboard.press(key)
        expect(prompt).not_to_have_text(before)
    said = prompt.inner_text()
    for key in ("Space", "r"):
        page.keyboard.press(key)
        in_state(page, "recording")
        expect(prompt).to_have_text(said)
        steps.until(page, "document.getElementById('level').value > -30")
        page.wait_for_timeout(1000)
        page.keyboard.press("Space")
        in_state(page, "ready")
    page.keyboard.press("p")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    steps.all_sent(page)
    assert [row[0] for row in field.rows(TAKES, "keys")] == [said]

    page.get_by_role("link", name="My voice").press("Enter")
    page.get_by_role("button", name="Delete").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your recordings will appear here")).to_be_visible()


@pytest.mark.parametrize(
    ("name", "microphone", "hint", "is_kept"),
    [
        ("silent", sounds.room(10), "could not hear a voice", False),
        ("quiet", sounds.talk() / 40, "very quiet", True),
        ("loud", np.clip(sounds.talk() * 12, -1, 1), "very loud", True),
    ],
    ids=["silent", "quiet", "loud"],
)
def test_a_poor_take_gets_a_kind_hint_at_once(phones, field, name, microphone, hint, is_kept):
    page = ready_to_record(phones, field, name, microphone=microphone)
    said = page.locator("#prompt").inner_text()
    press(page, "Test the microphone")
    expect(page.get_by_text(hint)).to_be_visible()
    page.keyboard.press("Tab")
    page.locator("#go").click()
    in_state(page, "recording")
    page.wait_for_timeout(2000)
    page.locator("#go").click()
    in_state(page, "ready")
    expect(page.get_by_text(hint).last).to_be_visible()
    assert (
        (page.locator("#prompt").inner_text() != said)
        == page.locator("#last").is_visible()
        == is_kept
    )


def test_neither_end_of_a_take_is_lost_and_the_sound_is_unprocessed(phones, field):
    # Wherever the take begins, it holds gaps that show the room, and none that passes for a pause.
    syllable = np.concatenate([0.2 * np.sin(np.arange(3840) / 9), sounds.room(0.11)])
    page = ready_to_record(phones, field, "ends", microphone=np.tile(syllable, 40).astype("f4"))
    page.evaluate("""() => {
        const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (wanted) => (window.stream = await ask(wanted));
    }""")
    page.locator("#go").click()
    in_state(page, "recording")
    cued = page.evaluate("performance.now()")
    page.wait_for_timeout(1500)
    stopped = page.evaluate("performance.now()")
    page.locator("#go").click()
    expect(page.get_by_text("The end may be missing")).to_be_visible()
    settings = page.evaluate("stream.getAudioTracks()[0].getSettings()")
    assert not any(
        settings[each] for each in ("autoGainControl", "echoCancellation", "noiseSuppression")
    )
    assert eventually(lambda: field.rows(TAKES, "ends"))[0][2] > stopped - cued + 1000


def test_a_blocked_microphone_an_unfit_browser_and_a_full_phone_each_get_a_next_step(phones, field):
    page = ready_to_record(phones, field, "blocked", allowed=False)
    page.locator("#go").click()
    expect(page.get_by_role("alert")).to_contain_text("allow the microphone")
    page.evaluate("Object.defineProperty(navigator, 'userAgent', {value: 'Android; wv) FBAV/400'})")
    page.locator("#go").click()
    expect(page.get_by_role("alert")).to_contain_text("open the page in Chrome")
    page.add_init_script("navigator.storage.estimate = async () => ({quota: 1e6, usage: 9e5})")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("This phone is full")


def test_someone_who_does_not_read_listens_and_repeats(phones, site):
    site.start("demo")
    chief = phones.open(site, microphone=sounds.talk())
    chief.goto("/")
    press(chief, "Coordinator")
    chief.get_by_role("link", name="Spoken").click()
    for label in ("Mamay t'antata rantin.", "The consent text"):
        row = chief.get_by_role("listitem").filter(has_text=label)
        press(row, "Record")
        expect(row.get_by_role("button", name="Stop")).to_be_visible()
        chief.wait_for_timeout(1200)
        press(row, "Stop")
        expect(row.get_by_role("button", name="Play")).to_be_visible()

    page = phones.open(site, microphone=sounds.talk())
    steps.sign_up(page, "uyariq")
    page.locator("#instructions").click()
    expect(page.locator("#instructions")).to_contain_class("playing")
    page.get_by_label("Prefers listening").check()
    press(page, "Say yes aloud")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    page.wait_for_timeout(1200)
    steps.agree(page)
    page.get_by_role("link", name="Read", exact=True).click()
    in_state(page, "ready")
    expect(page.locator("#prompt")).to_have_text("Mamay t'antata rantin.")
    if "playing" not in page.locator("#hear").get_attribute("class"):
        page.locator("#hear").click()
    page.wait_for_timeout(500)
    steps.record(page, 1)
    in_state(page, "empty")
    steps.all_sent(page)
    page.goto("/me/")
    page.get_by_role("link", name="My details").click()
    assert (
        page.request.get(page.locator("audio").get_attribute("src")).headers["content-type"]
        == "audio/mpeg"
    )

    def has_a_clip():
        """It is offered once the worker has made its MP3."""
        chief.reload()
        chief.locator("#task:is([data-state=ready], [data-state=empty])").wait_for()
        return chief.locator("#task[data-state=ready]").count()

    for who in ("Validator 1", "Validator 2"):
        with chief.expect_navigation():
            press(chief, who)
        eventually(has_a_clip)
        steps.hear_out(chief)
        chief.get_by_label("By ear").check()
        in_state(chief, "empty")
        chief.get_by_label("By ear").uncheck()
        steps.hear_out(chief)
        press(chief, "Yes")
        in_state(chief, "empty")
        steps.all_sent(chief)
    press(chief, "Coordinator")
    press(chief, "Publish now")
    with chief.expect_download() as download:
        chief.get_by_role("link", name="Download").click()
    assert b"\tqxp\tlisten-and-repeat\n" in gzip.decompress(download.value.path().read_bytes())
