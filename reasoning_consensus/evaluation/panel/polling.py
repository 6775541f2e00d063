"""How any panel would have answered stored questions, in arrays, since thousands are tried."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from reasoning_consensus.records.weightings import Ballot, Weighting

Seats = tuple[int, ...]  # a panel: the most samples that it takes of each model, in their order

_ROWS = 2_000  # a poll of fewer questions repeats them with other samples, up to this many
_TIE = 1 - 1e-9  # sums of votes that are this close differ only by rounding


class Turnout:
    """The models of some questions, and how many samples each gave to each question."""

    def __init__(self, ballots: Sequence[Ballot]) -> None:
        given = [Counter(model for model, _ in ballot.verdicts) for ballot in ballots]
        self.models = sorted({model for each in given for model in each})
        numbers = np.array([[each[model] for each in given] for model in self.models])
        self.full: Seats = tuple(numbers.max(axis=1).tolist())
        self.asked: list[int] = np.count_nonzero(numbers, axis=1).tolist()
        self._means = [
            [float(np.minimum(own, most).mean()) for most in range(own.max() + 1)]
            for own in numbers
        ]

    def samples(self, panel: Seats) -> list[float]:
        """How many of each model's the panel takes, as a mean over the questions."""
        return [means[most] for means, most in zip(self._means, panel, strict=True)]

    def scale(self, model: int, most: int) -> float:
        """A model's samples share one vote, so each counts for more when there are fewer."""
        return self._means[model][-1] / self._means[model][most]


def reseated(panel: Seats, model: int, most: int) -> Seats:
    return (*panel[:model], most, *panel[model + 1 :])


class Poll:
    """Marks panels against the gold answers or, without `by_gold`, against the full panel.

    A panel with fewer samples of a model takes the first ones. Which come first is luck, so a
    question has several rows, each starting at another sample. A row has a slot for each answer.
    """

    def __init__(
        self, ballots: Sequence[Ballot], turnout: Turnout, weighting: Weighting, by_gold: bool
    ) -> None:
        self.questions = len(ballots)
        self._turnout = turnout
        self._votes = [weighting.vote(model) for model in turnout.models]
        turns = max(1, min(max(turnout.full), _ROWS // len(ballots)))
        rows = [(ballot, turn) for ballot in ballots for turn in range(turns)]

        # By model, row and sample. -1 is for a sample that is absent or has no verdict.
        self._cast = [np.full((len(rows), most), -1, np.int32) for most in turnout.full]
        starts = [0]
        for row, (ballot, turn) in enumerate(rows):
            slots = {ballot.gold_key: starts[-1]}  # the first, even if nobody voted for it
            own: dict[str, list[int]] = {model: [] for model in turnout.models}
            for model, key in ballot.verdicts:
                own[model].append(slots.setdefault(key, starts[-1] + len(slots)) if key else -1)
            for cast, chosen in zip(self._cast, own.values(), strict=True):
                first = turn * len(chosen) // turns
                cast[row, : len(chosen)] = chosen[first:] + chosen[:first]
            starts.append(starts[-1] + len(slots))
        self._starts, self._widths, self._slots = np.array(starts[:-1]), np.diff(starts), starts[-1]
        self._counts = cache(self._count)

        gold = np.isin(np.arange(self._slots), self._starts)
        self._right = gold if by_gold else self._leaders(turnout.full)

    def marks(self, panel: Seats) -> NDArray[np.float64]:
        """For each question: 1 for right, 0 for wrong or for no verdict, or a tie's part."""
        leaders = self._leaders(panel)
        right = np.add.reduceat(leaders & self._right, self._starts)
        parts = right / np.maximum(1, np.add.reduceat(leaders, self._starts))
        return np.asarray(parts.reshape(self.questions, -1).mean(axis=1))

    def score(self, panel: Seats) -> float:
        return round(float(self.marks(panel).mean()), 12)  # so that equal scores compare equal

    def _leaders(self, panel: Seats) -> NDArray[np.bool_]:
        tally = np.zeros(self._slots)
        for model, most in enumerate(panel):
            if most:
                vote = self._votes[model] * self._turnout.scale(model, most)
                tally += vote * self._counts(model, most)
        top = np.repeat(np.maximum.reduceat(tally, self._starts), self._widths)
        return np.asarray(tally > _TIE * top)

    def _count(self, model: int, most: int) -> NDArray[np.uint16]:
        cast = self._cast[model][:, :most]
        return np.bincount(cast[cast >= 0], minlength=self._slots).astype(np.uint16)
