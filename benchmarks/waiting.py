"""Compare the rate of ordinary reads while many clients wait with their usual rate."""

import argparse
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from statistics import median

import httpx2

from benchmarks.generated import question
from benchmarks.reads import CLIENTS
from benchmarks.report import Row, print_rows
from benchmarks.scratch import login, scratch_store
from benchmarks.servers import rate, request, serving

_STORED, _READS, _ROUNDS = 20, 1_000, 7
_ARRIVAL_SECONDS = 3  # for the server to take in all that wait


def measure(clients: int) -> Row:
    """Each client waits for a question of its own, and no worker runs."""
    with scratch_store() as store:
        store.ingest(*(question(number, traces=5) for number in range(_STORED)))
        reads = [request("GET", f"/v1/questions/{q.uid}/consensus") for q in store.list()]
        reads *= _READS // _STORED
        pending = (store.submit(question(_STORED + n, traces=1)).uid for n in range(clients))
        waits = [request("GET", f"/v1/questions/{uid}/consensus?wait=300") for uid in pending]
        environment = dict(zip(["NEO4J_URI", "NEO4J_PASSWORD"], login(store), strict=True))
        with serving(
            ["reasoning_consensus", "serve", "--no-work"], "/readyz", **environment
        ) as url:
            rate(url, reads * 3, CLIENTS)  # while Java warms up
            usual, beside = [], []
            for _ in range(_ROUNDS):
                usual.append(rate(url, reads, CLIENTS))
                with _waiting(url, waits):
                    beside.append(rate(url, reads, CLIENTS))
    ratio = median(a / b for a, b in zip(beside, usual, strict=True))
    return {
        "waiting": clients,
        "reads_per_s": median(beside),
        "usual": median(usual),
        "ratio": ratio,
    }


@contextmanager
def _waiting(url: str, requests: Sequence[bytes]) -> Iterator[None]:
    address = httpx2.URL(url)
    with ExitStack() as opened:
        sockets = [
            opened.enter_context(socket.create_connection((address.host, address.port)))
            for _ in requests
        ]
        for client, sent in zip(sockets, requests, strict=True):
            client.sendall(sent)
            client.setblocking(False)
        time.sleep(_ARRIVAL_SECONDS)
        yield
        if any(map(_was_answered, sockets)):
            raise RuntimeError("A client did not wait throughout.")
    time.sleep(1)  # for the server to see them go


def _was_answered(client: socket.socket) -> bool:
    try:
        client.recv(1)
    except BlockingIOError:
        return False
    return True


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=200)
    print_rows([measure(parser.parse_args(argv).clients)], False)


if __name__ == "__main__":
    main()
