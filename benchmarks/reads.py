"""Compare reading a consensus, over HTTP and with `show`, with the least that each could cost.

It reads the store that the settings name, so fill that first.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from functools import partial

from fastapi import FastAPI

from benchmarks.report import Row, print_rows
from benchmarks.scratch import login, plain_driver
from benchmarks.servers import rate, request, serving, uvicorn
from benchmarks.timing import medians
from reasoning_consensus import Consensus

CLIENTS = 16
_ROUNDS = 9
_WARM_UP = 5_000  # requests


def bare() -> FastAPI:
    app, driver = FastAPI(), plain_driver(os.environ["NEO4J_URI"], os.environ["NEO4J_PASSWORD"])

    @app.get("/v1/questions/{uid}/consensus")
    def read(uid: str) -> list[str | None]:
        lookup = "MATCH (q:Question {uid: $uid}) RETURN q.answer"
        found = driver.execute_query(lookup, uid=uid, database_="neo4j", routing_="r")
        return [record[0] for record in found.records]

    return app


def over_http(store: Consensus, uids: Sequence[str]) -> Row:
    """Neither server keeps what it has sent, so a second read of a question costs as the first."""
    environment = dict(zip(["NEO4J_URI", "NEO4J_PASSWORD"], login(store), strict=True))
    reads = [request("GET", f"/v1/questions/{uid}/consensus") for uid in uids]
    with (
        serving(["reasoning_consensus", "serve"], "/readyz", **environment) as ours,
        serving(uvicorn("benchmarks.reads:bare"), "/docs", **environment) as theirs,
    ):
        rounds = [partial(rate, url, reads, CLIENTS) for url in (ours, theirs)]
        times = medians(*rounds, rounds=_ROUNDS, warm_up=1 + _WARM_UP // len(reads))
    return _row("GETs/s", *(len(reads) / time for time in times))


def on_the_command_line(uid: str) -> Row:
    def python(*arguments: str) -> partial[object]:
        command = [sys.executable, *arguments]
        return partial(subprocess.run, command, check=True, capture_output=True)

    show = python("-m", "reasoning_consensus", "show", uid)
    return _row("show, s", *medians(show, python("-c", "import neo4j, typer, pydantic"), rounds=9))


def _row(name: str, ours: float, baseline: float) -> Row:
    return {"read": name, "ours": ours, "baseline": baseline, "ratio": ours / baseline}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collection", metavar="NAME")
    with Consensus() as store:
        uids = [found.uid for found in store.list(collection=parser.parse_args(argv).collection)]
        print_rows([over_http(store, uids), on_the_command_line(uids[0])], False)


if __name__ == "__main__":
    main()
