"""The API on a real socket, and a relay to Neo4j that can be cut."""

import socket
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import quote, urlsplit

import httpx2

from reasoning_consensus import Consensus
from reasoning_consensus.api.access import Keys
from reasoning_consensus.api.app import listen, make_server


@contextmanager
def serving(work=True, **options):
    """A client of a server in this process, which reads the environment as `serve` does."""
    with Consensus(**options) as store, listen("127.0.0.1", 0, False) as listener:
        server = make_server(store, Keys(store.settings.api_keys), work)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            with httpx2.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def until(read, holds=bool):
    """The first value that holds. The bound only keeps a broken test from hanging."""
    deadline = time.monotonic() + 240
    while not holds(value := read()):
        assert time.monotonic() < deadline, value
        time.sleep(0.05)
    return value


def path(id, rest=""):
    return f"/v1/questions/{quote(id, safe='')}{rest}"


def settled(api, accepted):
    """The question's state, once the work that was accepted has ended."""
    assert accepted.status_code == 202, accepted.text
    location = accepted.headers["location"]
    return until(lambda: api.get(location).json(), lambda state: state["status"] != "pending")


def problem(response):
    """The status and the detail of a response that has the shape of RFC 9457."""
    assert response.headers["content-type"] == "application/problem+json", response.text
    body = response.json()
    assert body.keys() == {"type", "title", "status", "detail", "errors"}
    assert body["status"] == response.status_code
    return f"{body['status']} {body['detail']}"


class Relay:
    """While `cut`, it drops every connection. While not `flowing`, they all hang."""

    def __init__(self, uri):
        self._target = (urlsplit(uri).hostname, urlsplit(uri).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self._cut = False
        self.flowing = threading.Event()
        self.flowing.set()
        self.uri = f"bolt://127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listener)
        self.flowing.set()
        self.cut()

    def cut(self):
        self._cut = True
        while self._sockets:
            with self._sockets.pop() as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self._cut = False

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if self._cut:
                    near.close()
                    continue
                far = socket.create_connection(self._target)
                self._sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                self.flowing.wait()
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)
