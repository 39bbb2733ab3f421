"""What people do on the pages."""

import re

from playwright.sync_api import expect

from tests import sounds
from tests.live import eventually

PASSWORD = "qhapaq ñan 2027"


def press(page, name):
    page.get_by_role("button", name=name).click()


def fill_account(page, username):
    page.locator("[name=username]").fill(username)
    page.locator("[name=password1]").fill(PASSWORD)


def sign_up(page, username):
    page.goto("/")
    page.get_by_role("link", name="Give my voice").click()
    fill_account(page, username)
    press(page, "Continue")


def agree(page):
    page.get_by_label("18 or older").check()
    with page.expect_navigation():
        press(page, "I agree")


def in_state(page, state, seconds=20):
    expect(page.locator("#task")).to_have_attribute("data-state", state, timeout=seconds * 1000)


def record(page, seconds):
    page.locator("#go").click()
    in_state(page, "recording")
    page.wait_for_timeout(seconds * 1000)
    page.locator("#go").click()
    expect(page.locator("#last")).to_be_visible()
    expect(page.locator("#task")).to_have_attribute("data-state", re.compile("ready|empty"))


def all_sent(page, seconds=60):
    page.goto("/phone/")
    expect(page.locator("#all-sent")).to_be_visible(timeout=seconds * 1000)


def until(page, condition, seconds=60):
    """Wait for a JavaScript expression, which may await."""
    eventually(lambda: page.evaluate(f"async () => {condition}"), seconds)


def is_kept_for_offline(page):
    until(page, "navigator.serviceWorker.controller && !!(await caches.match('/kept'))")


def hear_out(page):
    in_state(page, "ready")
    if page.get_by_role("button", name="Play").is_visible():
        press(page, "Play")
    in_state(page, "heard", 40)


def ready_to_record(phones, site, username, **options):
    page = phones.open(site, **{"microphone": sounds.talk()} | options)
    sign_up(page, username)
    agree(page)
    in_state(page, "ready")
    return page


def sign_in(page, username):
    page.goto("/accounts/login/")
    page.get_by_label("User name").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_navigation():
        press(page.locator("main"), "Sign in")


def module(name):
    """JavaScript that imports one of the page's own modules."""
    return f"(await import(document.querySelector('[href*=\"/js/{name}.\"]').href))"
