"""Find the steps that cannot both hold, with no LLM.

An entailment model is slow, so a fitted model first picks the few pairs that it is asked about.
That one goes by the built-in judge's vetoes, and by where the two steps stand. A second fitted
model then weighs the entailment model's word against the first's.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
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

PAIRS_ASKED = 6  # of one question
PAIRS_OF_A_CLAIM = 2  # so that they are not all about one point
LEAST_STRENGTH = 0.5


class Weighed(NamedTuple):
    """But for the first, these are logarithms of odds, or 0 where they do not apply."""

    is_valued: float
    picked: float
    picked_if_valued: float
    contradiction: float
    contradiction_if_valued: float


class Picked(NamedTuple):
    pair: Opposed
    odds: float


@cache
def networks() -> tuple[Network, Network]:
    return Network.read(PICKING, FEATURES), Network.read(WEIGHING, Weighed._fields)


async def find_contradictions(
    question: Question, pairs: Sequence[Opposed], infer: Infer, by: str
) -> list[Contradiction]:
    """The lower of the entailment model's two directions counts. It is asked about each only
    while the pair can still be kept."""
    picking, weighing = networks()

    def standing(said: Mapping[Picked, float]) -> dict[Picked, float]:
        odds = weighing.odds([weighed(*each) for each in said.items()])
        strengths = zip(said, map(probability, odds), strict=True)
        return {each: strength for each, strength in strengths if strength >= LEAST_STRENGTH}

    said = dict.fromkeys(pick(question, pairs, picking), 1.0)
    for is_backward in (False, True):
        asked = [*standing(said)]
        found = await contradictions_in(asked, infer, is_backward)
        said = {each: min(said[each], new) for each, new in zip(asked, found, strict=True)}
    strengths = {each.pair: strength for each, strength in standing(said).items()}
    strengths |= dict.fromkeys(filter(is_plain_denial, pairs), 1.0)
    return [
        Contradiction(
            wordings=(wording_key(a.text), wording_key(b.text)), strength=round(strength, 2), by=by
        )
        for (a, b, _), strength in strengths.items()
    ]


def pick(question: Question, pairs: Sequence[Opposed], picking: Network) -> list[Picked]:
    pairs = [pair for pair in pairs if not is_plain_denial(pair)]
    found = map(Picked, pairs, picking.odds(oppositions(question, pairs)))
    picked: list[Picked] = []
    asked: Counter[str] = Counter()
    for each in sorted(found, key=lambda each: -each.odds):
        if len(picked) == PAIRS_ASKED:
            break
        claims = each.pair.one.claim, each.pair.other.claim
        if all(asked[claim] < PAIRS_OF_A_CLAIM for claim in claims):
            picked.append(each)
            asked.update(claims)
    return picked


def weighed(picked: Picked, contradiction: float) -> Weighed:
    valued, said = (
        is_valued(picked.pair),
        math.log((contradiction + 1e-3) / (1.001 - contradiction)),
    )
    return Weighed(valued, picked.odds, picked.odds * valued, said, said * valued)


async def contradictions_in(
    picked: Sequence[Picked], infer: Infer, is_backward: bool
) -> list[float]:
    texts = [(plain(pair.one.text), plain(pair.other.text)) for pair, _ in picked]
    asked = [(b, a) if is_backward else (a, b) for a, b in texts]
    return [each.contradiction for each in await infer(asked)] if asked else []
