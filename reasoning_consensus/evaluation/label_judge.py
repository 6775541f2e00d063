"""A stand-in for a model: it answers the judge's real prompts from the labels, with noise."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from reasoning_consensus.evaluation.labelled import Labelled
from reasoning_consensus.ingest.llm_judge import LlmJudge
from reasoning_consensus.llm.chat import Reply, Request, estimate_tokens, seed_for
from reasoning_consensus.llm.structured import with_value
from reasoning_consensus.merging.wordings import distinct_wordings
from reasoning_consensus.records.judgements import Comparison, Judgement
from reasoning_consensus.records.questions import Question

LABELS = "labels"


class LabelJudge:
    """For one question. A wording with several labels has the one that most of its steps have."""

    name = LABELS

    def __init__(self, labelled: Labelled, noise: float = 0, seed: int = 0) -> None:
        self.prompt_tokens = 0
        self._noise, self._seed = noise, seed
        self._claims = {}
        for entry in distinct_wordings(labelled.items):
            [(label, _)] = Counter(labelled.labels[i.uid] for i in entry.items).most_common(1)
            self._claims[entry.shown] = entry.kind, label

    async def verify(self, question: Question, comparison: Comparison) -> Judgement:
        async def ask(request: Request) -> Reply:
            self.prompt_tokens += estimate_tokens(request.prompt)
            chance = random.Random(seed_for(self._seed, request.seed))
            assert request.schema
            return with_value(
                Reply(text=json.dumps(self._answer(comparison, chance))), request.schema
            )

        return await LlmJudge(self.name, ask).verify(question, comparison)

    def _answer(self, comparison: Comparison, chance: random.Random) -> dict[str, object]:
        claims = [self._claims[step] for step in comparison.steps]
        if comparison.strategy == "pairwise":
            return {"same": (claims[0] == claims[1]) != (chance.random() < self._noise)}
        groups = defaultdict(list)
        parts = _misplaced([claims.index(claim) for claim in claims], self._noise, chance)
        for number, part in enumerate(parts, start=1):
            groups[part].append(number)
        return {"groups": [group for group in groups.values() if len(group) > 1]}


def _misplaced(parts: Sequence[int], noise: float, chance: random.Random) -> list[int]:
    """By chance a step joins any other part of the request, or stands alone if there is none."""
    return [
        chance.choice(sorted(set(parts) - {part}) or [len(parts) + position])
        if chance.random() < noise
        else part
        for position, part in enumerate(parts)
    ]
