"""The tools that read and change files, and the one that reads a page."""

import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def use(clark, model, workspace):
    """Has the model call one tool, and returns what the model is told."""

    def use(tool, asked="Please see to my things", **arguments):
        model.script = [(tool, arguments), "Done."]
        clark.json("ask", asked)
        result = model.requests[-1].messages[-1]
        assert (result["role"], model.script) == ("tool", [])
        return result["content"]

    return use


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
)
def test_a_file_reads_clean_and_stays_as_it_was_saved(use, workspace, mark, encoding):
    menu = workspace / "menu.txt"
    menu.write_bytes(f"{mark}phở\r\ntea 🍵\r\nrice\nsoup\r\n".encode(encoding))
    menu.chmod(0o750)
    assert "phở\ntea 🍵\nrice\nsoup" in use("read_file", path="menu.txt")
    use("edit_file", path="menu.txt", old="\ntea 🍵\nri", new="\ncà phê\nspi")
    assert menu.read_bytes() == f"{mark}phở\r\ncà phê\r\nspice\nsoup\r\n".encode(encoding)
    use("write_file", path="menu.txt", text="bún\n")
    assert menu.read_bytes() == f"{mark}bún\r\n".encode(encoding)
    assert (menu.stat().st_mode & 0o777, os.listdir(workspace)) == (0o750, ["menu.txt"])


def test_a_long_file_is_read_in_parts_with_nothing_lost(use, workspace):
    fill(workspace, {"log.txt": "".join(f"entry {n:04} is fine\n" for n in range(1000)), "wide.txt": "é" * 9000})
    seen, more = [], ["1"]
    while more:
        part = use("read_file", path="log.txt", from_line=int(more[0]))
        assert len(part.encode()) <= 8000
        seen += re.findall(r"entry (\d+)", part)
        more = re.findall(r"from_line to (\d+)", part)
    assert [int(number) for number in seen] == list(range(1000))
    assert "Line 1 has 18000 bytes" in use("read_file", path="wide.txt")


def test_what_cannot_be_read_is_explained(use, workspace):
    fill(workspace, {"photo": b"\x89PNG\0\0", "old": b"caf\xe9", "huge": b"x" * 16_000_001, "folder/a": ""})
    os.mkfifo(workspace / "queue")
    causes = {"photo": "binary", "old": "UTF-8", "huge": "16 MB", "folder": "is a folder", "queue": "pipe"}
    for path, cause in (causes | {"absent": "does not exist"}).items():
        assert cause in use("read_file", path=path)


def test_an_edit_needs_exactly_one_match(use, workspace):
    fill(workspace, {"a.txt": "tea tea tea ooo"})
    for old, count in (("tea", 3), ("milk", 0), ("oo", 2)):
        assert f"occurs {count} times" in use("edit_file", path="a.txt", old=old, new="x")
    (workspace / "a.txt").chmod(0o444)
    assert "read-only" in use("edit_file", path="a.txt", old="ooo", new="x")
    assert (workspace / "a.txt").read_text() == "tea tea tea ooo"


def test_files_are_written_listed_and_moved_but_never_overwritten_by_a_move(use, workspace):
    use("write_file", path="notes/new/a.txt", text="first")
    use("write_file", path="b.txt", text="second")
    assert "b.txt\nnotes/" in use("list_files")
    assert "there already" in use("move_file", **{"from": "b.txt", "to": "notes/new/a.txt"})
    assert "inside itself" in use("move_file", **{"from": "notes", "to": "notes/new"})
    use("move_file", **{"from": "b.txt", "to": "notes/new"})
    use("move_file", **{"from": "notes/new", "to": "kept/2027"})
    found = {str(path.relative_to(workspace)): path.read_text() for path in workspace.rglob("*.txt")}
    assert found == {"kept/2027/a.txt": "first", "kept/2027/b.txt": "second"}


def test_deleting_takes_a_folder_or_a_link_but_never_the_workspace(use, workspace):
    fill(workspace, {"build/deep/out.o": "", "kept/a.txt": "mine"})
    (workspace / "shortcut").symlink_to("kept")
    use("delete_file", "Delete the build folder", path="build")
    use("delete_file", "Delete shortcut", path="shortcut")
    assert "is a workspace" in use("delete_file", "Delete this folder", path=".")
    assert (os.listdir(workspace), os.listdir(workspace / "kept")) == (["kept"], ["a.txt"])


def test_no_tool_follows_a_link_out_of_the_workspace(use, workspace, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    fill(outside, {"diary.txt": "private thoughts"})
    (workspace / "door").symlink_to(outside)
    (workspace / "page").symlink_to(outside / "diary.txt")
    assert "outside" in use("read_file", path="page")
    assert "outside" in use("write_file", path="door/diary.txt", text="")
    assert "Nothing found" in use("search_files", text="thoughts")
    assert (outside / "diary.txt").read_text() == "private thoughts"


def test_a_search_finds_names_and_lines_but_not_what_is_ignored(use, workspace):
    files = {
        ".gitignore": "build/\n*.log\n!kept.log\n",
        "build/out.py": "invoice",
        "src/debug.log": "invoice",
        "src/kept.log": "invoice",
        "src/app.py": "import os\n  send(Invoice)\n",
        "src/blob": b"\0invoice",
        "invoices.csv": "",
        "wide.txt": "an invoice".encode("utf-16"),
    }
    fill(workspace, files)
    app, log = "src/app.py:2: send(Invoice)", "src/kept.log:1: invoice"
    assert f"invoices.csv\nwide.txt:1: an invoice\n{app}\n{log}" in use("search_files", text="invoice")
    assert re.findall(r"\S+:\d+: .*", use("search_files", text="invoice", path="src")) == [app, log]
    assert re.findall(r"\S+:\d+: .*", use("search_files", text="invoice", glob="*.py")) == [app]
    fill(workspace, {"many.txt": "invoice\n" * 5000})
    many = use("search_files", text="invoice")
    assert len(many) <= 8000
    assert "There is more" in many


class Site(ThreadingHTTPServer):
    """Serves `pages`, each a status, headers and a body, and keeps the headers of every request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Visit)
        self.url, self.pages, self.visits = f"http://127.0.0.1:{self.server_port}", {}, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add(self, path, body, kind="text/html"):
        self.pages[path] = (200, {"Content-Type": kind}, body)
        return self.url + path


class Visit(BaseHTTPRequestHandler):
    server: Site

    def do_GET(self):
        self.server.visits.append(self.headers)
        status, headers, body = self.server.pages.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def site():
    site = Site()
    yield site
    site.shutdown()


@pytest.fixture
def fetch(use):
    return lambda url, **more: use("fetch_page", f"What does {url} say?", url=url, **more)


def test_a_page_comes_as_text_with_whole_addresses(fetch, site):
    html = """<meta charset="windows-1251"><style>p { color: red }</style><script>track()</script>
        <h1>Чай</h1><p hidden>unseen</p><table><tr><td><a href="green?a=1&amp;b=2"><b>Green</b> tea</a></table>"""
    site.add("/shop/teas", html.encode("cp1251"))
    site.pages["/"] = (302, {"Location": "/shop/teas", "Set-Cookie": "visitor=1"}, b"")
    text = fetch(site.url + "/")
    assert "Чай" in text
    assert f"Green tea <{site.url}/shop/green?a=1&b=2>" in text
    assert not re.search("color|track|unseen", text)
    assert [visit["Cookie"] for visit in site.visits] == [None, None]


def test_a_long_page_is_read_in_parts_with_nothing_lost(fetch, site):
    url = site.add("/long", "".join(f"<p>mục {n:04}x" for n in range(1200)).encode())
    seen, more = [], ["0"]
    while more:
        part = fetch(url, **{"from": int(more[0])})
        assert len(part.encode()) <= 8000
        seen += re.findall(r"(\d{4})x", part)
        more = re.findall(r"set from to (\d+)", part)
    assert [int(number) for number in seen] == list(range(1200))


def test_a_page_that_cannot_be_read_is_explained(fetch, site):
    site.pages["/loop"] = (302, {"Location": "/loop"}, b"")
    assert "404" in fetch(site.url + "/absent")
    assert "too many times" in fetch(site.url + "/loop")
    assert "image/png" in fetch(site.add("/photo", b"\x89PNG", "image/png"))
    assert "5 MB" in fetch(site.add("/huge", b"x" * 5_000_001))
    assert "tangled" in fetch(site.add("/deep", b"<div>" * 3000))
    assert "bottom" in fetch(site.add("/nested", b"<table><tr><td><ul><li>" * 60 + b"bottom"))


def test_a_local_server_is_reached_only_at_the_port_that_the_person_gave(use, fetch, site):
    with Site() as other:
        url = other.add("/", b"admin")
        site.pages["/"] = (302, {"Location": url}, b"")
        assert "private network" in use("fetch_page", url=url)
        assert "private network" in fetch(site.url + "/")
        other.shutdown()
    assert (len(site.visits), other.visits) == (1, [])
