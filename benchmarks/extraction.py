"""Score the built-in extractor against labelled DAGs: python -m benchmarks.extraction FILE...

The score is F1 over support edges between different sentences, pooled over a file's traces. The
labelled steps' spans are the sentences, and a step belongs to the one in which its span starts.
"""

import argparse
import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from reasoning_consensus.ingest.rules import RuleExtractor
from reasoning_consensus.records.dags import Dag, validate_dag
from reasoning_consensus.records.questions import Question

Span = tuple[int, int]
Edge = tuple[Span | str, Span | str]  # a step outside every labelled sentence goes by its id

SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)


@dataclass
class Tally:
    right: int = 0
    predicted: int = 0
    labelled: int = 0

    def add(self, predicted: set[Edge], labelled: set[Edge]) -> None:
        self.right += len(predicted & labelled)
        self.predicted += len(predicted)
        self.labelled += len(labelled)

    @property
    def precision(self) -> float:
        return self.right / max(1, self.predicted)

    @property
    def recall(self) -> float:
        return self.right / max(1, self.labelled)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(1, self.predicted + self.labelled)


def home_of(position: int, sentences: Sequence[Span]) -> Span | None:
    return next((span for span in sentences if span[0] <= position < span[1]), None)


def support_edges(dag: Dag, sentences: Sequence[Span]) -> set[Edge]:
    """An edge that touches text which the labels dropped matches no labelled edge."""
    homes = {s.id: (s.span and home_of(s.span[0], sentences)) or s.id for s in dag.nodes}
    return {
        (homes[premise], homes[step.id])
        for step in dag.nodes
        for bundle in step.support
        for premise in bundle
        if homes[premise] != homes[step.id]
    }


def chain_edges(text: str, labels: Dag, sentences: Sequence[Span]) -> set[Edge]:
    """The baseline: from the first labelled claim on, each sentence supports the next."""
    first = min((s.span[0] for s in labels.nodes if s.span and s.type != "Planning"), default=0)
    starts = [m.start() for m in SENTENCE.finditer(text, first) if not m[0].startswith("ANSWER:")]
    homes = [home_of(start, sentences) or str(start) for start in starts]
    return {(premise, target) for premise, target in pairwise(homes) if premise != target}


async def score_file(path: Path) -> dict[str, str | float]:
    rules, chain, traces = Tally(), Tally(), 0
    with path.open(encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines if line.strip()]
    for record in records:
        choices = tuple(record.get("choices") or ())
        question = Question(id="", collection="", text=record["question"], choices=choices)
        for trace in record["traces"]:
            labels = validate_dag(trace["dag"], trace["text"])
            sentences = sorted({step.span for step in labels.nodes if step.span})
            labelled = support_edges(labels, sentences)
            dag = await RuleExtractor().extract(question, trace["text"], trace["answer"])
            rules.add(support_edges(validate_dag(dag, trace["text"]), sentences), labelled)
            chain.add(chain_edges(trace["text"], labels, sentences), labelled)
            traces += 1
    return {
        "file": path.name,
        "traces": traces,
        "precision": rules.precision,
        "recall": rules.recall,
        "f1": rules.f1,
        "chain_f1": chain.f1,
    }


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    options = parser.parse_args(arguments)
    rows = [asyncio.run(score_file(path)) for path in options.files]
    if options.json:
        print(json.dumps(rows, indent=2))
        return
    print("".join(f"{heading:>14}" for heading in rows[0]))
    for row in rows:
        print("".join(f"{v:>14.3f}" if isinstance(v, float) else f"{v:>14}" for v in row.values()))


if __name__ == "__main__":
    main()
