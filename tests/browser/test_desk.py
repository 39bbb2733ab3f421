import base64
import csv
import io
import os
import re
import tarfile

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks import keystrokes
from community.models import Role
from speech import audio
from tests import sounds
from tests.browser import steps
from tests.browser.steps import in_state
from tests.data import ROOT, TINY_MODEL, shared, size
from tests.live import Site, eventually

LAPTOP = {"viewport": {"width": 1200, "height": 760}}
PHONE = {"has_touch": True, "is_mobile": True}
# Nobody need wait while a test listens to ten minutes.
HURRY = """const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
  if (location.pathname === "/listen/") this.playbackRate = 16;
  window.playing = this;
  return play.call(this);
};"""
UPLOAD = """async (bytes) => {
  const { call, get } = %s;
  const [{ id: speaker }] = await get("speakers/");
  const [{ id: prompt }] = await get("prompts/next/", { kind: "question", speaker });
  const audio = Uint8Array.from(atob(bytes), (each) => each.charCodeAt()).buffer;
  await call("PUT", `recordings/${crypto.randomUUID()}/`, { speaker, prompt, audio });
}"""


@pytest.fixture(scope="module")
def office(migrated, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("office"), migrated)
    site.env["RIMAY_ASR_MODEL"] = os.environ.get("RIMAY_TEST_MODEL", str(TINY_MODEL))
    site.run("import_prompts", shared("qxp-prompts/questions.txt"), "--kind", "question")
    site.run("import_prompts", shared("qxp-prompts/sentences.txt"))
    site.rows("UPDATE community_language SET waiting_days = 0")
    # The random model writes these too.
    site.rows("UPDATE community_language SET alphabet = alphabet || ' b c d e f g j o v x z'")
    yield site.start()
    site.stop()
    assert "Traceback" not in site.log.read_text()


SECONDS = size(65, 300)


def long_answer(chapter):
    """Return a chapter's sound, and its sentences by the millisecond of their middle."""
    with shared("qxp-radio/clips.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if chapter in row["path"]]
    parts, said = [], {}
    for row in rows:
        if (start := sum(map(len, parts)) // 16) < 1000 * SECONDS:
            parts.append(sounds.decoded(shared("qxp-radio/clips") / row["path"]))
            said[start + len(parts[-1]) // 32] = row["sentence"]
    assert sum(map(len, parts)) >= SECONDS * audio.RATE
    return np.concatenate(parts), said


def validator(phones, site, name, **device):
    page = phones.open(site, **device)
    page.add_init_script(HURRY)
    steps.sign_up(page, name)
    expect(page.get_by_role("heading", name="Before recording")).to_be_visible()
    site.give_role(name, Role.VALIDATOR)
    return page


def uploaded(phones, site, name, samples):
    """Return the answer's id, once its drafts are there."""
    page = phones.open(site)
    steps.sign_up(page, name)
    steps.agree(page)
    content = base64.b64encode(sounds.encoded(samples)).decode()
    page.evaluate(UPLOAD % steps.module("api"), content)
    site.rows("UPDATE community_speaker SET split = 'train'")
    site.wait_for_drafts()
    return site.rows("SELECT max(id) FROM recordings_recording")[0][0]


def waiting(site, answer, state):
    query = "SELECT start_ms, end_ms FROM recordings_segment WHERE recording_id = ?"
    return site.rows(f"{query} AND text_state = ? ORDER BY start_ms", answer, state)


def each_task(page, site, answer, state):
    """Yield each segment's span once the desk shows it. The caller is to send it."""
    while spans := waiting(site, answer, state):
        in_state(page, "ready")
        expect(page.locator("#saved")).to_have_text("Saved.")
        done = page.locator("#tally b").text_content()
        yield spans[0]
        expect(page.locator("#tally b")).not_to_have_text(done)
    in_state(page, "empty")


def clear(page, site, answer, play, yes):
    page.goto("/listen/")
    in_state(page, "ready")
    expect(page.locator("#yes")).to_be_disabled()
    play()
    for done in range(len(waiting(site, answer, "missing"))):
        in_state(page, "heard")
        yes()
        expect(page.locator("#tally b")).to_have_text(str(done + 1))
    eventually(lambda: site.status()["queues"]["listening"] == 0)
    page.goto("/write/")


def within(said, start, end):
    return " ".join(text for middle, text in said.items() if start <= middle < end) or "[noise]"


def released(site, answer):
    site.run("release", "--output", folder := site.folder / f"release-{answer}")
    with tarfile.open(next(folder.glob("sps-*.tar.gz"))) as tar:
        files = {each.name.rpartition("/")[2]: tar.extractfile(each).read() for each in tar}
    table = csv.DictReader(io.StringIO(files["ss-corpus-qxp.tsv"].decode()), delimiter="\t")
    row = list(table)[-1]
    return row["transcription"], sounds.decoded(files[row["audio_file"]])


def test_a_long_answer_goes_from_upload_to_gold_by_keyboard_alone(office, phones):
    samples, said = long_answer("_II_")
    answer = uploaded(phones, office, "rimaq", samples)
    # A random model's drafts would rightly be hidden.
    office.rows("UPDATE validation_transcript SET confidence = 1")
    writer, reviewer = (validator(phones, office, name, **LAPTOP) for name in ("huk", "iskay"))
    press, text = writer.keyboard.press, writer.locator("#text")
    clear(writer, office, answer, lambda: press("Space"), lambda: press("1"))

    in_state(writer, "ready")
    expect(writer.locator("#saved")).to_have_text("Saved.")
    draft, parts = text.input_value(), writer.locator("#part").text_content()
    press("Control+d")
    press("Escape")
    expect(writer.locator("#mirror .now")).to_be_visible()
    assert writer.evaluate("[playing.playbackRate, playing.preservesPitch]") == [0.7, True]
    steps.until(writer, "playing.currentTime > 2.5")
    phones.picture(writer, "desk-playing")
    press("Escape")
    press("Control+k")
    expect(writer.locator("#part")).not_to_have_text(parts)
    in_state(writer, "ready")
    assert draft != text.input_value() == draft[: len(text.input_value())]
    press("Control+j")
    expect(writer.locator("#part")).to_have_text(parts)
    expect(text).to_have_value(draft)

    for start, end in each_task(writer, office, answer, "missing"):
        press("Control+a")
        writer.keyboard.insert_text(within(said, start, end))
        if start == 0:
            writer.keyboard.type(" escuela")
            press("Control+e")
            press("Control+u")
            expect(writer.locator("#saved")).to_have_text("Saved.")
            writer.reload()
            expect(text).to_have_value(re.compile(r" \{escuela\} \[unclear\]$"))
            expect(text).to_be_focused()
        press("Control+Enter")

    reviewer.goto("/write/")
    for start, _ in each_task(reviewer, office, answer, "proposed"):
        if start == 0:
            expect(reviewer.locator("#changed ins").last).to_contain_text("{escuela}")
            phones.picture(reviewer, "desk-review")
            for key in ["Control+ArrowRight"] * 3 + ["Control+p", "Tab", "Enter"]:
                reviewer.keyboard.press(key)
            expect(reviewer.locator("#text")).to_have_value(re.compile(r"\[private\]"))
        reviewer.keyboard.press("Control+Enter")

    transcription, sound = released(office, answer)
    ((start, end),) = office.rows("SELECT start_ms, end_ms FROM recordings_privatespan")
    span = slice(16 * (start + 40), 16 * (end - 40))
    assert np.abs(sound[span]).max() < 1e-4 < 0.02 < np.abs(samples[span]).max()
    assert transcription.count("[private]") == 1
    assert transcription.endswith(keystrokes.tidy(list(said.values())[-1]))


def test_a_long_answer_goes_from_upload_to_gold_by_touch_on_a_phone(office, phones):
    samples, said = long_answer("_I_")
    answer = uploaded(phones, office, "willaq", samples)
    writer, reviewer = (validator(phones, office, name, **PHONE) for name in ("kimsa", "tawa"))
    clear(writer, office, answer, writer.locator("#go").tap, writer.locator("#yes").tap)
    text = writer.locator("#text")

    for start, end in each_task(writer, office, answer, "missing"):
        text.tap()
        text.fill(wanted := within(said, start, end))
        if start == 0:
            expect(writer.locator("#saved")).to_have_text("Saved.")
            word = writer.locator("#mirror span").nth(4)
            box = word.bounding_box()
            writer.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            expect(word).to_have_class(re.compile("chosen"))
            steps.until(writer, "playing.paused && playing.currentTime < playing.duration / 2")
            assert writer.evaluate("playing.played.length")
            phones.picture(writer, "desk-touch")
            writer.locator("#private").tap()
            phones.picture(writer, "desk-private")
            writer.get_by_role("button", name="Make it private").tap()
            writer.locator("#spans button").tap()
            expect(writer.locator("#spans button")).to_have_count(0)
            text.fill(f"{wanted} ")
            writer.get_by_role("button", name="ñ", exact=True).tap()
            writer.keyboard.type("uqa t")
            writer.get_by_role("button", name="'", exact=True).tap()
            writer.keyboard.type("anta imayn")
            writer.locator("#offers button", has_text=re.compile("imayna$")).tap()
            expect(text).to_have_value(f"{wanted} ñuqa t'anta imayna ")
            expect(text).to_be_focused()
        writer.locator("#go").tap()

    reviewer.goto("/write/")
    for _ in each_task(reviewer, office, answer, "proposed"):
        reviewer.locator("#go").tap()
    assert "ñuqa t'anta imayna" in released(office, answer)[0]
    reviewer.get_by_role("link", name="All answers").tap()
    phones.picture(reviewer, "answers")
    reviewer.locator("main .list a").first.tap()
    reviewer.locator("summary").first.tap()
    phones.picture(reviewer, "whole-answer")


FILL = """
from benchmarks import keystrokes
from tests import factories as make
from tests.data import shared
from recordings.models import Prompt
from validation.models import Transcript
texts = [s for t in sorted(shared("qxp-tables").glob("*.tsv")) for s in keystrokes.sentences(t)]
done = make.cleared()
make.gold(done, "x")
Transcript.objects.filter(kind="gold").update(text=" ".join(texts))
Prompt.objects.update(is_retired=True)
who = make.actor()
for draft, _ in keystrokes.drafts(shared("qxp-scoring"))[-3:]:
    make.silver(make.cleared(who, seconds=5, of=done.recording.prompt), draft)
"""


def filled(site, code):
    site.env["PYTHONPATH"] = str(ROOT)
    site.start().run("shell", "--no-imports", "-c", code)
    return site


def test_the_simulated_transcribers_keys_do_the_same_in_the_browser(site, phones):
    page = validator(phones, filled(site, FILL), "pisqa", **LAPTOP)
    page.goto("/write/")
    lexicon, text = keystrokes.lexicon_of(shared("qxp-tables")), page.locator("#text")
    pressed = set()
    for draft, wanted in keystrokes.drafts(shared("qxp-scoring"))[-3:]:
        expect(text).to_have_value(draft)
        for keys in keystrokes.corrected(draft, wanted, lexicon):
            expect(page.locator("#saved")).to_have_text("Saved.")
            pressed.update(keys)
            for key in keys:
                (page.keyboard.press if len(key) > 1 else page.keyboard.type)(key)
        expect(text).to_have_value(wanted)
        page.keyboard.press("Control+Enter")
    assert {"Enter", "1"} <= pressed


def test_what_is_typed_without_signal_survives_and_the_desk_knows_the_sounds_times(site, phones):
    filled(site, "from tests import factories as make; make.cleared(seconds=70)")
    page = validator(phones, site, "suqta", service_workers="block")
    page.goto("/write/")
    expect(page.locator("#saved")).to_have_text("Saved.")
    page.context.set_offline(True)
    page.locator("#text").fill("mana señalniyuq")
    expect(page.locator("#saved")).to_have_text("Kept on this phone")
    page.goto("about:blank")
    page.context.set_offline(False)
    page.goto("/write/")
    expect(page.locator("#text")).to_have_value("mana señalniyuq")

    (original,) = site.folder.glob("data/**/originals/*/*")
    whole = sounds.decoded(original)
    for pk, start, end in site.rows("SELECT id, start_ms, end_ms FROM recordings_segment"):
        heard = page.evaluate(f"""async () => {{
          const sound = new {steps.module("sound")}.Sound();
          const mp3 = await (await fetch("/api/segments/{pk}/audio/")).blob();
          await sound.load(mp3, {{ start_ms: {start}, end_ms: {end} }}, []);
          return [...sound.samples.slice(32000, 64000).filter((_, at) => at % 2 === 0)];
        }}""")
        around = whole[16 * (start + 800) : 16 * (start + 2200)]
        assert abs(np.correlate(around, heard).argmax() / 16 - 200) <= 40


def test_a_no_has_a_reason_and_a_slip_is_undone_even_without_signal(site, phones):
    filled(site, "from tests import factories; factories.recording(); factories.recording()")
    page = validator(phones, site, "qanchis")
    page.goto("/listen/")
    steps.hear_out(page)
    steps.press(page, "No")
    phones.picture(page, "listen-why")
    steps.press(page, "It is too quiet")
    expect(page.locator("#tally b")).to_have_text("1")
    in_state(page, "heard")
    page.context.set_offline(True)
    phones.picture(page, "listen-undo")
    page.keyboard.press("1")
    expect(page.locator("#tally b")).to_have_text("2")
    steps.press(page, "Undo")
    steps.press(page, "No")
    steps.press(page, "They say other words")
    page.context.set_offline(False)
    votes = "SELECT yes, reason FROM validation_vote ORDER BY segment_id"
    eventually(lambda: site.rows(votes) == [(0, "quiet"), (0, "misread")])
