"""One question's part in Table 2: the proofs that a judge is shown, and what its reply means."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import chain, islice
from random import Random
from statistics import correlation, fmean
from typing import Literal, NamedTuple

from reasoning_consensus.llm.chat import quoted
from reasoning_consensus.records.results import Answer, Bundle, Proof, Result

DRAWS = 200  # for one answer; proofs can be exponentially many, so they are never listed

Experiment = Literal["ranking", "winrate"]
ShownOrder = tuple[int, ...]  # of a trial's arguments

RANKED = 5
LENGTH_SLACK = 0.2  # of the consensus proof's steps, and one step at least
_DIGITS = 12  # of a score; equal sums of unequal weights differ past these

NO_ANSWER = "no answer"
TOO_FEW = f"fewer than {RANKED} proofs"
EQUAL_SCORES = "the proofs have equal scores"
NO_ALTERNATIVE = "no other proof of the majority's answer"
UNMATCHED = "no alternative of a like length"
TIE = "a tie: the judge's orders cancel out"


class DrawnProof(NamedTuple):
    """A proof. Its text is all that a judge sees of it, and holds no weight, model or id."""

    text: str
    claims: frozenset[str]
    score: float

    @property
    def steps(self) -> int:
        return len(self.claims) - 1  # the answer is no step


class DrawnProofs:
    def __init__(self, result: Result) -> None:
        self.answers = result.answers  # the consensus first
        self._claims = {claim.id: claim for claim in result.claims}
        self._bundles = {bundle.id: bundle for bundle in result.bundles}
        self._support: dict[str, list[Bundle]] = defaultdict(list)
        for _, bundle in sorted(self._bundles.items()):
            if bundle.kind == "support" and not bundle.dropped:
                self._support[bundle.target].append(bundle)

    def of(self, answer: Answer, proof: Proof) -> DrawnProof:
        return self._written(answer, self._picks(proof))

    def drawn(self, answer: Answer, random: Random) -> Iterator[DrawnProof]:
        """Proofs that differ in their claims, with every bundle of a claim as likely as another.

        The top proofs come last, so that bad luck cannot hide proofs that are known to exist.
        """
        walks = (self._walk(answer, random) for _ in range(DRAWS))
        claims, texts = set(), set()
        for picks in chain(walks, map(self._picks, answer.top_proofs)):
            if frozenset(picks) not in claims:
                argument = self._written(answer, picks)
                claims.add(argument.claims)
                if argument.text not in texts:  # two claims may have one wording
                    texts.add(argument.text)
                    yield argument

    def _picks(self, proof: Proof) -> dict[str, Bundle]:
        return {self._bundles[id].target: self._bundles[id] for id in proof.bundles}

    def _walk(self, answer: Answer, random: Random) -> dict[str, Bundle]:
        picks: dict[str, Bundle] = {}
        needed = [answer.claim]
        while needed:
            if (claim := needed.pop()) not in picks:
                picks[claim] = random.choice(self._support[claim])
                needed += picks[claim].premises
        return picks

    def _written(self, answer: Answer, picks: Mapping[str, Bundle]) -> DrawnProof:
        premises = {claim: picks[claim].premises for claim in sorted(picks)}
        *steps, _ = TopologicalSorter(premises).static_order()  # the answer comes last
        number = {claim: place for place, claim in enumerate(steps, start=1)}
        lines = []
        for claim in steps:
            cited = ", ".join(map(str, sorted(number[premise] for premise in premises[claim])))
            kind = self._claims[claim].type + (f" from {cited}" if cited else "")
            lines.append(f"{number[claim]}. {kind}: {quoted(self._claims[claim].text)}")
        lines.append(f"Answer: {quoted(answer.text)}")
        score = math.fsum(self._claims[claim].weight for claim in picks)
        return DrawnProof("\n".join(lines), frozenset(picks), score)


@dataclass(frozen=True)
class Trial:
    arguments: Sequence[DrawnProof]
    orders: Sequence[ShownOrder]  # each is one request
    measure: Callable[[Sequence[DrawnProof], Sequence[float]], float]

    def shown(self, order: ShownOrder) -> tuple[str, ...]:
        return tuple(self.arguments[index].text for index in order)

    def value(self, rankings: Sequence[Sequence[int]]) -> float | None:
        """From the judge's ranking of the places in each order. None for a tie."""
        judged = [
            [order[place] for place in ranking]
            for order, ranking in zip(self.orders, rankings, strict=True)
        ]
        merits = [-fmean(r.index(index) for r in judged) for index in range(len(self.arguments))]
        return self.measure(self.arguments, merits) if len(set(merits)) > 1 else None


def ranking_trial(arguments: DrawnProofs, random: Random) -> Trial | str:
    """Five proofs of the consensus answer, or else why the question is left out."""
    if not arguments.answers:
        return NO_ANSWER
    drawn = list(islice(arguments.drawn(arguments.answers[0], random), RANKED))
    if len(drawn) < RANKED:
        return TOO_FEW
    if len(set(_scores(drawn))) == 1:
        return EQUAL_SCORES
    return Trial(drawn, _balanced_orders(RANKED, random), _rho)


def winrate_trial(arguments: DrawnProofs, random: Random) -> Trial | str:
    """The consensus proof and another of the majority's answer, or else why there is no pair."""
    if not arguments.answers:
        return NO_ANSWER
    best, most = arguments.answers[0], max(answer.traces for answer in arguments.answers)
    ours = arguments.of(best, best.strongest_proof)
    leaders = sorted((a for a in arguments.answers if a.traces == most), key=lambda a: a.key)
    others = [
        other
        for other in arguments.drawn(random.choice(leaders), random)
        if other.claims != ours.claims and other.text != ours.text
    ]
    if not others:
        return NO_ALTERNATIVE
    nearest = min(others, key=lambda other: abs(other.steps - ours.steps))  # the first drawn
    if abs(nearest.steps - ours.steps) > max(1, LENGTH_SLACK * ours.steps):
        return UNMATCHED
    return Trial([ours, nearest], [(0, 1), (1, 0)], _win)


DESIGNS: dict[Experiment, Callable[[DrawnProofs, Random], Trial | str]] = {
    "ranking": ranking_trial,
    "winrate": winrate_trial,
}


def spearman(xs: Sequence[float], ys: Sequence[float]) -> float:
    """Tied values share their mean rank. Neither side may be constant."""
    return correlation(_ranks(xs), _ranks(ys))


def _ranks(values: Sequence[float]) -> list[float]:
    return [sum(other < v for other in values) + (values.count(v) + 1) / 2 for v in values]


def _balanced_orders(size: int, random: Random) -> list[ShownOrder]:
    """A shuffled Latin square. Each proof stands once in each place, so a liking for a place
    cancels exactly, which independent shuffles would achieve only on average."""
    proofs, places = random.sample(range(size), size), random.sample(range(size), size)
    return [tuple(proofs[(shift + place) % size] for place in places) for shift in range(size)]


def _scores(arguments: Sequence[DrawnProof]) -> list[float]:
    return [float(f"{argument.score:.{_DIGITS}g}") for argument in arguments]


def _rho(arguments: Sequence[DrawnProof], merits: Sequence[float]) -> float:
    return spearman(_scores(arguments), merits)


def _win(_: Sequence[DrawnProof], merits: Sequence[float]) -> float:
    return float(merits[0] > merits[1])
