from datetime import UTC, datetime, timedelta

import pypdfium2
from playwright.sync_api import expect

from tests import pdfs, sounds
from tests.browser import steps
from tests.browser.steps import in_state, press
from tests.data import radio
from tests.live import eventually

NAME = "María de los Ángeles Ñusta Q'urich'aska Choquehuanca y Núñez"


def follow(page, name):
    page.locator("main").get_by_role("link", name=name).first.click()


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def plan(chief):
    follow(chief, "Rules")
    chief.get_by_label("Votes that decide").select_option("1")
    press(chief, "Save")
    follow(chief, "Campaigns")
    follow(chief, "New campaign")
    today = datetime.now(UTC).date()
    answers = {"Name of the campaign": "Rimasunchik", "Hours of accepted": "50"}
    answers |= {"First day": str(today - timedelta(2)), "Last day": str(today + timedelta(58))}
    for label, text in (answers | {"Topics": "Chakra", "Sentences read": "1"}).items():
        chief.get_by_label(label).fill(text)
    press(chief, "Save")
    follow(chief, "Partners and signatories")
    partners, signatories = (
        chief.get_by_role("region", name=e) for e in ("Partners", "Signatories")
    )
    partners.get_by_label("Name").fill("Ayllu")
    partners.get_by_label("Logo").set_input_files(file("logo.png", pdfs.logo()))
    press(partners, "Add")
    expect(partners.locator("img")).to_be_visible()
    signatories.get_by_label("Name").fill("Hatun Kamachiq")
    press(signatories, "Add")
    expect(signatories.get_by_role("listitem")).to_be_visible()
    follow(chief, "Vouchers")
    chief.get_by_label("Budget").fill("100")
    chief.get_by_label("Reading sentences").fill("25")
    press(chief, "Save")
    follow(chief, "Dashboard")
    follow(chief, "Add prompts")
    prompts = "Oración;Tema\nChakrayta tarpuni.;Chakra\nchakrayta tarpuni;\n".encode("cp1252")
    chief.get_by_label("Or choose a file").set_input_files(file("textos.csv", prompts))
    press(chief, "See a preview")
    expect(chief.get_by_text("It repeats line 2.")).to_be_visible()


def test_a_campaign_runs_from_its_creation_to_a_verified_certificate_and_a_paid_voucher(
    site, phones
):
    site.env["RIMAY_MORE_LANGUAGES"] = "aym"
    chief = phones.open(site.start())
    chief.goto(site.setup_link)
    steps.fill_account(chief, "kamachiq")
    press(chief, "Become the coordinator")
    plan(chief)
    phones.picture(chief, "campaign-preview")
    press(chief, "Add 1 new line")
    follow(chief, "Campaigns")
    follow(chief, "Rimasunchik")
    phones.picture(chief, "campaign-new")
    follow(chief, "Invite")
    ((_, invitation),) = pdfs.pages(chief.pdf(prefer_css_page_size=True))
    assert invitation == chief.locator("#invitation").inner_text()

    reader = phones.open(site, microphone=sounds.decoded(radio("I_conductor_012")))
    reader.goto(invitation)
    follow(reader, "Join")
    steps.fill_account(reader, "nusta")
    press(reader, "Continue")
    reader.get_by_label("Full name").fill(NAME)
    for label in ("Reading sentences", "Show this name"):
        reader.get_by_label(label).check()
    phones.picture(reader, "campaign-join")
    press(reader, "Join")
    expect(reader.get_by_text("Still needed: 1.")).to_be_visible()
    follow(reader, "Read")
    steps.agree(reader)
    in_state(reader, "ready")
    steps.record(reader, 2)
    steps.all_sent(reader)

    follow(chief, "Participants")
    follow(chief, "Load a list")
    chief.get_by_label("Type or paste").fill("Nombre\tTareas\nUyariq Runa\tescuchar")
    press(chief, "See a preview")
    press(chief, "Add 1 new line")
    for action in ("Confirm", "Name validators", "Make cards"):
        chief.get_by_label("All", exact=True).check()
        phones.picture(chief, f"campaign-{action}")
        with chief.expect_navigation():
            press(chief, action)
    listener = phones.open(site)
    listener.goto(chief.locator(".sign-in-cards code").inner_text())
    with listener.expect_navigation():
        listener.locator("main button").click()
    expect(listener.get_by_role("heading", name="Before recording")).to_be_visible()
    eventually(lambda: site.status()["queues"]["listening"])
    listener.goto("/listen/")
    steps.hear_out(listener)
    press(listener, "Yes")
    steps.all_sent(listener)

    follow(chief, "Campaigns")
    follow(chief, "Rimasunchik")
    follow(chief, "Certificates")
    press(chief, "Issue to all who qualify (1)")
    expect(chief.get_by_role("status")).to_have_text("Issued: 1.")
    phones.picture(chief, "campaign-certificates")
    follow(chief, "Vouchers")
    phones.picture(chief, "campaign-earned")
    press(chief, "Issue all that are earned (1)")
    code = chief.locator(".voucher").inner_text()
    phones.picture(chief, "campaign-issued")
    press(chief, "Hand over")
    expect(chief.locator(".badge.handed")).to_be_visible()

    reader.get_by_role("link", name="My voice").click()
    follow(reader, "My progress")
    expect(reader.locator(".voucher")).to_have_text(code)
    phones.picture(reader, "campaign-progress")
    with reader.expect_download() as started:
        follow(reader, "Certificate")
    ((text, address),) = pdfs.pages(started.value.path().read_bytes())
    assert NAME in text and "Hatun Kamachiq" in text
    listener.context.clear_cookies()
    listener.goto(address)
    expect(listener.get_by_role("heading", name="This certificate is valid")).to_be_visible()
    phones.picture(listener, "campaign-verified")
    follow(listener, "Rimasunchik")
    expect(listener.get_by_text(f"1. {NAME}")).to_be_visible()

    follow(chief, "Audit log")
    expect(chief.get_by_text("kamachiq · Handed a voucher over: nusta")).to_be_visible()
    chief.go_back()
    follow(chief, "Impact")
    assert len(pypdfium2.PdfDocument(chief.pdf(prefer_css_page_size=True))) == 1

    listener.goto("/")
    follow(listener, "aym")
    expect(listener.locator(".eyebrow")).to_have_text("aym")
    expect(listener.get_by_text("Rimasunchik")).to_have_count(0)
    assert "Traceback" not in site.log.read_text()
