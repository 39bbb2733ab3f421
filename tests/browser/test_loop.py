import csv
import hashlib
import io
import json
import tarfile

from playwright.sync_api import expect

from tests import sounds
from tests.browser import steps
from tests.browser.steps import in_state, press
from tests.data import MODEL, radio, shared
from tests.live import eventually, fetch

READ, ANSWER = "I_conductor_012", "I_conductor_009"


def transcript(name):
    with shared("qxp-radio/clips.tsv").open() as table:
        rows = csv.DictReader(table, delimiter="\t")
        return next(row["sentence"] for row in rows if row["path"] == radio(name).name)


def download(page, title, sums):
    card = page.locator("section", has_text=title)
    with page.expect_download() as started:
        card.get_by_role("link", name="Download").click()
    content = started.value.path().read_bytes()
    assert f"{hashlib.sha256(content).hexdigest()}  {started.value.suggested_filename}" in sums
    with tarfile.open(fileobj=io.BytesIO(content)) as tar:
        return {each.name.rpartition("/")[2]: tar.extractfile(each).read() for each in tar}


def rows(table):
    return list(csv.DictReader(io.StringIO(table.decode()), delimiter="\t"))


def test_real_speech_goes_from_the_microphone_to_the_downloaded_archive(stack, phones):
    site = stack
    site.env["RIMAY_ASR_MODEL"] = MODEL
    site.start("asr", "trainer")
    speech = {name: sounds.decoded(radio(name)) for name in (READ, ANSWER)}

    chief = phones.open(site)
    chief.goto(site.setup_link)
    phones.picture(chief, "setup")
    steps.fill_account(chief, "kamachiq")
    press(chief, "Become the coordinator")
    phones.picture(chief, "overview-new")
    chief.get_by_role("link", name="Add prompts").click()
    for kind, text in [("Sentences", transcript(READ)), ("Questions", "¿Pitaq ñañayki?")]:
        chief.get_by_label(kind).check()
        chief.get_by_label("Type or paste").fill(text)
        press(chief, "See a preview")
        press(chief, "Add 1 new line")
        expect(chief.get_by_role("status")).to_contain_text("Added: 1")
    phones.picture(chief, "prompts")
    chief.get_by_role("link", name="Rules").click()
    chief.get_by_label("Days before").fill("0")
    press(chief, "Save")
    phones.picture(chief, "rules")

    for name, username, task in [(READ, "ñawiriq", "Read"), (ANSWER, "rimaq", "Answer")]:
        page = phones.open(site, microphone=speech[name])
        steps.sign_up(page, username)
        phones.picture(page, "consent")
        steps.agree(page)
        page.get_by_role("link", name=task, exact=True).click()
        in_state(page, "ready")
        phones.picture(page, f"{task}-ready")
        steps.record(page, len(speech[name]) / 16_000 - 0.5)
        in_state(page, "empty")
        steps.all_sent(page)
    page.get_by_role("link", name="My voice").click()
    phones.picture(page, "me")

    first, second = phones.open(site), phones.open(site)
    for page, username in [(first, "uyariq"), (second, "qillqaq")]:
        steps.sign_up(page, username)
        expect(page.get_by_role("heading", name="Before recording")).to_be_visible()
        chief.goto("/manage/people/")
        press(chief.get_by_role("form", name=username), "Validator")
        expect(chief.get_by_role("status")).to_contain_text(username)
    phones.picture(chief, "people")
    eventually(lambda: site.status()["queues"]["listening"] == 2)
    for page, clips in [(first, 2), (second, 1)]:
        page.goto("/listen/")
        for done in range(clips):
            steps.hear_out(page)
            phones.picture(page, f"listen-{done}")
            press(page, "Yes")
            expect(page.locator("#tally b")).to_have_text(str(done + 1))
        in_state(page, "empty")

    site.wait_for_drafts()
    first.get_by_role("link", name="Write").first.click()
    in_state(first, "ready")
    # An English model's draft would save nobody any time.
    expect(first.get_by_role("heading", name="Write what you hear")).to_be_visible()
    ((draft,),) = site.rows("SELECT text FROM validation_transcript")
    assert len(draft.split()) > 5
    phones.picture(first, "write")
    first.locator("#text").fill(transcript(ANSWER))
    first.keyboard.press("Control+Enter")
    in_state(first, "empty")
    second.goto("/write/")
    expect(second.locator("#text")).to_have_value(transcript(ANSWER))
    press(second, "Approve")
    in_state(second, "empty")

    chief.goto("/manage/")
    phones.picture(chief, "overview")
    press(chief, "Publish now")
    expect(chief.get_by_role("heading", name="Release 1.0")).to_be_visible()
    researcher = phones.open(site)
    researcher.goto("/")
    phones.picture(researcher, "home")
    researcher.get_by_role("link", name="Data").click()
    phones.picture(researcher, "downloads")
    sums = fetch(f"{site.url}/downloads/1/SHA256SUMS").decode()

    read = download(researcher, "Read speech", sums)
    (clip,) = rows(read["validated.tsv"])
    assert (clip["sentence"], clip["up_votes"]) == (transcript(READ), "2")
    spontaneous = download(researcher, "Spontaneous speech", sums)
    (answer,) = rows(spontaneous["ss-corpus-qxp.tsv"])
    assert (answer["prompt"], answer["transcription"]) == ("¿Pitaq ñañayki?", transcript(ANSWER))
    (silver,) = rows(spontaneous["silver-segments.tsv"])
    assert (silver["machine_text"], silver["model"]) == (draft, MODEL)
    assert [word["text"] for word in json.loads(silver["machine_words"])] == draft.split()

    released = {READ: read[clip["path"]], ANSWER: spontaneous[answer["audio_file"]]}
    for name, other in [(READ, ANSWER), (ANSWER, READ)]:
        middle = sounds.decoded(released[name])[16_000:-32_000]
        assert sounds.likeness(middle, speech[name]) > 0.85 > sounds.likeness(middle, speech[other])
    assert "Traceback" not in site.log.read_text()
    assert all(map(site.is_healthy, site.running))
    assert "rimaq" not in site.log.read_text()
