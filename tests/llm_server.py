"""A scripted OpenAI-compatible server on loopback.

    with LlmServer(lambda request: "the reply") as llm:
        Builder(llm_url=llm.url, llm_model="scripted")

The script is given each request's body and returns a text or an `Answer`. `llm.requests` keeps the bodies.
"""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODELS = ["scripted", "other"]


@dataclass
class Answer:
    text: str | None = ""
    finish_reason: str | None = "stop"
    """None breaks a stream off."""
    usage: tuple[int, int] | None = (100, 20)
    status: int = 200
    body: str | None = None
    """Sent as it is, in place of a completion."""
    headers: dict = field(default_factory=dict)
    silent: bool = False
    """Never answers."""
    trickle: bool = False
    """Sends a space now and then, for ever."""


def prompt(request):
    """The last message of a request."""
    return request["messages"][-1]["content"]


class LlmServer(ThreadingHTTPServer):
    def __init__(self, script=lambda request: ""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.keys, self.over = script, [], [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.over.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(200 if self.path == "/v1/models" else 404, json.dumps({"data": [{"id": it} for it in MODELS]}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            self._send(404, "no such path")
            return
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        answer = self.server.script(request)
        with suppress(ConnectionError):  # the client gave up
            self._answer(request, Answer(answer) if isinstance(answer, str) else answer)

    def _answer(self, request, answer):
        usage = answer.usage and dict(zip(("prompt_tokens", "completion_tokens"), answer.usage, strict=True))
        if answer.silent:
            self.server.over.wait()
        elif answer.trickle:
            self._send(200, " ")
            while not self.server.over.wait(0.02):
                self.wfile.write(b" ")
        elif answer.body is not None or answer.status != 200:
            self._send(answer.status, answer.body or json.dumps({"error": {"message": answer.text}}), answer.headers)
        elif request.get("stream"):
            events = [{"choices": [{"delta": {"content": it}}]} for it in re.findall(r"\S+\s*|\s+", answer.text or "")]
            lines = [": keep-alive", *(f"data: {json.dumps(event)}" for event in events)]
            if answer.finish_reason:
                last = [{"choices": [{"delta": {}, "finish_reason": answer.finish_reason}]}, {"usage": usage}]
                lines += [*(f"data: {json.dumps(event)}" for event in last), "data: [DONE]"]
            self._send(200, "".join(f"{line}\n\n" for line in lines), {"Content-Type": "text/event-stream"})
        else:
            choice = {"message": {"role": "assistant", "content": answer.text}, "finish_reason": answer.finish_reason}
            self._send(200, json.dumps({"choices": [choice], "usage": usage}))

    def _send(self, status, body, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())
