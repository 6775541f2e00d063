"""Find the steps that cannot both hold, with no LLM.

An entailment model is slow, so a fitted model first picks the few pairs that it is asked about.
That one goes by the built-in judge's vetoes, and by where the two steps stand. A second fitted
model then weighs the entailment model's word against the first's.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reasoning_consensus.fitted import Network, probability
from reasoning_consensus.llm.in_process.entailment import Infer
from reasoning_consensus.merging.oppositions import (
    FEATURES,
    Opposed,
    is_plain_denial,
    is_valued,
    oppositions,
)
from reasoning_consensus.records.findings import Contradiction, wording_key
from reasoning_consensus.records.questions import Question
from reasoning_consensus.text.meaning.notation import plain

# Both are written by `python -m tools.fit.disputes`.
PICKING = Path(__file__).with_name("contradictions_picking.json")
WEIGHING = Path(__file__).with_name("contradictions_weighing.json")

PAIRS_ASKED = 8  # of one question
PAIRS_OF_A_CLAIM = 2  # so that they are not all about one point
LEAST_ODDS = -2.5  # of a pair that is worth asking about
LEAST_STRENGTH = 0.5
_PLAUSIBLE = 0.1  # a probability of contradiction, under which the other direction is not asked


class Weighed(NamedTuple):
    """All are logarithms of odds, or 0 where they do not apply."""

    is_valued: float
    picked: float
    picked_if_valued: float
    lesser: float  # of the two directions' contradictions
    lesser_if_valued: float
    greater: float


class Picked(NamedTuple):
    pair: Opposed
    odds: float


@cache
def networks() -> tuple[Network, Network]:
    return Network.read(PICKING, FEATURES), Network.read(WEIGHING, Weighed._fields)


async def find_contradictions(
    question: Question, pairs: Sequence[Opposed], infer: Infer, by: str
) -> list[Contradiction]:
    picking, weighing = networks()
    picked = pick(question, pairs, picking)
    odds = weighing.odds(await weigh(picked, infer))
    strengths = {each.pair: probability(odd) for each, odd in zip(picked, odds, strict=True)}
    strengths |= dict.fromkeys(filter(is_plain_denial, pairs), 1.0)
    return [
        Contradiction(
            wordings=(wording_key(a.text), wording_key(b.text)), strength=round(strength, 2), by=by
        )
        for (a, b, _), strength in strengths.items()
        if strength >= LEAST_STRENGTH
    ]


def pick(question: Question, pairs: Sequence[Opposed], picking: Network) -> list[Picked]:
    pairs = [pair for pair in pairs if not is_plain_denial(pair)]
    found = map(Picked, pairs, picking.odds(oppositions(question, pairs)))
    picked: list[Picked] = []
    asked: Counter[str] = Counter()
    for each in sorted(found, key=lambda each: -each.odds):
        if len(picked) == PAIRS_ASKED or each.odds < LEAST_ODDS:
            break
        claims = each.pair.one.claim, each.pair.other.claim
        if all(asked[claim] < PAIRS_OF_A_CLAIM for claim in claims):
            picked.append(each)
            asked.update(claims)
    return picked


async def weigh(picked: Sequence[Picked], infer: Infer) -> list[Weighed]:
    texts = [(plain(pair.one.text), plain(pair.other.text)) for pair, _ in picked]
    forward = await _contradictions(texts, infer)
    backward = await _contradictions(
        (pair[::-1] for pair in texts if forward[pair] >= _PLAUSIBLE), infer
    )
    rows = []
    for (pair, odds), both in zip(picked, texts, strict=True):
        said = forward[both], backward.get(both[::-1], forward[both])
        lesser, greater = sorted(math.log((p + 1e-3) / (1 - p + 1e-3)) for p in said)
        valued = is_valued(pair)
        rows.append(Weighed(valued, odds, odds * valued, lesser, lesser * valued, greater))
    return rows


async def _contradictions(
    pairs: Iterable[tuple[str, str]], infer: Infer
) -> dict[tuple[str, str], float]:
    asked = list(pairs)
    found = await infer(asked) if asked else []
    return {pair: each.contradiction for pair, each in zip(asked, found, strict=True)}
