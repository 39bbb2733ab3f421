from contextlib import suppress

import psutil
from playwright.sync_api import expect

from tests import models, tones
from tests.browser import axe
from tests.browser.steps import fill_account, press
from tests.live import eventually


def _line(process):
    with suppress(psutil.Error):
        return process.cmdline()
    return []


def trainers(site):
    children = psutil.Process(site.process.pid).children(recursive=True)
    return [each for each in children if "train" in _line(each)]


def test_a_coordinator_trains_through_a_kill_takes_the_model_and_goes_back(site, phones):
    site.env["RIMAY_ASR_MODEL"] = str(models.wav2vec2(site.folder / "base"))
    site.env["OMP_NUM_THREADS"] = "1"
    corpus = tones.corpus(site.folder / "tones", 18, speakers="abcdefghijklmnopqr")
    site.run("import_corpus", corpus, "--kind=question")
    page = phones.open(site.start())
    axe.add_to(page)
    page.goto(site.setup_link)
    fill_account(page, "umalliq")
    page.locator("main button.main").click()
    page.get_by_role("link", name="Models").click()

    press(page, "Start training")
    eventually(lambda: trainers(site))
    press(page, "Stop and discard it")
    eventually(lambda: not trainers(site) and not any((site.folder / "data/training").iterdir()))

    press(page, "Start training")
    eventually(lambda: trainers(site))[0].kill()
    eventually(lambda: site.rows("SELECT 1 FROM jobs_job WHERE error LIKE '%killed%'"))
    site.rows("UPDATE jobs_job SET due_at = '2020-01-01' WHERE state = 'queued'")
    expect(page.get_by_role("img", name="Training curves")).to_be_visible(timeout=120_000)
    phones.picture(page, "training")
    expect(page.get_by_text("You decide")).to_be_visible(timeout=180_000)
    phones.picture(page, "trained")
    assert axe.problems(page) == []
    press(page, "Use it for the drafts")
    site.wait_for_model()

    page.get_by_role("link", name="How well the models").click()
    expect(page.get_by_role("heading", name="rimay-qxp-2")).to_be_visible()
    phones.picture(page, "benchmark")
    assert axe.problems(page) == []
    page.goto("/manage/models/")
    press(page, "Go back to base")
    expect(page.get_by_role("button", name="Go back to rimay-qxp-2")).to_be_visible()
