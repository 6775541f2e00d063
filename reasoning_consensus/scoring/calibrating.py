"""Learn each model's vote, and a confidence, from a few gold answers.

docs/method.md gives the method.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.weightings import Ballot, CastVotes, Curve, Weighting

# These were chosen on other splits than those that docs/figures.md reports. The gain moves by
# about 0.1 points for a SHARPNESS from 12 to 16 and an AGREEMENT_WORTH from 25 to 100.
SHARPNESS = 13  # a model that is right 5 points more often has about twice the vote
AGREEMENT_WORTH = 50  # gold questions
_FIRST_SHARPNESS = 4  # of the vote that stands in for gold; a sharp one would only echo its leader
_DOUBT = 2  # questions of no edge added to each model's, so that a few prove little
_LEAST_ACCURACY = 0.01  # a prior is positive

Truth = Mapping[str | None, float]  # how likely each answer is to be right

# What the intercept and the slope are believed to be before any gold answer is seen: about their
# mean and spread over four corpora. It keeps 50 questions, even all right, from giving 0 or 1.
_USUAL, _SPREAD = np.array([0.5, 6.0]), np.array([1.0, 2.0])
_NEWTON_STEPS = 50

FEWEST = 10  # gold answers; fewer say next to nothing of a model


def split(ids: Iterable[str], size: int, seed: int) -> tuple[list[str], list[str]]:
    """`size` of them for calibration, and the rest, the same in any store and in any order."""
    shuffled = sorted(ids, key=lambda id: digest(seed, id))
    return shuffled[:size], shuffled[size:]


def accuracy_weighting(graded: Sequence[Ballot]) -> Weighting:
    """The paper's: a trace's vote is its model's accuracy. No verdict counts as wrong."""
    marks = defaultdict(list)
    for ballot in graded:
        for model, key in ballot.verdicts:
            marks[model].append(key == ballot.gold_key)
    priors = {model: max(fmean(marks[model]), _LEAST_ACCURACY) for model in sorted(marks)}
    return _weighting("accuracy", priors, fmean(priors.values()))


def fitted_weighting(graded: Sequence[Ballot], ungraded: Sequence[CastVotes]) -> Weighting:
    """Votes grow exponentially with a model's edge, and its samples share one vote.

    Fifty gold answers rank models only roughly. How often each agrees with a vote of all, on every
    question, is a second and steadier estimate, so the two are averaged.
    """
    everything = [*(ballot.verdicts for ballot in graded), *ungraded]
    by_gold, seen = _edges((ballot.verdicts, {ballot.gold_key: 1.0}) for ballot in graded)
    first = defaultdict(
        lambda: 1.0, {m: math.exp(_FIRST_SHARPNESS * e) for m, e in by_gold.items()}
    )
    by_agreement, asked = _edges((verdicts, _likely(verdicts, first)) for verdicts in everything)

    samples = Counter(model for verdicts in everything for model, key in verdicts if key)
    priors = {}
    for model in sorted(asked):
        worth = min(AGREEMENT_WORTH, asked[model])
        edge = seen[model] * by_gold.get(model, 0) + worth * by_agreement[model]
        priors[model] = math.exp(SHARPNESS * edge / (seen[model] + worth))
        priors[model] /= samples[model] / asked[model]
    return _weighting("calibrated", priors, asked.total() / samples.total())


def _edges(marked: Iterable[tuple[CastVotes, Truth]]) -> tuple[dict[str, float], Counter[str]]:
    """How much more often each model is right than those beside it, and on how many questions.

    Comparing within a question is fair to a model that was asked only the hard ones.
    """
    edges: dict[str, float] = defaultdict(float)
    questions: Counter[str] = Counter()
    for verdicts, truth in marked:
        marks = {m: fmean(truth.get(key, 0) for key in keys) for m, keys in _keys(verdicts).items()}
        for model, mark in marks.items():
            edges[model] += mark - fmean(marks.values())
            questions[model] += 1
    return {model: edge / (questions[model] + _DOUBT) for model, edge in edges.items()}, questions


def _likely(verdicts: CastVotes, votes: Mapping[str, float]) -> Truth:
    """Squared, since a vote's leader is right more often than its share says."""
    tally: dict[str | None, float] = defaultdict(float)
    for model, keys in _keys(verdicts).items():
        for key in keys:
            tally[key] += votes[model] / len(keys)
    total = math.fsum(mass**2 for mass in tally.values())
    return {key: mass**2 / total for key, mass in tally.items()}


def _keys(verdicts: CastVotes) -> dict[str, list[str]]:
    keys = defaultdict(list)
    for model, key in verdicts:
        if key:
            keys[model].append(key)
    return keys


def _weighting(name: str, priors: Mapping[str, float], default: float) -> Weighting:
    """To four digits, which people can read and every machine computes alike."""
    rounded = {model: float(f"{prior:.4g}") for model, prior in priors.items()}
    return Weighting(name=name, priors=rounded, default=float(f"{default:.4g}"))


def calibrated_weighting(graded: Sequence[Ballot], ungraded: Sequence[CastVotes]) -> Weighting:
    """Each of `graded` has a gold answer and a scored trace. No other gold answer can get in."""
    weighting = fitted_weighting(graded, ungraded)
    tallies = [_tally(ballot.verdicts, weighting) for ballot in graded]
    quorum = float(np.quantile([sum(tally.values()) for tally in tallies], 0.1))
    support, right, elsewhere = [], [], 0
    for ballot, tally in zip(graded, tallies, strict=True):
        winner = max(sorted(tally), key=tally.__getitem__)
        support.append(tally[winner] / max(quorum, sum(tally.values())))
        right.append(winner == ballot.gold_key)
        elsewhere += winner != ballot.gold_key and ballot.gold_key in tally
    intercept, slope = _logistic(np.array(support) - Curve.CENTRE, np.array(right, dtype=float))
    curve = Curve(
        intercept=round(intercept, 3),
        slope=round(max(slope, 0), 3),
        quorum=float(f"{quorum:.4g}"),
        rivals=round((elsewhere + 1) / (right.count(False) + 2), 3),
    )
    return weighting.model_copy(update={"rule": "vote", "confidence": curve})


def _tally(verdicts: CastVotes, weighting: Weighting) -> dict[str, float]:
    tally: dict[str, float] = defaultdict(float)
    for model, key in verdicts:
        if key:
            tally[key] += weighting.vote(model)
    return tally


def _logistic(x: NDArray[np.float64], y: NDArray[np.float64]) -> list[float]:
    """The likeliest intercept and slope, under a normal prior."""
    design, fit = np.column_stack([np.ones_like(x), x]), _USUAL.copy()
    for _ in range(_NEWTON_STEPS):
        p = 1 / (1 + np.exp(-design @ fit))
        gradient = design.T @ (p - y) + (fit - _USUAL) / _SPREAD**2
        step = np.linalg.solve((design.T * p * (1 - p)) @ design + np.diag(_SPREAD**-2), gradient)
        fit -= step / max(1, np.abs(step).max())  # a full step can overshoot from far away
    return [float(value) for value in fit]


class BallotSplit(NamedTuple):
    graded: list[Ballot]
    ungraded: list[CastVotes]  # of all other questions; their gold answers stay behind
    held_out: list[Ballot]  # those others that have one


def split_ballots(ballots: Sequence[Ballot], size: int, seed: int) -> BallotSplit:
    usable = {b.id: b for b in ballots if b.gold_key and any(key for _, key in b.verdicts)}
    if not 0 <= seed < 2**63:
        raise InputError(f"The seed is {seed}. Give a number from 0 up, of at most 18 digits.")
    if size < FEWEST:
        raise InputError(f"{size} questions are too few to calibrate on. Give {FEWEST} or more.")
    if len(usable) < FEWEST:
        raise InputError(
            f"Calibration needs {FEWEST} finished questions with a gold answer and a scored trace, "
            f"and there are {len(usable)}. Ingest more with `gold`."
        )
    chosen = set(split(usable, size, seed)[0])
    others = [ballot for ballot in ballots if ballot.id not in chosen]
    return BallotSplit(
        graded=[ballot for ballot in ballots if ballot.id in chosen],
        ungraded=[ballot.verdicts for ballot in others],
        held_out=[ballot for ballot in others if ballot.gold_key],
    )
