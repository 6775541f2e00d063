"""Fit the models that find contradictions: python -m tools.fit.disputes MARKS FILE...

The files' traces have DAGs with spans and clusters. Each line of MARKS has a question's `id`, its
`contradictions` as pairs of clusters, and the `crux` among them.
"""

import argparse
import asyncio
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.agreement import extracted, label_of, labelled
from benchmarks.labels import Line, question_of
from benchmarks.scratch import read_questions
from reasoning_consensus.config import Settings
from reasoning_consensus.evaluation.merge_quality import candidates_of
from reasoning_consensus.fitted import Network
from reasoning_consensus.llm.in_process.embedder import Embedder
from reasoning_consensus.llm.in_process.entailment import Entailer
from reasoning_consensus.merging.contradictions import (
    PICKING,
    WEIGHING,
    Weighed,
    contradictions_in,
    pick,
    weighed,
)
from reasoning_consensus.merging.oppositions import (
    FEATURES,
    Assertion,
    Opposed,
    opposed,
    oppositions,
)
from reasoning_consensus.merging.rule_judge import RuleJudge
from reasoning_consensus.merging.strategies import merge_steps
from reasoning_consensus.records.questions import Question
from tools.fit.networks import fit_linear, write

CRUX = 5  # how much more a crux counts, since it must be among the few pairs that are picked
_FOLDS = 5
_USUAL_PAIRS = 30  # a question with many more counts for less than their number


class Marked(NamedTuple):
    question: Question
    pairs: dict[Opposed, tuple[bool, bool]]  # whether it is a contradiction, and a crux


async def marked(line: Line, marks: Line, embedder: Embedder) -> Marked:
    question, ours, theirs = question_of(line), extracted(line), labelled(line)
    items = [placed.item for placed in ours]
    candidates = await candidates_of(items, embedder, Settings().threshold(None))
    merges = await merge_steps(question, items, candidates, RuleJudge())
    steps, votes = [], defaultdict[str, Counter[str | None]](Counter)
    for placed, merge in zip(ours, merges, strict=True):
        votes[merge.cluster][label_of(placed, theirs)] += 1
        if (step := placed.step).type != "Planning":
            answer, is_inferred = line["traces"][placed.trace]["answer"], step.type == "Reasoning"
            steps.append(
                Assertion(str(placed.trace), answer, merge.cluster, step.text, is_inferred)
            )
    contradictions, crux = ([*map(set, marks[name])] for name in ("contradictions", "crux"))
    pairs = {}
    for pair in opposed(steps, candidates):
        labels = {votes[said.claim].most_common(1)[0][0] for said in pair[:2]}
        pairs[pair] = labels in contradictions, labels in crux
    return Marked(question, pairs)


def picker(found: Sequence[Marked]) -> Network:
    examples = [
        (row, is_true, (1 + CRUX * is_crux) / math.sqrt(1 + len(pairs) / _USUAL_PAIRS))
        for question, pairs in found
        for row, (is_true, is_crux) in zip(
            oppositions(question, pairs), pairs.values(), strict=True
        )
    ]
    return fit_linear(*map(np.array, zip(*examples, strict=True)))


async def fit(lines: Sequence[Line], marks: dict[str, Line]) -> None:
    """The second model learns how far to trust the first on questions that that has not seen."""
    embedder, entailer = Embedder(Settings().embedder), Entailer(Settings().entailment)
    found = [await marked(line, marks[line["id"]], embedder) for line in lines]
    write(picker(found), FEATURES, PICKING)

    rows, labels = [], []
    for fold in range(_FOLDS):
        picking = picker([each for at, each in enumerate(found) if at % _FOLDS != fold])
        for question, pairs in found[fold::_FOLDS]:
            picked = pick(question, [*pairs], picking)
            both = [await contradictions_in(picked, entailer.infer, back) for back in (False, True)]
            rows += map(weighed, picked, map(min, *both))
            labels += [pairs[each.pair][0] for each in picked]
    weighing = fit_linear(np.array(rows), np.array(labels), np.ones(len(labels)))
    write(weighing, Weighed._fields, WEIGHING)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("marks", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    questions = [line for path in options.files for line in read_questions(path)]
    asyncio.run(fit(questions, {line["id"]: line for line in read_questions(options.marks)}))
