"""Every page, at 320 px: in Quechua and light, and in Spanish and dark."""

import os
from pathlib import Path

from playwright.sync_api import expect

from tests import sounds
from tests.browser import axe
from tests.browser.steps import in_state

# A site with something in each list.
FILL = """
from releases.building import build_release
from community.access import Actor
from community.models import Account
from community.site import site_language
from recordings import spoken
from tests import factories as make, sounds
from validation import proposals, reports
from campaigns import certificates, vouchers
from campaigns.models import Campaign, Certificate
import io
chief = Actor.of(Account.objects.get(username="coordinadora"), site_language())
make.publishable(make.recording(of=make.prompt("Wasiyqa qucha patapin kashan.")))
build_release(site_language())
question = make.prompt("Imaynataq aylluyki?", "question")
make.silver(make.publishable(make.answer(of=question)).segments.get(), "aylluyqa hatunmi")
make.recording(chief)
make.votes(make.recording(chief), False, reason="noisy")
make.votes(make.recording(of=make.prompt("Llamakuna urqupi mikhushanku.")), True, False)
reports.report_recording(make.validator(), make.recording().uuid, "private")
for screen in ("read", spoken.CONSENT):
    spoken.replace(chief, io.BytesIO(sounds.encoded(sounds.voice())), screen=screen)
build_release(site_language())
campaign = Campaign.objects.get()
make.participant(campaign, chief)
certificates.issue(chief, campaign)
Certificate.objects.filter(pk=1).update(token="sample")
vouchers.issue(chief, campaign, (1, "reading"))
proposals.propose(make.actor(), "sentence", "Musuq rimay.")
"""
PUBLIC = [
    "/",
    "/accounts/signup/",
    "/accounts/login/",
    "/accounts/password/reset/",
    "/missing/",
    "/downloads/",
    "/benchmark/",
    "/campaigns/1/",
    "/verify/sample/",
]
SIGNED_IN = [
    *("/consent/", "/consent/another/", "/phone/", "/offline/", "/me/", "/me/leave/", "/wording/"),
    "/me/tokens/",
    *("/accounts/password/change/", "/accounts/email/", "/accounts/logout/", "/downloads/2/"),
    *(f"/manage/{each}" for each in ("", "prompts/", "spoken/", "people/", "reports/", "rules/")),
    *("/manage/listeners/", "/write/answers/", "/manage/prompts/1/", "/manage/log/"),
    *("/propose/", "/proposals/", "/campaigns/1/join/", "/campaigns/1/me/", "/manage/campaigns/"),
    *(f"/manage/campaigns/1/{each}" for each in ("", "people/?q=00", "people/1/", "roster/")),
    *(f"/manage/campaigns/1/{each}/" for each in ("certificates", "vouchers", "report")),
    *(f"/manage/campaigns/1/{each}/" for each in ("settings", "backers", "poster")),
    *(
        "/manage/spelling/",
        "/manage/spelling/?scope=anywhere&written=k&becomes=c",
        "/manage/models/",
    ),
]


def screens(page):
    """Bring up each screen in turn, and yield its name."""
    page.context.clear_cookies(name="demo_session")
    for path in PUBLIC:
        page.goto(path)
        yield path
    page.locator("[formaction='/demo/coordinadora/']").click()
    page.wait_for_url("**/manage/")
    for path in SIGNED_IN:
        page.goto(path)
        yield path
    page.goto("/write/answers/")
    page.locator("main .list a").last.click()
    yield "whole answer"
    page.goto("/write/")
    in_state(page, "ready")
    page.locator("#private").click()
    yield "private"
    for path in ("/write/", "/manage/ties/", "/listen/", "/answer/", "/read/"):
        page.goto(path)
        in_state(page, "ready")
        yield path
    for button, name in [("#speaker", "who"), ("#flag", "report")]:
        page.locator(button).click()
        yield name
        page.keyboard.press("Escape")
    page.locator("#go").click()
    in_state(page, "recording")
    yield "recording"
    page.wait_for_timeout(1000)
    page.locator("#go").click()
    expect(page.locator("#last")).to_be_visible()
    yield "kept"
    page.goto("/me/")
    page.locator("[href^='/me/speakers/']").click()
    yield "speaker"
    page.goto("/manage/people/")
    page.locator("summary").first.click()
    page.locator("[formaction$='/password/']").first.click()
    yield "password"
    page.goto("/manage/people/")
    page.locator("#names").fill("Ñusta\nHatun mama")
    page.locator("[action$='/cards/'] button").click()
    yield "cards"
    page.goto(page.locator("code").first.inner_text())
    yield "card"


def test_no_page_breaks_wcag_or_scrolls_sideways(site, phones, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("tmp")
    site.env["TMPDIR"] = str(scratch)
    site.start("demo")
    site.env["RIMAY_DATA"] = str(next(scratch.glob("rimay-demo-*")))
    site.run("shell", "--no-imports", "-c", FILL)
    page = phones.open(site, microphone=sounds.talk())
    page.set_viewport_size({"width": 320, "height": 600})
    axe.add_to(page)

    problems = []
    for language, scheme in [("qxp", "light"), ("es", "dark")]:
        page.context.add_cookies([{"name": "django_language", "value": language, "url": site.url}])
        page.emulate_media(color_scheme=scheme)
        for name in screens(page):
            page.wait_for_load_state()
            problems += [f"{language} {name}: {each}" for each in axe.problems(page)]
            if folder := os.environ.get("RIMAY_SCREENSHOTS"):
                picture = f"{language}-{name.strip('/').replace('/', '-')[:40]}.png"
                page.screenshot(path=Path(folder, picture), full_page=True)
    assert not problems, "\n".join(problems)
