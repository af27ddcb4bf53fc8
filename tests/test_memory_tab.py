"""Memory, deletion and changing model, as the view shows them."""

from browser import link, open_view, send
from harness import eventually, notices
from playwright.sync_api import expect


def test_the_memory_tab_follows_changes_and_forgets(daemon, page):
    daemon.run("ask", "remember that my boiler is a <b>Vaillant</b>")
    page.get_by_role("button", name="Settings").click()
    page.get_by_text("Memory", exact=True).click()
    rows = page.locator("#memory-body .entry")
    expect(rows).to_contain_text(["<b>Vaillant</b>"])
    daemon.run("ask", "remember that I like oolong")
    expect(rows).to_contain_text(["oolong", "Vaillant"])
    expect(rows.first).to_contain_text("This conversation")
    rows.first.get_by_role("button").click()
    expect(rows).to_have_count(1)
    assert "oolong" not in daemon.run("ask", "what do you know about me?").stdout


def test_ctrl_and_the_bracket_asks_for_the_next_model(page):
    page.keyboard.press("Control+]")
    expect(page.locator(".request")).to_have_text("/model next")


def test_a_deleted_conversation_leaves_the_page_and_the_inbox(clark, context):
    clark.run("ask", "How far is Xanadu?", CLARK_MODEL="none", CLARK_MODEL_URL="")
    clark.start()
    page = open_view(context, link(clark))
    expect(page.locator(".badge")).to_have_text("1")
    eventually(lambda: notices(clark))
    send(page, "Delete this conversation")
    page.get_by_role("button", name="Yes").click()
    expect(page.locator("#turns")).not_to_contain_text("Xanadu")
    expect(page.locator(".badge")).to_have_count(0)
    assert notices(clark) == []
