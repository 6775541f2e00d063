"""The probability that an answer is right, from its part of the votes."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reasoning_consensus.records.recipes import DEFAULT_MIN_TRACES
from reasoning_consensus.records.weightings import Ballot, CastVotes, Curve, Weighting
from reasoning_consensus.scoring.settling import leader, replayed, tally

# What the intercept and the slope are believed to be before any gold answer is seen: about their
# mean and spread over four corpora. It keeps 50 questions, even all right, from giving 0 or 1.
_USUAL, _SPREAD = np.array([0.5, 6.0]), np.array([1.0, 2.0])
_NEWTON_STEPS = 50
_REPLAYS = 1_000  # questions; more would move `following` by less than 0.01


def probabilities(
    curve: Curve, votes: Sequence[float], saved: float = 0, felled: float = 0
) -> list[float]:
    """`votes` are the answers', the winner's first. What is left of 1 is that none is right.

    The votes of samples that were `saved`, and of traces that auditors have `felled`, say nothing
    against the winner, so it gets as much of them as it usually would. But where more have fallen
    than back it, they make it no likelier than a rival is when the leader is wrong.
    """
    heard = math.fsum(votes)

    def credited_with(unheard: float) -> float:
        expected = votes[0] * (1 + curve.following * unheard / (heard or 1))
        support = expected / max(heard + saved + felled, curve.quorum)
        return 1 / (1 + math.exp(-curve.intercept - curve.slope * (support - Curve.CENTRE)))

    winner = credited_with(saved + felled)
    if felled > votes[0]:
        winner = min(winner, max(credited_with(saved), curve.rivals))
    left, rivals = (1 - winner) * curve.rivals, math.fsum(votes[1:]) or 1
    return [round(p, 6) for p in (winner, *(min(winner, left * v / rivals) for v in votes[1:]))]


def fitted_curve(
    graded: Sequence[Ballot], ungraded: Sequence[CastVotes], weighting: Weighting
) -> Curve:
    """Each of `graded` has a gold answer and a scored trace."""
    tallies = [tally(ballot.verdicts, weighting) for ballot in graded]
    quorum = float(np.quantile([float(sum(votes.values())) for votes in tallies], 0.1))
    support, right, elsewhere = [], [], 0
    for ballot, votes in zip(graded, tallies, strict=True):
        winner = leader(votes)
        support.append(float(votes[winner] / max(quorum, sum(votes.values()))))
        right.append(winner == ballot.gold_key)
        elsewhere += winner != ballot.gold_key and ballot.gold_key in votes
    intercept, slope = _logistic(np.array(support) - Curve.CENTRE, np.array(right, dtype=float))
    everything = [*(ballot.verdicts for ballot in graded), *ungraded]
    return Curve(
        intercept=round(intercept, 3),
        slope=round(max(slope, 0), 3),
        quorum=float(f"{quorum:.4g}"),
        rivals=round((elsewhere + 1) / (right.count(False) + 2), 3),
        following=round(_following(everything[:_REPLAYS], weighting), 3),
    )


def _following(questions: Sequence[CastVotes], weighting: Weighting) -> float:
    """Had sampling stopped once each answer was settled: the winner's part of the votes that would
    have been saved, over its part of those that were cast."""
    found = expected = 0.0
    for verdicts in questions:
        cast, saved = (
            tally(part, weighting) for part in replayed(verdicts, weighting, DEFAULT_MIN_TRACES)
        )
        if saved:
            winner = leader(cast)
            found += saved.get(winner, 0)
            expected += sum(saved.values()) * cast[winner] / sum(cast.values())
    return min(1, found / expected) if expected else Curve.USUAL_FOLLOWING


def _logistic(x: NDArray[np.float64], y: NDArray[np.float64]) -> list[float]:
    """The likeliest intercept and slope, under a normal prior."""
    design, fit = np.column_stack([np.ones_like(x), x]), _USUAL.copy()
    for _ in range(_NEWTON_STEPS):
        p = 1 / (1 + np.exp(-design @ fit))
        gradient = design.T @ (p - y) + (fit - _USUAL) / _SPREAD**2
        step = np.linalg.solve((design.T * p * (1 - p)) @ design + np.diag(_SPREAD**-2), gradient)
        fit -= step / max(1, np.abs(step).max())  # a full step can overshoot from far away
    return [float(value) for value in fit]
