"""The companion view in a real, headless Chromium."""

import os
import shutil

from harness import Clark
from playwright.sync_api import BrowserContext, Locator, Page, expect

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
NAMES = ("chromium", "chromium-browser", "google-chrome", "/Applications/Chromium.app/Contents/MacOS/Chromium")

expect.set_options(timeout=15_000)


def chromium() -> str:
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    assert found, "Chromium is not on the PATH; install it, or set CHROMIUM"
    return found


def link(clark: Clark) -> str:
    return clark.run("open", "--print").stdout.strip()


def open_view(context: BrowserContext, address: str) -> Page:
    page = context.new_page()
    page.goto(address)
    expect(page.locator("html")).to_have_attribute("data-link", "up")
    return page


def send(page: Page, text: str) -> None:
    page.get_by_label("Message").fill(text)
    page.get_by_label("Message").press("Enter")


def column(page: Page, number: int) -> Locator:
    """Of the last table."""
    return page.locator(".widget:has(table)").last.locator(f"tbody td:nth-child({number})")
