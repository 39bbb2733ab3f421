import numpy as np
from playwright.sync_api import expect

from tests import sounds
from tests.browser import axe
from tests.browser.steps import agree, fill_account, in_state, press, record
from tests.data import MODEL, shared
from tests.live import eventually
from tests.releases.archives import rows


def test_radio_with_its_text_becomes_clips_and_a_sentence_is_translated_aloud(
    site, phones, tmp_path
):
    table = shared("qxp-radio/clips.tsv")
    said = [row for row in rows(table.read_bytes()) if "_II_narradora_" in row["path"]][:3]
    clips = [sounds.decoded(table.parent / "clips" / row["path"]) for row in said]
    (radio := tmp_path / "radio.m4a").write_bytes(sounds.encoded(np.concatenate(clips), "m4a"))
    lines = [row["sentence"] for row in said]
    lines.insert(1, "Nobody ever read this line, which only the printed book has.")
    (text := tmp_path / "radio.txt").write_text("\n".join(lines), "utf-8")
    site.env |= {"RIMAY_ASR_MODEL": MODEL, "RIMAY_MORE_LANGUAGES": "es"}
    (tmp_path / "es.txt").write_text("Buenos días.", "utf-8")
    site.run("import_prompts", "es.txt", "--language", "es")

    page = phones.open(site.start(), microphone=sounds.talk())
    axe.add_to(page)
    page.goto(site.setup_link)
    fill_account(page, "umalliq")
    with page.expect_navigation():
        page.locator("main button.main").click()

    def look(name):
        phones.picture(page, name)
        assert axe.problems(page) == []

    page.goto("/manage/long/")
    form = {"name": "Willakuy", "speakers": "Rosa", "rights_holder": "Onda", "licence": "CC0"}
    for name, value in form.items():
        page.locator(f"[name={name}]").fill(value)
    page.locator("[name=sound]").set_input_files(radio)
    page.locator("[name=text]").set_input_files(text)
    press(page, "Upload")
    expect(page.locator("#problem")).to_contain_text("needs its dedication")
    look("long-upload")
    page.locator("[name=dedication]").fill("Signed by its director.")
    press(page, "Upload")
    expect(page.locator(".list .badge.failed")).to_have_text(["Not found"], timeout=240_000)
    look("long-aligned")

    page.locator("main").get_by_role("link", name="Listen").click()
    before = int(page.locator("#end").input_value())
    expect(page.locator("#play")).to_be_enabled()
    box, whole = page.locator("#wave").bounding_box(), page.locator("#end")
    first, last = (int(whole.get_attribute(each)) for each in ("min", "max"))
    places = [
        box["x"] + box["width"] * (ms - first) / (last - first)
        for ms in (before - 100, before - 600)
    ]
    page.mouse.move(places[0], box["y"] + 9)
    page.mouse.down()
    page.mouse.move(places[1], box["y"] + 9)
    page.mouse.up()
    look("long-line")
    while page.locator("#yes").count():
        if page.locator("#yes").is_disabled():
            page.locator("#play").click()
        with page.expect_navigation():
            page.locator("#yes").click()
    ((end_ms,),) = site.rows("SELECT end_ms FROM asr_worker_line WHERE was_mended")
    assert abs(end_ms - (before - 600)) < 100

    page.goto("/manage/long/1/")
    press(page, "Accept the batch")
    expect(page.locator(".bar b")).to_have_text("3", timeout=60_000)
    look("long-accepted")
    lengths = site.rows("SELECT duration_ms FROM recordings_recording ORDER BY id")
    assert np.allclose([ms for (ms,) in lengths], [len(each) / 16 for each in clips], atol=1500)

    page.goto("/translate/")
    look("translate")
    page.get_by_role("link", name="Say it instead").click()
    agree(page)
    in_state(page, "ready")
    look("translate-aloud")
    record(page, 1.5)
    last = "SELECT 1 FROM recordings_recording WHERE prompt_text = '[es] Buenos días.'"
    eventually(lambda: site.rows(last))
