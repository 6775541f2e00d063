"""Compare an ingest's requests a second with those of a scripted server that is kept full."""

import argparse
import json
from collections.abc import Sequence

import httpx2

from benchmarks.generated import question
from benchmarks.report import Row, print_rows
from benchmarks.scratch import scratch_store
from benchmarks.servers import rate, request, serving, uvicorn
from benchmarks.slots import SLOTS
from benchmarks.timing import seconds
from reasoning_consensus.__main__ import tune


def measure(questions: int, latency: float) -> Row:
    with serving(uvicorn("benchmarks.slots:app"), "/served", LATENCY=str(latency)) as url:

        def model(name: str) -> dict[str, object]:
            return {"model": name, "endpoint": f"{url}/v1", "concurrency": SLOTS}

        panel = [model("generator") | {"samples": 5}]
        with scratch_store(
            generators=panel, extractor=model("extractor"), judge=model("judge")
        ) as store:
            store.ingest(question(questions, traces=0))  # starts Neo4j, and loads the embedder
            before = _served(url)
            elapsed = seconds(lambda: store.ingest(*(question(n, 0) for n in range(questions))))
            requests, done = _served(url) - before, store.status().collections[0].done - 1
        body = json.dumps({"model": "generator", "messages": [{"content": ""}]})
        full = rate(url, [request("POST", "/v1/chat/completions", body)] * 8 * SLOTS, 2 * SLOTS)
    return {
        "latency_s": latency,
        "questions": done,
        "requests": requests,
        "per_second": requests / elapsed,
        "kept_full": full,
        "ratio": requests / elapsed / full,
    }


def _served(url: str) -> int:
    return sum(httpx2.get(f"{url}/served").json().values())


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--latency", type=float, nargs="+", default=[2.0], metavar="SECONDS")
    arguments = parser.parse_args(argv)
    tune()  # as the command does
    print_rows([measure(arguments.questions, latency) for latency in arguments.latency], False)


if __name__ == "__main__":
    main()
