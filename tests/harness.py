"""Runs the built `clark` in a home of its own."""

import http.client
import json
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from model import Model
from room import RATE, Room, load
from trial import CLIPS

BINARY = Path(__file__).parents[1] / "target/release/clark"
CACHE = (
    Path.home() / "Library/Caches"
    if sys.platform == "darwin"
    else Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
)
SOUND_SETTINGS = ("PULSE_SERVER", "PULSE_RUNTIME_PATH", "PULSE_STATE_PATH", "ALSA_CONFIG_PATH")
T = TypeVar("T")

# Calls for the stand-in model's script.
WHICH = ("ask_user", {"question": "Which project?", "options": ["Website redesign", "Mobile app", "Website backend"]})
TEA_ROWS = [["Sencha", "$12.50"], ["Assam", "$7"], ["Oolong", "$9.80"]]
TEAS = ("show_view", {"name": "table", "values": {"title": "Teas", "columns": ["Tea", "Price"], "rows": TEA_ROWS}})


def command(line: str, **more: object) -> tuple[str, object]:
    return "run_command", {"command": line} | more


def results(model: Model) -> list[str]:
    """Of every call so far, as the model was last shown them."""
    return [message["content"] for message in model.requests[-1].messages if message["role"] == "tool"]


def eventually(condition: Callable[[], T | None], seconds: float = 20) -> T:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def clip(name: str) -> np.ndarray:
    return load(CLIPS / f"{name}.flac")


def silence(seconds: float) -> np.ndarray:
    return np.zeros(int(seconds * RATE), np.float32)


def write_wav(path: Path, samples: np.ndarray) -> Path:
    sox = ["sox", "-t", "f32", "-r", str(RATE), "-c", "1", "-", "-b", "16", str(path)]
    subprocess.run(sox, input=samples.astype(np.float32).tobytes(), check=True)
    return path


@dataclass
class Response:
    status: int
    body: str

    def json(self) -> Any:
        return json.loads(self.body)

    def events(self) -> list[Any]:
        return [json.loads(line[5:]) for line in self.body.split("\n") if line.startswith("data:")]


class Clark:
    def __init__(self, folder: Path, model: Model) -> None:
        self.folder, self.home = folder, folder / "home"
        self.user, self.workspace = folder / "user", folder / "user/project"
        self.workspace.mkdir(parents=True)
        # Unless it enters a room it has no devices, so no test reaches the machine's real ones.
        (folder / "asound.conf").write_text("")
        # Nor does it open the machine's real browser.
        foreign = ("CLARK_", "DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "XDG_", "DBUS_", "SSH_")
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(foreign)} | {
            # Its own home folder holds ~/Clark. The models stay where they have been downloaded.
            "HOME": str(self.user),
            "CLARK_MODELS_DIR": os.environ.get("CLARK_MODELS_DIR") or str(CACHE / "clark/models"),
            "CLARK_HOME": str(self.home),
            "CLARK_LISTEN": "127.0.0.1:0",
            "CLARK_MODEL": "stand-in",
            "CLARK_MODEL_URL": model.url,
            "ALSA_CONFIG_PATH": str(folder / "asound.conf"),
            # With none named, the session's real bus would be found in /run/user.
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/no-bus",
        }
        if sys.platform == "darwin":
            self.env["CLARK_NOTIFICATIONS"] = "off"
        self.process: subprocess.Popen[bytes] | None = None
        self.address = ""

    def enter(self, room: Room) -> None:
        self.env |= {key: room.env[key] for key in SOUND_SETTINGS}

    def run(self, *args: str | Path, **env: str) -> subprocess.CompletedProcess[str]:
        # The first run may have to download the speech models.
        return subprocess.run(
            [BINARY, *args],
            env=self.env | env,
            cwd=self.workspace,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )

    def json(self, *args: str | Path, **env: str) -> Any:
        result = self.run(*args, "--json", **env)
        assert result.stdout, result.stderr
        return json.loads(result.stdout)

    def begin(self, text: str) -> subprocess.Popen[str]:
        """`clark ask`, without waiting for it."""
        return subprocess.Popen(
            [BINARY, "ask", text], env=self.env, cwd=self.workspace, stdout=subprocess.PIPE, text=True
        )

    def audit(self) -> list[tuple[str, str, str]]:
        return self.query("SELECT tool, basis, outcome FROM audit ORDER BY id")

    def query(self, sql: str, *values: object) -> list[Any]:
        with closing(sqlite3.connect(self.home / "clark.db")) as database, database:
            return database.execute(sql, values).fetchall()

    def start(self) -> None:
        with (self.folder / "output").open("a") as output:
            self.process = subprocess.Popen(
                [BINARY], env=self.env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        self.address = eventually(lambda: self.json("status").get("address"))

    def wait_until_listening(self) -> None:
        def is_ready() -> bool:
            status = self.status()
            return all(status[part]["state"] == "ready" for part in ("microphone", "speaker", "hearing", "voice"))

        eventually(is_ready, 600)

    def close(self) -> None:
        """As a crash would."""
        if self.process:
            self.process.kill()
            self.process.wait()

    def output(self) -> str:
        return (self.folder / "output").read_text()

    def open(self, method: str, path: str, body: object = None, **headers: str | None) -> http.client.HTTPResponse:
        """A header given as None is left out. The token is a program's unless another is given."""
        usual = {"Authorization": self.bearer("token"), "Content-Type": "application/json"}
        given = usual | {name.replace("_", "-"): value for name, value in headers.items()}
        connection = http.client.HTTPConnection(self.address, timeout=30)
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection.request(method, path, data, {name: value for name, value in given.items() if value})
        return connection.getresponse()

    def call(self, method: str, path: str, body: object = None, **headers: str | None) -> Response:
        with self.open(method, path, body, **headers) as response:
            return Response(response.status, response.read().decode())

    def bearer(self, file: str) -> str:
        return f"Bearer {(self.home / file).read_text().strip()}"

    def send(self, text: str, **fields: str) -> Response:
        return self.call("POST", "/conversations/main/messages/stream", {"text": text} | fields)

    def status(self) -> Any:
        return self.call("GET", "/status").json()

    def messages(self, author: str) -> list[str]:
        listed = [
            message
            for message in self.call("GET", "/conversations/main/messages").json()
            if message["author"] == author
        ]
        return [part["text"] for message in listed for part in message["parts"] if part["type"] == "text"]

    def transcribe(self, samples: np.ndarray) -> str:
        return self.json("hear", write_wav(self.folder / "heard.wav", samples))["text"].lower()


def plant_notices(clark: Clark, *texts: str) -> None:
    """As a pack stores them."""
    for text in texts:
        key, news = f"news/{time.monotonic_ns():020}", json.dumps({"notice": text})
        clark.query("INSERT INTO records VALUES ('inbox', ?, ?, ?, NULL)", key, news, int(time.time() * 1000))


def notices(clark: Clark) -> list[str]:
    return [notice["text"] for notice in clark.json("inbox")["notices"]]
