"""A chat server on loopback whose replies a test dictates, for faults and exact outcomes."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from reasoning_consensus.llm.dialects import dialect_of

HANG, DROP, TRICKLE = object(), object(), object()


@dataclass
class Seen:
    """One request."""

    body: dict
    headers: dict
    path: str
    number: int  # from 1, in order of arrival

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        [message] = self.body["messages"]
        return message["content"]

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


@dataclass
class Http:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def error(status, /, message="no", headers=None, **fields):
    return Http(status, {"error": {"message": message, **fields}}, headers or {})


def says(content, finish="stop", usage=(100, 10), **message):
    """A completion. A dict or a list is sent as its JSON."""
    content = json.dumps(content) if isinstance(content, dict | list) else content
    choice = {"message": {"role": "assistant", "content": content, **message}}
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Http(200, {"choices": [choice | {"finish_reason": finish}], "usage": counts})


class ScriptedServer(ThreadingHTTPServer):
    """`script` takes a Seen, and returns what `says` takes, an Http, HANG, DROP or TRICKLE."""

    request_queue_size = 256

    def __init__(self, script=None, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = script
        self.pages = {}  # what GET gives, by path
        self.seen = []
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.closing = threading.Event()

    def __enter__(self):
        dialect_of.cache_clear()  # an earlier server may have had this port
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path, error(404))
        self._send(page if isinstance(page, Http) else Http(200, page))

    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers["content-length"]))
        if not body:
            return  # the client was cancelled
        headers = {name.lower(): value for name, value in self.headers.items()}
        with server.lock:
            seen = Seen(json.loads(body), headers, self.path, len(server.seen) + 1)
            server.seen.append(seen)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        try:
            reply = server.script(seen)
        finally:
            with server.lock:
                server.in_flight -= 1
        if reply is HANG:
            server.closing.wait()
        elif reply is TRICKLE:
            self._trickle()
        elif reply is not DROP:
            self._send(reply if isinstance(reply, Http) else says(reply))

    def _send(self, reply):
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        headers = {"content-type": "application/json", "content-length": len(body)}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    def _trickle(self):
        self.send_response(200)
        with suppress(ConnectionError):
            self.end_headers()
            while not self.server.closing.wait(0.02):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass
