"""A stand-in chat model on loopback, with a fixed pace, so that only the assistant under test varies."""

import json
import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

WORDS_PER_SECOND = 60
SUBJECTS = ["The meeting", "Your package", "That report", "The last train", "Her appointment", "Our delivery"]
STATES = ["is expected", "was moved to", "should be ready", "is planned for", "has been set for"]
TIMES = ["Tuesday morning", "Friday at noon", "Monday evening", "Sunday around nine", "Thursday after lunch"]
ASIDES = [", according to my notes", " as far as I can tell", ", unless something changes", ""]


@dataclass
class Request:
    heard: str
    arrived: float
    messages: list[dict[str, Any]]
    first_token: float | None = None
    reply: str = ""

    @property
    def asked(self) -> str:
        """The latest request, even after steps with tools."""
        return next(str(message["content"]) for message in reversed(self.messages) if message["role"] == "user")


def last_user_text(messages: list[dict[str, Any]]) -> str:
    """What the person said since the assistant last spoke."""
    texts: list[str] = []
    for message in reversed(messages):
        if message["role"] == "assistant":
            break
        if message["role"] == "user":
            content = message["content"]
            texts.insert(0, content if isinstance(content, str) else " ".join(p.get("text", "") for p in content))
    return " ".join(texts)


class Model:
    """Answers streamed chat completions with sentences that differ each time, so none can be cached."""

    def __init__(self, now: Callable[[], float], first_token_s: float, port: int = 0) -> None:
        self.requests: list[Request] = []
        self.sentences = 1
        self.first_token_s = first_token_s
        self.fixed_reply: str | None = None
        # Replies that come before any other: words, or a tool and its arguments.
        self.script: list[str | tuple[str, object]] = []
        # The same, for the requests that have these words.
        self.scripts: dict[str, list[str | tuple[str, object]]] = {}
        model = self

        class Handler(BaseHTTPRequestHandler):
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                self.begin("application/json")
                self.wfile.write(b'{"object": "list", "data": [{"id": "stand-in", "object": "model"}]}')

            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                request = Request(last_user_text(body["messages"]), now(), body["messages"])
                model.requests.append(request)
                time.sleep(model.first_token_s)
                try:
                    self.begin("text/event-stream")
                    request.first_token, step = now(), model.step(request)
                    if isinstance(step, str):
                        request.reply = step
                    else:
                        function = {"name": step[0], "arguments": json.dumps(step[1])}
                        self.send({"tool_calls": [{"index": 0, "id": "call", "function": function}]}, None)
                    for index, word in enumerate(filter(None, request.reply.split(" "))):
                        self.send({"role": "assistant", "content": f" {word}" if index else word}, None)
                        time.sleep(1 / WORDS_PER_SECOND)
                    self.send({}, "stop" if isinstance(step, str) else "tool_calls")
                    self.wfile.write(b"data: [DONE]\n\n")
                except ConnectionError:
                    pass  # the assistant withdrew the request

            def begin(self, kind: str) -> None:
                self.send_response(200)
                self.send_header("Content-Type", kind)
                self.end_headers()

            def send(self, delta: dict[str, object], finish: str | None) -> None:
                choice = {"index": 0, "delta": delta, "finish_reason": finish}
                chunk = {
                    "id": "1",
                    "object": "chat.completion.chunk",
                    "created": 0,
                    "model": "stand-in",
                    "choices": [choice],
                }
                self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

            def log_message(self, *_: object) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def step(self, request: Request) -> str | tuple[str, object]:
        script = self.scripts.get(request.asked, self.script)
        return script.pop(0) if script else self.reply()

    def reply(self) -> str:
        pick = random.choice
        return self.fixed_reply or " ".join(
            f"{pick(SUBJECTS)} {pick(STATES)} {pick(TIMES)}{pick(ASIDES)}." for _ in range(self.sentences)
        )
