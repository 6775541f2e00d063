"""Labelled traces, as the benchmarks and the fitting scripts read them."""

import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.scratch import read_questions
from reasoning_consensus.records.dags import Dag
from reasoning_consensus.records.questions import Question
from reasoning_consensus.verdicts.reading import read_verdict

Line = dict[str, Any]


@dataclass(frozen=True)
class Links:
    """One trace's labelled support edges, between stretches of text that go by their starts."""

    question: Question
    text: str
    verdict: str
    spans: list[tuple[int, int]]  # in order
    edges: set[tuple[int, int]]
    end: int  # the stretch that concludes

    def home(self, position: int) -> int:
        """The stretch that holds a character. Outside them all, it is a stretch of its own."""
        start, end = self.spans[
            max(bisect.bisect_right(self.spans, (position, len(self.text))) - 1, 0)
        ]
        return start if start <= position < end else position


def question_of(line: Line) -> Question:
    choices = tuple(line.get("choices") or ())
    return Question(
        id=line.get("id", ""),
        collection="",
        text=line["question"],
        context=line.get("context"),
        choices=choices,
    )


def labelled_links(path: Path) -> Iterator[Links]:
    """From each trace's `dag`, or from ReasoningFlow's `steps` and `edges` in a line's metadata."""
    for line in read_questions(path):
        question = question_of(line)
        if "edges" in line.get("metadata", {}):
            yield _from_flow(question, line["traces"][0]["text"], **line["metadata"])
        else:
            yield from (_from_dag(question, trace) for trace in line["traces"])


def _from_dag(question: Question, trace: Line) -> Links:
    dag = Dag.model_validate(trace["dag"])
    spans = {step.id: step.span for step in dag.nodes if step.span}
    edges = {
        (spans[premise][0], spans[step.id][0])
        for step in dag.nodes
        for bundle in step.support
        for premise in bundle
        if spans[premise][0] != spans[step.id][0]
    }
    end = spans[dag.conclusion.id][0]
    return Links(question, trace["text"], trace["answer"], sorted({*spans.values()}), edges, end)


def _from_flow(
    question: Question, text: str, steps: list[Any], edges: list[Any], **_: Any
) -> Links:
    spans = [(start, end) for start, end, _ in steps]
    reasons = {(spans[a][0], spans[b][0]) for a, b, kind in edges if kind.startswith("reason:")}
    ends = [start for start, _, kind in steps if kind == "conclusion"] or [spans[-1][0]]
    return Links(question, text, read_verdict(text, ()) or "0", spans, reasons, ends[-1])
