"""The companion view, in a real browser, against the built daemon."""

import csv
import http.server
import io
import re
import socket
import threading

import pytest
from browser import column, link, open_view, send
from harness import TEAS, WHICH, eventually
from playwright.sync_api import expect

HOSTILE = '<img src=x onerror="window.owned=1"><script>window.owned=1</script>'


@pytest.fixture
def restartable(clark):
    """It comes back at the same address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        clark.env["CLARK_LISTEN"] = f"127.0.0.1:{free.getsockname()[1]}"
    clark.start()
    return clark


def test_a_link_signs_in_once_and_leaves_no_token_in_any_address(daemon, context, browser):
    address, asked = link(daemon), []
    context.on("request", lambda request: asked.append(request.url))
    page = open_view(context, address)
    send(page, "What time is it?")
    expect(page.locator(".reply")).to_be_visible()
    assert page.url == f"http://{daemon.address}/"
    assert daemon.bearer("view-token").split()[1] not in address + str(asked)
    assert context.cookies() == []

    with browser.new_context() as stranger:
        other = stranger.new_page()
        other.goto(address)
        expect(other.locator("#headline")).to_have_text("Signed out")
        expect(other.locator(".turn")).to_have_count(0)
    for method, path in [("POST", "/view/links"), ("GET", "/view/feed?tab=1"), ("PUT", "/view/settings/wake")]:
        assert daemon.call(method, path, "off" if method == "PUT" else None).status == 403


def test_a_typed_message_streams_and_stop_ends_it(page, model):
    expect(page.locator(".try")).to_have_count(3)
    model.fixed_reply = "**Long** " + "and on " * 600
    send(page, "Tell me a story.")
    expect(page.locator(".request")).to_have_text("Tell me a story.")
    expect(page.locator(".reply strong")).to_have_text("Long")
    expect(page.locator("#orb")).to_have_attribute("data-state", "thinking")
    early = len(page.locator(".reply").inner_text())
    eventually(lambda: len(page.locator(".reply").inner_text()) > early)
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".reply").first).to_contain_text("(Stopped.)")
    expect(page.locator(".reply.failed")).to_have_count(0)
    expect(page.get_by_role("button", name="Send")).to_be_visible()
    expect(page.locator("#welcome")).to_be_hidden()


def test_a_card_is_answered_by_click_and_closes_in_every_tab(daemon, context, page, model):
    other = open_view(context, f"http://{daemon.address}/")
    model.script = [WHICH]
    send(page, "Open my project.")
    expect(other.locator(".card h2")).to_have_text("Which project?")
    page.get_by_role("button", name="Mobile app").dblclick()
    for tab in (page, other):
        expect(tab.locator(".card")).to_have_count(0)
        expect(tab.locator(".asked strong")).to_have_text("Mobile app")
        expect(tab.locator(".reply")).to_have_count(1)
    assert [request.heard.endswith("is: Mobile app)") for request in model.requests] == [False, True]


def test_the_other_kinds_of_card_are_answered_with_the_keyboard(page, model):
    model.script = [
        ("ask_user", {"question": "Buy what?", "kind": "multiple", "options": ["Milk", "Eggs", "Bread"]}),
        ("ask_user", {"question": "Today?", "kind": "confirm"}),
        ("ask_user", {"question": "Where?", "kind": "text"}),
    ]
    send(page, "Plan the shopping.")
    for option in ("Milk", "Bread"):
        page.get_by_label(option).press("Space")
    page.get_by_role("button", name="Choose these").press("Enter")
    page.get_by_role("button", name="No", exact=True).press("Enter")
    page.get_by_role("textbox", name="Where?").fill("stop")
    page.keyboard.press("Enter")
    expect(page.locator(".asked strong")).to_have_text(["Milk, Bread", "No", "stop"])


def test_a_page_catches_up_after_a_crash_and_the_card_is_still_open(restartable, context, model):
    page = open_view(context, link(restartable))
    model.script = [WHICH]
    send(page, "Open my project.")
    expect(page.locator(".card")).to_be_visible()
    restartable.close()
    expect(page.locator("#headline")).to_have_text("Clark is not running")
    send(page, "Anyone there?")
    expect(page.locator("#refusal")).to_contain_text("not running")
    expect(page.get_by_label("Message")).to_have_value("Anyone there?")

    restartable.run("ask", "What time is it?")
    restartable.start()
    expect(page.locator(".request")).to_have_text(["Open my project.", "What time is it?"])
    page.get_by_role("button", name="Website backend").click()
    eventually(lambda: model.requests[-1].heard.endswith("is: Website backend)"))


def test_a_double_click_sorts_once_and_a_stale_revision_is_refused(daemon, page, model):
    model.script = [TEAS]
    send(page, "Show the teas.")
    page.get_by_role("button", name="Price").dblclick(delay=100)
    expect(column(page, 1)).to_have_text(["Assam", "Oolong", "Sencha"])
    expect(page.locator(".widget")).to_have_attribute("data-revision", "2")
    action = page.get_by_role("button", name="Price").evaluate("button => JSON.parse(button.dataset.action)")
    stale = {"act": {"widget": "1", "revision": 1, "action": action}}
    assert daemon.call("POST", "/view/clicks", stale, Authorization=daemon.bearer("view-token")).status == 409


def test_filtering_keeps_the_caret_and_the_model_is_told_of_the_selection(page, model):
    rows = [[f"Tea {number}", number] for number in range(100)]
    model.script = [("show_view", {"name": "table", "values": {"columns": ["Tea", "Price"], "rows": rows}})]
    send(page, "Show the teas.")
    page.get_by_label("Filter the rows").press_sequentially("a 42", delay=200)
    expect(column(page, 1)).to_have_text(["Tea 42"])
    expect(page.get_by_label("Filter the rows")).to_be_focused()
    page.get_by_role("button", name="Tea 42").click()
    expect(page.get_by_role("button", name="Tea 42")).to_have_attribute("aria-pressed", "true")
    send(page, "Order that.")
    told = eventually(lambda: model.requests[-1].heard == "Order that." and model.requests[-1].messages[-3]["content"])
    assert re.search(r"select.*Tea 42", told, re.IGNORECASE), told


def test_a_widget_stays_in_sight_while_phrases_act_on_it(page, model):
    rows = [[f"Tea {number}", number] for number in range(100)]
    model.script = [("show_view", {"name": "table", "values": {"columns": ["Tea", "Price"], "rows": rows}})]
    send(page, "Show the teas.")
    expect(page.locator(".reply")).to_have_count(1)
    for number in range(1, 7):
        send(page, "next page")
        expect(column(page, 1).first).to_have_text(f"Tea {number}0")
    expect(column(page, 1).nth(3)).to_be_in_viewport()


def test_a_pinned_widget_is_the_same_instance_and_glance_shows_only_the_focus(page, model):
    model.script = [TEAS, "Here.", ("show_view", {"name": "checklist", "values": {"items": ["Milk", "Eggs"]}})]
    send(page, "Show the teas.")
    page.get_by_role("button", name="Price").click()
    page.get_by_role("button", name="Pin").click()
    expect(page.locator("#shelf #widget-1 td:first-child").first).to_have_text("Assam")
    send(page, "/new")
    expect(page.locator(".turn")).to_have_count(0)
    send(page, "Show the list.")
    expect(page.locator("#widget-2")).to_have_attribute("data-focused", "")
    page.reload()
    expect(page.locator("#shelf #widget-1")).to_be_visible()

    send(page, "glance mode")
    expect(page.locator("#composer")).to_be_hidden()
    expect(page.locator(".widget:visible, .request:visible")).to_have_count(1)
    expect(page.locator("#widget-2")).to_be_visible()


def test_two_named_timers_are_on_screen_and_one_is_cancelled_by_touch(daemon, browser):
    daemon.run("ask", "set a pizza timer for 12 minutes")
    with browser.new_context(has_touch=True, viewport={"width": 360, "height": 740}) as phone:
        page = open_view(phone, link(daemon))
        daemon.run("ask", "set a tea timer for 3 minutes")
        for name in ("pizza", "tea"):
            expect(page.get_by_role("button", name=f"Cancel {name} timer")).to_be_in_viewport()
        expect(page.get_by_role("timer").first).to_have_text(re.compile(r"2:5\d"))
        page.get_by_role("button", name="Cancel pizza timer").tap()
        expect(page.get_by_role("timer")).to_have_count(1)
    assert [timer["name"] for timer in daemon.json("timers")] == ["tea"]


def test_the_demo_shows_every_view_as_a_sample_and_fits_a_phone(daemon, context, page):
    asked = []
    context.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 360, "height": 740})
    send(page, "/demo")
    names = "details metrics table chart checklist calendar timeline board tree code diff image progress form diagram"
    for name in [*names.split(), "map", "timer", "layout"]:
        expect(page.locator(f".widget:has(> header .sample) .view-{name}").first).to_be_attached()
    assert page.locator("#scroll").evaluate("it => it.scrollWidth <= it.clientWidth")
    assert all(url.startswith((f"http://{daemon.address}/", "data:")) for url in asked)


def test_markup_in_any_text_stays_text_under_a_strict_policy(daemon, page, model):
    table = {"title": HOSTILE, "columns": [HOSTILE], "rows": [[HOSTILE]]}
    model.script = [
        ("show_view", {"name": "table", "values": table}),
        ("show_view", {"name": "image", "values": {"source": "http://127.0.0.1:9/x.png", "title": HOSTILE}}),
        f"{HOSTILE} ![x](http://127.0.0.1:9/x.png) [x](javascript:window.owned=1)",
        ("ask_user", {"question": HOSTILE, "options": [HOSTILE, "b"]}),
    ]
    send(page, HOSTILE)
    expect(page.locator(".reply")).to_contain_text(HOSTILE)
    send(page, "Ask me.")
    for place in (".request", ".widget h3", "th", "td", ".card h2", ".option", ".steps code"):
        expect(page.locator(place).first).to_contain_text(HOSTILE[:15])
    assert page.locator("body img, body script, a[href^=javascript]").count() == 0
    assert page.evaluate("window.owned") is None

    with daemon.open("GET", "/") as response:
        policy = response.getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_exports_hold_no_live_formula_and_no_actions(page, model):
    rows = [["=HYPERLINK(1)", -5], ["@SUM(A1)", 3], ["+1+1", 2]]
    model.script = [("show_view", {"name": "table", "values": {"columns": ["=Name", "Change"], "rows": rows}})]
    send(page, "Show it.")

    def saved(button):
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        return download.value.path().read_text("utf-8-sig")

    names, changes = zip(*csv.reader(io.StringIO(saved("CSV"))), strict=True)
    assert [name[0] in "=+-@" for name in names] == [False] * 4
    assert changes == ("Change", "-5", "3", "2")
    exported = saved("Save as a page")
    assert "=HYPERLINK(1)" in exported
    assert not re.search(r"<(script|button|input|link)|data-action=", exported)


def test_a_page_from_another_origin_cannot_call_the_daemon_even_with_a_token(daemon, browser):
    class Empty(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

    attempts = """async ([address, token]) => {
        const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
        const message = { method: "POST", body: '{"text": "mute"}' };
        const post = (options) => fetch(`http://${address}/view/messages`, { ...message, ...options });
        const socket = new WebSocket(`ws://${address}/view/voice`);
        const opened = new Promise((resolve) => { socket.onopen = socket.onerror = (event) => resolve(event.type); });
        await post({ mode: "no-cors", headers });
        return [await post({ headers }).then(() => "sent", () => "blocked"), await opened];
    }"""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Empty) as site, browser.new_context() as context:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        assert page.evaluate(attempts, [daemon.address, daemon.bearer("view-token").split()[1]]) == ["blocked", "error"]
        site.shutdown()
    assert daemon.messages("person") == []


def test_references_reach_the_model_and_a_missing_one_refuses_the_message_by_name(daemon, page, model):
    folder = daemon.folder / "My notes"
    folder.mkdir()
    (folder / "boiler.txt").write_text("Serviced in März.\r\n", "utf-16")
    send(page, "The code is 4711.")
    expect(page.locator(".reply")).to_have_count(1)
    send(page, "/new")
    expect(page.locator(".turn")).to_have_count(0)

    box = page.get_by_label("Message")
    box.fill("Ask @bob about ")
    for typed, offered in [
        ("@the", "The code is 4711."),
        (f"and @{daemon.folder}/My", "My notes/"),
        ("", "boiler.txt"),
    ]:
        box.press_sequentially(typed)
        expect(page.get_by_role("option").first).to_contain_text(offered)
        box.press("Tab")
    text = box.input_value()
    box.press("Enter")
    eventually(lambda: len(model.requests) == 2)
    assert "Serviced in März." in model.requests[-1].heard
    assert "Person: The code is 4711." in model.requests[-1].heard
    expect(page.locator(".request")).to_have_text(text)

    (folder / "boiler.txt").unlink()
    for message, name in [(text, "boiler.txt"), ("See @conversation:1.", "@conversation:1")]:
        send(page, message)
        expect(page.locator("#refusal")).to_contain_text(f"{name} does not exist")
        expect(box).to_have_value(message)
    assert len(model.requests) == 2
    page.get_by_role("button", name="Show earlier").click()
    expect(page.locator(".request").first).to_have_text("The code is 4711.")


def test_settings_agree_between_the_page_the_file_the_command_line_and_phrases(daemon, page):
    config = daemon.home / "config.toml"
    send(page, "open settings")
    page.get_by_label("Theme").select_option("light")
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    daemon.run("ask", "dark mode")
    expect(page.get_by_label("Theme")).to_have_value("dark")
    daemon.run("ask", "speak slower")
    expect(page.locator("output")).to_have_text("0.85×")
    daemon.run("config", "set", "wake", "hey", "computer")
    expect(page.get_by_label("Wake phrase")).to_have_value("hey computer")
    eventually(lambda: daemon.status()["wake_phrase"] == "hey computer")

    saved = config.read_text()
    page.get_by_label("Map tiles").fill("tiles")
    page.keyboard.press("Enter")
    expect(page.locator("#wrong-map_tiles")).to_contain_text('cannot be "tiles"')
    expect(page.get_by_label("Model", exact=True)).to_be_disabled()
    assert config.read_text() == saved
    config.write_text(saved + 'them = "light"\n')
    expect(page.locator(".mistake")).to_contain_text('"them"; did you mean theme?')
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert "only the person" in daemon.send("light mode").events()[-1]["text"]


def test_a_map_loads_tiles_only_from_the_persons_source(daemon, context, page):
    asked = []
    context.route("http://127.0.0.1:9/**", lambda route: (asked.append(route.request.url), route.fulfill(body="")))
    send(page, "/demo")
    page.locator(".view-map").scroll_into_view_if_needed()
    assert asked == []
    with page.expect_event("load"):
        daemon.run("config", "set", "map_tiles", "http://127.0.0.1:9/{z}/{x}/{y}.png")
    eventually(lambda: page.locator(".view-map").scroll_into_view_if_needed() or asked)
    assert re.search(r"/\d+/\d+/\d+\.png$", asked[0])


def test_it_installs_as_an_app_that_opens_without_the_daemon(daemon, launch):
    with launch() as context:
        page = open_view(context, link(daemon))
        page.evaluate("navigator.serviceWorker.ready")
        page.reload()
        assert context.new_cdp_session(page).send("Page.getInstallabilityErrors")["installabilityErrors"] == []
        expect(page.locator("html")).to_have_attribute("data-link", "up")
        daemon.close()
        page.reload()
        expect(page.locator("#headline")).to_have_text("Clark is not running")


def test_the_first_run_shows_how_far_the_download_is(clark, context):
    class Hub(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.endswith("chat.gguf"):
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", "4000000")
            self.end_headers()
            for _ in range(20):
                self.wfile.write(b"GGUF" * 25_000)
                finished.wait(0.05)
            finished.wait(60)

    finished = threading.Event()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        clark.env |= {"CLARK_MODEL": "owner/repo/chat.gguf", "CLARK_MODEL_URL": ""}
        clark.env |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "CLARK_MODELS_DIR": str(clark.folder / "new"),
        }
        clark.start()
        page = open_view(context, link(clark))
        expect(page.locator(".download").first).to_contain_text(re.compile(r"[1-9]\d*% of \d+ MB"))
        page.get_by_role("button", name="what time is it?").click()
        expect(page.locator(".reply")).to_contain_text(":")
        finished.set()
        hub.shutdown()
