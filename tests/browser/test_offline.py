import base64
import hashlib

import numpy as np
from playwright.sync_api import expect

from community.models import Role
from tests import sounds
from tests.browser import steps
from tests.browser.steps import in_state, module, press, ready_to_record
from tests.data import size
from tests.live import eventually

HELD = f"""async () => {{
    const takes = {module("takes")};
    return Promise.all((await takes.all()).map(async (take) => {{
        const sound = await (await takes.soundOf(take.id)).arrayBuffer();
        return [take.id, Array.from(new Uint8Array(await crypto.subtle.digest("SHA-256", sound)))];
    }}));
}}"""
ARRIVED = """
    SELECT recording.uuid, speaker.name, prompt_text, original, duration_ms
    FROM recordings_recording recording JOIN community_speaker speaker ON speaker_id = speaker.id
    JOIN community_account account ON taken_by_id = account.id WHERE username = ?
"""


def held(page):
    return {id.replace("-", ""): bytes(digest).hex() for id, digest in page.evaluate(HELD)}


def arrived(site, username):
    files = site.folder / "data" / "files"
    return {
        row[0]: hashlib.sha256((files / row[3]).read_bytes()).hexdigest()
        for row in site.rows(ARRIVED, username)
    }


def stocked(page, signal):
    steps.is_kept_for_offline(page)
    eventually(lambda: sum("kind=question" in url and "by_ear" in url for _, url, *_ in signal.log))
    page.wait_for_timeout(300)


def add_long_answer(page, sound):
    """Put an answer on the phone as the recorder does, without waiting twenty minutes for it."""
    page.evaluate(
        f"""async (encoded) => {{
            const sound = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
            const [speaker] = await {module("speakers")}.list();
            const stock = {module("stock")}.promptsFor({{by_ear: false}}, "question");
            const [{{id, text}}] = (await stock.read()).items;
            const fields = {{speaker: speaker.id, name: speaker.name, prompt: id, text}};
            await {module("takes")}.make({{...fields, isRepeated: false}}, async (keep) => {{
                for (let at = 0; at < sound.length; at += 8000) {{
                    keep(new Blob([sound.slice(at, at + 8000)]));
                }}
                return {{elapsedMs: 1_200_000}};
            }});
        }}""",
        base64.b64encode(sound).decode(),
    )


def test_takes_by_three_speakers_outlive_no_signal_a_kill_and_a_bad_connection(
    phones, field, signal
):
    page = ready_to_record(phones, signal, "puriq", profile="shared")
    stocked(page, signal)
    signal.is_on = False
    page.goto("/phone/")
    steps.until(page, "document.getElementById('prompts-held').textContent >= 200 + 150")
    page.goto("/read/")
    for name in ("Hatun mama", "Machu"):
        in_state(page, "ready")
        page.locator("#speaker").click()
        page.get_by_role("link", name="Another person").click()
        page.get_by_label("Their name").fill(name)
        steps.agree(page)

    made = []
    for name, count in [("", 10), ("Hatun mama", 20), ("Machu", 15), ("", 5)]:
        in_state(page, "ready")
        page.locator("#speaker").click()
        press(page.get_by_role("dialog"), name or "puriq")
        expect(page.locator("#speaker-name")).to_have_text(name or "puriq")
        expect(page.locator("#last")).to_be_hidden()
        for _ in range(size(count // 5, count)):
            made.append((name, page.locator("#prompt").inner_text()))
            steps.record(page, 0.6)
            expect(page.locator("#unsent")).to_have_text(str(len(made) + 2))
    add_long_answer(page, sounds.encoded(np.tile(sounds.talk(20), 60), "mp3"))
    expected = held(page)
    assert len(expected) == len(made) + 1

    phones.kill("shared")
    page = phones.open(signal, profile="shared")
    page.goto("/phone/")
    expect(page.locator("#takes > li")).to_have_count(len(expected))
    phones.picture(page, "phone-waiting")
    signal.is_on, signal.losses = True, 0.2
    steps.all_sent(page, 240)

    assert min(signal.lost.values()) >= 5
    assert arrived(field, "puriq") == expected
    rows = field.rows(ARRIVED, "puriq")
    assert sorted(row[1:3] for row in rows if row[4] < 30_000) == sorted(made)
    assert round(max(row[4] for row in rows) / 1000) == 1200
    assert max(sent for _, _, sent, _ in signal.log) < 140_000
    expect(page.locator("#arrived")).to_have_text(str(len(expected)))


def test_an_interrupted_take_and_a_refused_one_stay_on_the_phone(phones, field, signal):
    page = ready_to_record(phones, signal, "pitisqa")
    signal.is_on = False
    steps.record(page, 1)
    (first,) = page.evaluate(f"async () => (await {module('takes')}.all()).map((take) => take.id)")
    page.evaluate(f"async (id) => {module('takes')}.update(id, {{elapsedMs: 9000}})", first)
    page.locator("#go").click()
    in_state(page, "recording")
    page.wait_for_timeout(2500)
    signal.is_on = True
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/phone/")
    expect(page.get_by_text("wrong speed")).to_be_visible()
    expect(page.get_by_text("was interrupted").last).to_be_visible()
    phones.picture(page, "phone-stuck")
    page.reload()
    expect(page.locator("#takes > li")).to_have_count(2)
    expected = held(page)
    for left in (1, 0):
        page.get_by_role("button", name="Send").first.click()
        expect(page.locator("#takes > li")).to_have_count(left)
    assert arrived(field, "pitisqa") == expected


def test_a_take_outlives_an_expired_sign_in_and_the_next_person_neither_hears_nor_adopts_it(
    phones, field, signal
):
    page = ready_to_record(phones, signal, "ñawpaq")
    stocked(page, signal)
    signal.is_on = False
    steps.record(page, 1)
    expected = held(page)
    page.context.clear_cookies(name="sessionid")
    page.goto("/phone/")
    signal.is_on = True
    expect(page.get_by_role("alert")).to_contain_text("sign in again", timeout=40_000)

    steps.sign_up(page, "qatiq")
    steps.agree(page)
    stocked(page, signal)
    signal.is_on = False
    steps.all_sent(page)
    page.goto("/read/")
    expect(page.locator("#speaker-name")).to_have_text("qatiq")
    signal.is_on = True
    assert arrived(field, "qatiq") == arrived(field, "ñawpaq") == {}

    page.goto("/me/")
    press(page, "Sign out")
    steps.sign_in(page, "ñawpaq")
    steps.all_sent(page)
    assert arrived(field, "ñawpaq") == expected


def test_a_batch_of_clips_is_checked_without_signal(phones, field, signal):
    field.rows("UPDATE recordings_recording SET state = 'removed'")
    speaker = ready_to_record(phones, field, "rimaq")
    for _ in range(3):
        steps.record(speaker, 0.6)
    steps.all_sent(speaker)
    unready = "SELECT 1 FROM recordings_recording WHERE mp3 = '' AND state = 'open'"
    eventually(lambda: not field.rows(unready))
    page = phones.open(signal)
    steps.sign_up(page, "qhawaq")
    eventually(lambda: field.rows("SELECT 1 FROM community_account WHERE username = 'qhawaq'"))
    field.give_role("qhawaq", Role.VALIDATOR)
    page.goto("/listen/")
    steps.is_kept_for_offline(page)
    steps.until(page, f"await {module('store')}.db.count('sounds') >= 3")

    signal.is_on = False
    page.goto("/listen/")
    for done in range(3):
        steps.hear_out(page)
        page.keyboard.press("1")
        expect(page.locator("#unsent")).to_have_text(str(done + 1))
    signal.is_on, signal.losses = True, 0.3
    steps.all_sent(page)
    votes = "SELECT yes FROM validation_vote JOIN community_account a ON voter_id = a.id"
    assert field.rows(f"{votes} WHERE username = 'qhawaq'") == [(1,)] * 3


def test_leaving_deletes_what_the_phone_holds_for_the_account(phones, field):
    page = ready_to_record(phones, field, "ripuq")
    page.goto("/me/leave/")
    page.get_by_label("Yes, I am sure").check()
    press(page, "Delete")
    expect(page.get_by_role("status")).to_contain_text("Deleted")
    steps.until(page, "!(await indexedDB.databases()).length")
