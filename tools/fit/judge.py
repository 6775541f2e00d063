"""Fit the built-in judge's model: python -m tools.fit.judge FILE...

The files' traces have DAGs with spans and clusters. The model is fitted to the built-in extractor's
own steps, each of which takes the cluster of the labelled step that is most like it in its place.
"""

import asyncio
import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from benchmarks.agreement import extracted, label_of, labelled
from benchmarks.labels import Line, question_of
from benchmarks.report import file_arguments
from benchmarks.scratch import read_questions
from reasoning_consensus.config import Settings
from reasoning_consensus.evaluation.merge_quality import candidates_of
from reasoning_consensus.fitted import Network
from reasoning_consensus.llm.in_process.embedder import Embedder
from reasoning_consensus.merging.rule_judge import NUMBERS, Likeness, examine
from reasoning_consensus.merging.wordings import wording
from tools.fit.networks import accepting, fit, write

UNITS, DECAY = 4, 0.03
LEAST_COSINE = 0.45  # under a candidate's, since joining two groups scores such pairs too
# Labels taken by likeness miss many true pairs, so the model's probabilities run low. From here on,
# about four in five of the merges are right.
TAKEN = 0.38


async def examples(line: Line, embedder: Embedder) -> list[tuple[Likeness, bool, float]]:
    """For each pair that no veto settles: its features, its label, and how much it counts."""
    ours, theirs, labels = extracted(line), labelled(line), defaultdict(list)
    for placed in ours:
        labels[wording(placed.step.text)].append(label_of(placed, theirs))
    candidates = await candidates_of([placed.item for placed in ours], embedder, LEAST_COSINE)
    pairs = [pair for pair in candidates if pair.left < pair.right]
    found = []
    for pair, features in zip(pairs, examine(question_of(line), pairs), strict=True):
        if isinstance(features, Likeness):
            a, b = labels[pair.left], labels[pair.right]
            found.append((features, bool({*a} & {*b} - {None}), math.sqrt(len(a) * len(b))))
    return found


def fitted(lines: Sequence[Line]) -> Network:
    embedder = Embedder(Settings().embedder)
    found = [example for line in lines for example in asyncio.run(examples(line, embedder))]
    rows, labels, weights = map(np.array, zip(*found, strict=True))
    return accepting(fit(rows, labels, weights, units=UNITS, decay=DECAY), TAKEN)


if __name__ == "__main__":
    paths = file_arguments(__doc__).parse_args().files
    write(
        fitted([line for path in paths for line in read_questions(path)]), Likeness._fields, NUMBERS
    )
