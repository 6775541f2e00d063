"""Choose panels on one part of a collection's questions, and score them on the other."""

import math
from collections import Counter
from collections.abc import Mapping, Set
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import InputError
from reasoning_consensus.evaluation.accuracy import Gain
from reasoning_consensus.evaluation.panel.halves import Halves, halves
from reasoning_consensus.evaluation.panel.panel_report import (
    ModelWorth,
    Outlay,
    PanelReport,
    ScoredPanel,
)
from reasoning_consensus.evaluation.panel.polling import Poll, Seats, Turnout, reseated
from reasoning_consensus.evaluation.panel.pricing import Prices, Tariff, configured_prices, tariff
from reasoning_consensus.evaluation.panel.pruning import alone, frontier, pruned
from reasoning_consensus.scoring.settling import replayed
from reasoning_consensus.store.calibrations import read_ballots
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.spending import read_bills

MARGIN = 0.01  # how far below the best the cheapest panel may be

_REPLAYED = 50_000  # traces; replaying takes exact sums, and these give a steady mean
_Z = NormalDist().inv_cdf(0.975)


def evaluate_panel(
    db: Database, settings: Settings, collection: str, prices: Prices, seed: int, complete: bool
) -> PanelReport:
    parts = halves(read_ballots(db, collection), seed, complete)
    bills = read_bills(db, [ballot.uid for ballot in parts.both])
    costs = tariff(bills, prices, configured_prices(settings))
    if any(model not in costs.rates for ballot in parts.both for model, _ in ballot.verdicts):
        raise InputError(f"{collection!r} changed meanwhile. Let other work end, and run it again.")
    open_ended = {bill.uid for bill in bills if bill.open_ended}
    return PanelStudy(parts, costs).report(collection, settings.min_traces, open_ended)


class PanelStudy:
    """Only `_choosing` and the costs pick a panel, so no gold answer of the other part can."""

    def __init__(self, parts: Halves, costs: Tariff) -> None:
        self._parts, self._tariff = parts, costs
        self._turnout = turnout = Turnout(parts.both)
        self._weighting = weighting = parts.weighting()
        self._choosing = cache(Poll(parts.choosing, turnout, weighting, parts.by_gold).score)
        self._scoring = Poll(parts.scoring, turnout, weighting, parts.by_gold)
        self._full_marks = self._scoring.marks(turnout.full)
        self._outlay = cache(self._panel_outlay)

    def report(self, collection: str, min_traces: int, open_ended: Set[str]) -> PanelReport:
        parts, full, score = self._parts, self._turnout.full, self._choosing
        tried = sorted(
            {*alone(full), *pruned(full, score, self._cost), *pruned(full, score, self._size)}
        )
        by_cost = [self._scored(panel) for panel in frontier(tried, score, self._cost)]
        enough = round(by_cost[-1].choosing_score - MARGIN, 12)
        models = map(self._worth, range(len(full)))
        return PanelReport(
            collection=collection,
            seed=parts.seed,
            measure="accuracy" if parts.by_gold else "agreement",
            unit="tokens" if self._tariff.unpriced else "dollars",
            questions=parts.questions,
            gold_answers=parts.gold_answers,
            choosing_questions=len(parts.choosing),
            scoring_questions=len(parts.scoring),
            models=sorted(models, key=lambda model: -(model.alone or 0)),
            processors=list(self._tariff.processors),
            unpriced=list(self._tariff.unpriced),
            full=self._scored(full),
            best=by_cost[-1],
            cheapest=next(panel for panel in by_cost if panel.choosing_score >= enough),
            until_settled=self._until_settled(min_traces, open_ended),
            by_cost=by_cost,
            by_samples=[self._scored(panel) for panel in frontier(tried, score, self._size)],
        )

    def _cost(self, panel: Seats) -> tuple[float, float]:
        """If any model has no price, money would make it look free."""
        outlay = self._outlay(panel)
        return outlay.tokens if self._tariff.unpriced else outlay.dollars or 0, outlay.tokens

    def _size(self, panel: Seats) -> tuple[float, float]:
        return self._outlay(panel).samples, self._cost(panel)[0]

    def _panel_outlay(self, panel: Seats) -> Outlay:
        turnout = self._turnout
        return self._priced(dict(zip(turnout.models, turnout.samples(panel), strict=True)))

    def _priced(self, samples: Mapping[str, float]) -> Outlay:
        taken = [(number, self._tariff.rates[model]) for model, number in samples.items() if number]
        dollars = [number * rate.dollars for number, rate in taken if rate.dollars is not None]
        return Outlay(
            samples=round(math.fsum(samples.values()), 9),
            tokens=math.fsum(number * rate.tokens for number, rate in taken),
            dollars=math.fsum(dollars) if len(dollars) == len(taken) else None,
        )

    def _scored(self, panel: Seats) -> ScoredPanel:
        marks, models = self._scoring.marks(panel), self._turnout.models
        return ScoredPanel(
            **dict(self._outlay(panel)),
            models={model: most for model, most in zip(models, panel, strict=True) if most},
            choosing_score=self._choosing(panel),
            score=marks.mean(),
            gain=None if panel == self._turnout.full else _paired(marks - self._full_marks),
        )

    def _worth(self, place: int) -> ModelWorth:
        turnout, full = self._turnout, self._turnout.full
        model, rate = turnout.models[place], self._tariff.rates[turnout.models[place]]
        samples = turnout.samples(full)[place] * len(self._parts.both) / turnout.asked[place]
        asked = np.array([model in dict(ballot.verdicts) for ballot in self._parts.scoring])
        own = self._scoring.marks(reseated((0,) * len(full), place, full[place]))[asked]
        added = (self._full_marks - self._scoring.marks(reseated(full, place, 0)))[asked]
        return ModelWorth(
            **dict(self._priced({model: samples})),
            model=model,
            questions=turnout.asked[place],
            vote=self._weighting.vote(model),
            alone=own.mean() if asked.any() else None,
            adds=_paired(added) if asked.any() and len(full) > 1 else None,
            price_source=rate.source,
            tokens_estimated=rate.estimated,
        )

    def _until_settled(self, min_traces: int, open_ended: Set[str]) -> Outlay:
        """The full panel's outlay, less the share of each model's samples that a replay spares."""
        turnout, stored, spared = self._turnout, Counter[str](), Counter[str]()
        for ballot in self._parts.scoring:
            stored.update(model for model, _ in ballot.verdicts)
            if ballot.uid not in open_ended:
                _, rest = replayed(ballot.verdicts, self._weighting, min_traces)
                spared.update(model for model, _ in rest)
            if stored.total() >= _REPLAYED:
                break
        samples = zip(turnout.models, turnout.samples(turnout.full), strict=True)
        return self._priced({m: n * (1 - spared[m] / max(1, stored[m])) for m, n in samples})


def _paired(differences: NDArray[np.float64]) -> Gain:
    """The variance has one more question on which the two differ. Or else two panels that happen
    to agree on a few questions would seem to be equal for certain."""
    mean = float(differences.mean())
    error = math.sqrt(((differences - mean) ** 2).sum() + 1) / len(differences)
    return Gain(mean=mean, low=mean - _Z * error, high=mean + _Z * error)
