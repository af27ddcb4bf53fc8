"""The inbox, quiet hours and desktop notifications, in the built daemon."""

import re
import subprocess
import sys
from datetime import datetime, timedelta

import pytest
from harness import WHICH, eventually, notices, plant_notices
from playwright.sync_api import expect

BUS = """<busconfig><listen>unix:path={}</listen>
<policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


@pytest.fixture
def popups(clark, tmp_path_factory):
    """The bodies of the notifications that are sent to a bus of the test's own."""
    if sys.platform != "linux":
        pytest.skip("notifications go by D-Bus only on Linux")
    folder = tmp_path_factory.mktemp("bus")
    (folder / "conf").write_text(BUS.format(folder / "socket"))
    address = clark.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={folder}/socket"
    bus = subprocess.Popen(["dbus-daemon", f"--config-file={folder}/conf", "--print-address"], stdout=subprocess.PIPE)
    with bus, (folder / "seen").open("w") as seen:
        bus.stdout.readline()
        with subprocess.Popen(["dbus-monitor", "--address", address, "member=Notify"], stdout=seen) as monitor:
            try:
                eventually(lambda: "NameLost" in (folder / "seen").read_text())
                yield lambda: re.findall(r'string "Clark"\n +string "(.+)"\n +array', (folder / "seen").read_text())
            finally:
                monitor.kill()
                bus.kill()


def test_what_waits_comes_before_notices_and_a_late_answer_is_kept(clark, model):
    assert clark.run("inbox").stdout == "The inbox is empty.\n"
    clark.run("ask", "How far is the moon?", CLARK_MODEL="none", CLARK_MODEL_URL="")
    assert [(it["kind"], it["text"]) for it in clark.json("inbox")["waiting"]] == [("request", "How far is the moon?")]
    model.script = ["Far.", WHICH]
    clark.start()
    assert eventually(lambda: notices(clark)) == ["Earlier you asked “How far is the moon”. Far."]
    clark.run("ask", "Open a project")
    rows = [line.split("\t") for line in clark.run("inbox").stdout.splitlines()]
    assert [(row[0], row[2][-14:]) for row in rows] == [("waiting", "Which project?"), ("1", "he moon”. Far.")]
    assert clark.output().count("Earlier you asked") == 1

    assert "only the person" in clark.send("clear my inbox").events()[-1]["text"]
    assert clark.call("POST", "/view/inbox/dismissal", []).status == 403
    assert "Dismissed 1 notice" in clark.run("ask", "clear my inbox").stdout
    assert (notices(clark), len(clark.json("inbox")["waiting"])) == ([], 1)
    clark.run("ask", "undo")
    assert len(notices(clark)) == 1


def test_the_desktop_gets_notices_and_rings_but_in_quiet_hours_only_rings(popups, daemon):
    plant_notices(daemon, "<a href='x'>Q&A</a>\0")
    assert eventually(popups) == ["&lt;a href='x'&gt;Q&amp;A&lt;/a&gt; "]

    start, end = (datetime.now().astimezone() + timedelta(hours=hours) for hours in (-1, 1))
    daemon.run("ask", f"quiet hours from {start:%I:%M %p} to {end:%I:%M %p}")
    assert daemon.run("config", "get", "quiet_hours").stdout == f"{start:%H:%M}-{end:%H:%M}\n"
    plant_notices(daemon, "The parcel came.")
    daemon.run("ask", "set a tea timer for 1 second")
    eventually(lambda: len(popups()) == 2 and len(notices(daemon)) == 2)
    assert "tea" in popups()[1]
    assert "parcel" not in daemon.output()

    daemon.run("config", "set", "notifications", "off")
    daemon.run("config", "unset", "quiet_hours")
    eventually(lambda: "1 notice came while" in daemon.output())
    assert "parcel" in daemon.run("ask", "what did I miss?").stdout
    assert (len(popups()), daemon.output().count("came while")) == (2, 1)


def test_the_panel_dismisses_and_undoes_by_keyboard_and_the_badge_follows(daemon, page, model):
    badge, rows = page.locator(".badge"), page.locator("#inbox-notices .words")
    expect(badge).to_have_count(0)
    plant_notices(daemon, "First", "Second", "<img src=x onerror=alert(1)>")
    expect(badge).to_have_text("3")
    page.get_by_role("button", name="Inbox, 3").press("Enter")
    expect(rows).to_contain_text(["<img src=x", "Second", "First"])
    page.get_by_label("Dismiss notice 1").press("Enter")
    expect(rows).to_have_count(2)
    expect(page.get_by_label("Dismiss notice 1")).to_be_focused()
    page.get_by_role("button", name="Dismiss all").click()
    expect(badge).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(rows).to_contain_text(["Second", "First"])
    page.keyboard.press("Escape")

    model.script = [WHICH]
    daemon.run("ask", "Open a project")
    daemon.run("ask", "show my inbox")
    expect(page.locator("#waiting")).to_contain_text("Which project?")
    page.get_by_role("button", name="Answer").click()
    expect(page.locator("#question")).to_be_focused()
