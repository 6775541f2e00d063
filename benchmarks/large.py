"""Time one large question: many traces, a long thought, 2^40 proofs, and 500 claims."""

import argparse
import random
import time
from collections.abc import Sequence
from functools import partial
from itertools import count, cycle
from typing import Any

import httpx2

from benchmarks.generated import question, thought
from benchmarks.report import Row, print_rows
from benchmarks.scratch import scratch_store
from benchmarks.servers import serving, uvicorn
from benchmarks.timing import medians
from reasoning_consensus import Consensus
from reasoning_consensus.__main__ import tune
from reasoning_consensus.formats.file_format import Replacements, parse_line
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.scoring.derive import derive

_ROUNDS = 3


def many_traces(store: Consensus, judge: str, url: str) -> list[Row]:
    numbers, requests = count(), {20: 0, 200: 0}

    def ingest(traces: int) -> None:
        before = httpx2.get(f"{url}/served").json().get("judge", 0)
        assert store.ingest(question(next(numbers), traces), collection=judge).done == 1
        requests[traces] += httpx2.get(f"{url}/served").json().get("judge", 0) - before

    rows = [_row(f"{judge}, s", *medians(*(partial(ingest, n) for n in requests), rounds=_ROUNDS))]
    if requests[20]:
        rows.append(_row("judge requests", *(n / (1 + _ROUNDS) for n in requests.values())))
    return rows


def long_thought(store: Consensus) -> list[Row]:
    """This process's CPU time, which leaves Neo4j's out."""
    numbers = count(10**5)

    def ingest(words: int) -> None:
        assert store.ingest(thought(next(numbers), words)).done == 1

    works = (partial(ingest, words) for words in (3_000, 30_000))
    short, long = medians(*works, rounds=_ROUNDS, clock=time.process_time)
    return [{"work": "CPU, s", "3,000 words": short, "30,000 words": long, "ratio": long / short}]


def ladder(rungs: int) -> dict[str, Any]:
    """Each rung can be reached by either of two claims, so there are 2^rungs proofs."""
    steps: dict[str, list[list[str]]] = {"r0": []}
    for n in range(1, rungs + 1):
        steps |= {f"a{n}": [[f"r{n - 1}"]], f"b{n}": [[f"r{n - 1}"]]}
        steps[f"r{n}"] = [[f"a{n}"], [f"b{n}"]]
    return {"id": "ladder", "question": "Which way up?", "traces": [_trace(steps, "A")]}


def web(claims: int, each: int, traces: int = 20) -> dict[str, Any]:
    """Each trace takes some of the claims, and infers most from its two or three before."""
    chance, written = random.Random(0), []
    for number in range(traces):
        own = range(number, claims, traces)
        ids = [f"k{n}" for n in sorted({*own, *chance.sample(range(claims), each - len(own))})]
        steps = {
            id: [ids[max(0, at - chance.randint(2, 3)) : at]] if at and int(id[1:]) % 3 else []
            for at, id in enumerate(ids)
        }
        written.append(_trace(steps, "AB"[number % 2], f"m{number}"))
    return {"id": f"web-{each}", "question": "What follows?", "traces": written}


def _trace(steps: dict[str, list[list[str]]], answer: str, model: str = "m") -> dict[str, Any]:
    nodes = [
        {"id": id, "cluster": id, "text": f"Claim {id}.", "support": support}
        | {"type": "Reasoning" if support else "Fact"}
        for id, support in (steps | {answer: [[[*steps][-1]]]}).items()
    ]
    nodes[-1]["type"] = "Conclusion"
    return {"model": model, "text": "As drawn.", "answer": answer, "dag": {"nodes": nodes}}


def large_graphs(store: Consensus) -> list[Row]:
    """Each rescoring takes the other rule, so it reweighs the graph and adds a revision."""
    rows, rules = [], cycle(["paper", "vote"])
    for line in (
        ladder(40),
        question(10**6, 480) | {"id": "many"},
        web(500, each=30),
        web(500, each=100),
    ):
        assert store.ingest(line).done == 1
        [merged] = store.export(id := line["id"])
        evidence = parse_line(Line("", 1, merged), Replacements())
        works = partial(derive, evidence), lambda id=id: store.rescore(id, rule=next(rules))
        times, result = medians(*works, rounds=5, warm_up=2), store.show(id)
        size = {"graph": id, "claims": len(result.claims), "bundles": len(result.bundles)}
        rows.append(size | dict(zip(["derive_s", "rescore_s"], times, strict=True)))
    return rows


def _row(name: str, few: float, many: float) -> Row:
    return {"work": name, "20 traces": few, "200 traces": many, "ratio": many / few}


def main(argv: Sequence[str] | None = None) -> None:
    argparse.ArgumentParser(description=__doc__).parse_args(argv)
    tune()  # as the command does
    with (
        serving(uvicorn("benchmarks.slots:app"), "/served", LATENCY="0") as url,
        scratch_store() as store,
        Consensus(
            home=store.db_start().home, judge={"model": "judge", "endpoint": f"{url}/v1"}
        ) as judged,
    ):
        print_rows([*many_traces(store, "built-in", url), *many_traces(judged, "LLM", url)], False)
        print_rows(long_thought(store), False)
        print_rows(large_graphs(store), False)


if __name__ == "__main__":
    main()
