"""What people do on the pages."""

from playwright.sync_api import expect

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
    press(page, "I agree")


def in_state(page, state, seconds=20):
    expect(page.locator("#task")).to_have_attribute("data-state", state, timeout=seconds * 1000)


def record(page, seconds):
    press(page, "Record")
    in_state(page, "recording")
    page.wait_for_timeout(seconds * 1000)
    press(page, "Stop")
    in_state(page, "review")


def hear_out(page):
    in_state(page, "ready")
    if page.get_by_role("button", name="Play").is_visible():
        press(page, "Play")
    in_state(page, "heard", 40)
