"""Score the built-in extractor against labelled DAGs: python -m benchmarks.extraction FILE...

The score is F1 over support edges between different sentences, pooled over a file's traces. The
labelled steps' spans are the sentences, and a step belongs to the one in which its span starts.
"""

import asyncio
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from benchmarks.report import Row, Tally, file_arguments, print_rows
from benchmarks.scratch import read_questions
from reasoning_consensus.extraction.rules.rule_extractor import RuleExtractor
from reasoning_consensus.records.dags import Dag, validate_dag
from reasoning_consensus.records.questions import Question

Span = tuple[int, int]
Edge = tuple[Span | str, Span | str]  # a step outside every labelled sentence goes by its id

SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)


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


async def score_file(path: Path) -> Row:
    rules, chain, traces = Tally(), Tally(), 0
    for record in read_questions(path):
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
    return {"file": path.name, "traces": traces, **rules.scores(), "chain_f1": chain.scores()["f1"]}


def main(arguments: Sequence[str] | None = None) -> None:
    options = file_arguments(__doc__).parse_args(arguments)
    print_rows([asyncio.run(score_file(path)) for path in options.files], options.json)


if __name__ == "__main__":
    main()
