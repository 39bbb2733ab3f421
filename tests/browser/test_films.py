import pysubs2
from playwright.sync_api import expect

from tests import films
from tests.browser import axe, steps
from tests.browser.steps import press
from tests.data import SPANISH_MODEL

SHOWING = "[...document.querySelector('video').textTracks[0].activeCues].map((each) => each.text)"


def test_a_film_is_subtitled_as_it_plays_and_a_speaker_corrects_it(site, phones, translator):
    site.env["RIMAY_SPANISH_MODEL"] = SPANISH_MODEL
    site.env |= {"RIMAY_TRANSLATOR": str(translator), "OMP_NUM_THREADS": "1"}
    sound, spans = films.soundtrack([samples for samples, _ in films.readings()[2:4]])
    film = films.video(sound, target=site.folder / "La plaza.mp4")
    page = phones.open(site.start())
    axe.add_to(page)
    steps.sign_up(page, "qhawaq")
    page.get_by_role("link", name="Films").click()
    phones.picture(page, "films")
    assert axe.problems(page) == []
    page.get_by_label("The film").set_input_files(film)
    press(page, "Upload")
    page.locator("video").evaluate("(video) => { video.play().catch(() => {}) }")
    expect(page.locator("#held")).to_be_visible()
    phones.picture(page, "film-waiting")
    steps.until(page, f"{SHOWING}.length", 240)
    expect(page.locator("#label")).to_have_text("Machine translation into Puno Quechua")
    phones.picture(page, "film")

    expect(page.locator("#downloads")).to_be_visible()
    press(page, "Correct the subtitles")
    rows = page.locator("#cues button")
    rows.first.click()
    assert "gente" in page.get_by_label("They say").input_value()
    assert spans[0][0] <= 1000 * float(page.get_by_label("Start").input_value()) < spans[0][1]
    page.locator("[name=text]").fill("<b>Ñuqa</b> t’anta")
    rows.last.click()
    rows.first.click()
    page.get_by_label("Start").fill("0")
    page.get_by_label("End", exact=True).fill("0.2")
    press(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("0.9 to 7 seconds")
    phones.picture(page, "film-editor")
    assert axe.problems(page) == []
    page.get_by_label("End", exact=True).fill("2.5")
    page.keyboard.press("Control+Enter")
    expect(rows.first).to_contain_text("<b>Ñuqa</b> t'anta")
    for done in range(1, rows.count()):
        expect(page.locator("#cues .approved")).to_have_count(done)
        rows.nth(done).click()
        press(page, "Approve")
    expect(page.locator("#label")).to_have_text("Approved by a person")

    with page.expect_download() as started:
        page.get_by_role("link", name="SRT").click()
    assert started.value.suggested_filename == "La plaza (Approved by a person).srt"
    first = pysubs2.load(started.value.path())[0]
    assert (first.start, first.end) == (0, 2500)
    assert first.text.endswith(" t'anta")
