"""The built-in judge, which needs no language model."""

import re
from collections.abc import Sequence

from reasoning_consensus.merging.judge import Pair
from reasoning_consensus.records.questions import Question

_DECISIVE = re.compile(r"\d+|\b(?:not|no|never|cannot)\b|n't", re.IGNORECASE)


class RuleJudge:
    name = "rules-1"

    async def compare(self, question: Question, pairs: Sequence[Pair]) -> Sequence[float]:
        return [_score(pair) for pair in pairs]


def _score(pair: Pair) -> float:
    if _DECISIVE.findall(pair.left) != _DECISIVE.findall(pair.right):
        return 0.0
    return 0.9 if (pair.similarity or 0) >= 0.8 else 0.2
