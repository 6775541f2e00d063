"""Score extraction and merging together, from raw text: python -m benchmarks.agreement FILE...

The score is F1 over the pairs of sentences, of different traces, in which steps of one claim start.
The files' own DAGs and clusters are the labels. The baselines cluster the same steps by their text
alone, and by their cosines alone.
"""

import asyncio
import bisect
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from benchmarks.labels import Line, question_of
from benchmarks.report import Row, Tally, file_arguments, print_rows
from benchmarks.scratch import read_questions
from reasoning_consensus.config import Settings
from reasoning_consensus.evaluation.merge_quality import candidates_of
from reasoning_consensus.extraction.rules.rule_extractor import extract_dag
from reasoning_consensus.llm.in_process.embedder import Embedder
from reasoning_consensus.merging.rule_judge import RuleJudge
from reasoning_consensus.merging.strategies import merge_steps
from reasoning_consensus.merging.wordings import Item, Judge, Pair, compared_as
from reasoning_consensus.records.dags import Dag, Step
from reasoning_consensus.records.questions import Question
from reasoning_consensus.text.words import overlap, terms

# The measure's own, so that it does not move with the extractor.
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])[\"”)]?\s+(?=[A-Z\"“(\[$*\d])|\n+")


@dataclass(frozen=True)
class Placed:
    """A step, in the sentence that it starts in."""

    trace: int
    sentence: int
    step: Step

    @property
    def item(self) -> Item:
        uid, type = f"{self.trace}/{self.step.id}", compared_as(self.step.type, across_types=True)
        return Item(uid=uid, trace=str(self.trace), type=type, text=self.step.text)


@dataclass(frozen=True)
class Threshold:
    """A judge that goes by the cosine, and so takes a denial for its statement."""

    least: float
    name: str = "cosine"

    async def compare(self, question: Question, pairs: Sequence[Pair]) -> Sequence[float]:
        return [0.5 + ((pair.similarity or 0.5) - self.least) / 2 for pair in pairs]


def extracted(line: Line) -> list[Placed]:
    question = question_of(line)
    return _placed(line, [extract_dag(question, t["text"], t["answer"]) for t in line["traces"]])


def labelled(line: Line) -> list[Placed]:
    return _placed(line, [Dag.model_validate(trace["dag"]) for trace in line["traces"]])


def label_of(ours: Placed, theirs: Sequence[Placed]) -> str | None:
    """The cluster of the labelled step that is most like ours, in its place."""

    def likeness(other: Placed) -> float:
        return overlap(terms(ours.step.text), terms(other.step.text))

    assert ours.step.span
    start, end = ours.step.span
    near = [
        other
        for other in theirs
        if other.trace == ours.trace and other.step.span
        if max(start, other.step.span[0]) < min(end, other.step.span[1])
    ]
    return max(near, key=likeness).step.cluster if near else None


def _placed(line: Line, dags: Sequence[Dag]) -> list[Placed]:
    placed = []
    for number, (trace, dag) in enumerate(zip(line["traces"], dags, strict=True)):
        starts = [found.end() for found in _SENTENCE_BREAK.finditer(trace["text"])]
        placed += [
            Placed(number, bisect.bisect_right(starts, step.span[0]), step)
            for step in dag.nodes
            if step.span and step.type != "Conclusion"
        ]
    return placed


def _agreeing(steps: Sequence[Placed], clusters: Iterable[str | None]) -> set[object]:
    places = defaultdict(set)
    for step, cluster in zip(steps, clusters, strict=True):
        places[cluster].add((step.trace, step.sentence))
    pairs = (pair for held in places.values() for pair in combinations(sorted(held), 2))
    return {(a, b) for a, b in pairs if a[0] != b[0]}


async def score_file(path: Path, embedder: Embedder) -> Row:
    judges: dict[str, Judge] = {"": RuleJudge(), "text": Threshold(2), "cosine": Threshold(0.8)}
    tallies, lines = {name: Tally() for name in judges}, read_questions(path)
    for line in lines:
        ours, theirs = extracted(line), labelled(line)
        wanted = _agreeing(theirs, (placed.step.cluster for placed in theirs))
        items = [placed.item for placed in ours]
        candidates = await candidates_of(items, embedder, Settings().threshold(None))
        for name, judge in judges.items():
            merges = await merge_steps(question_of(line), items, candidates, judge)
            tallies[name].add(_agreeing(ours, (merge.cluster for merge in merges)), wanted)
    scores = {name: tally.scores() for name, tally in tallies.items()}
    baselines = {f"{name}_f1": scores[name]["f1"] for name in ("text", "cosine")}
    return {"file": path.name, "questions": len(lines), **scores[""], **baselines}


def main(arguments: Sequence[str] | None = None) -> None:
    options = file_arguments(__doc__).parse_args(arguments)
    embedder = Embedder(Settings().embedder)
    print_rows([asyncio.run(score_file(path, embedder)) for path in options.files], options.json)


if __name__ == "__main__":
    main()
