"""Which questions choose the panels and fit the votes, and which score them."""

from collections.abc import Sequence
from dataclasses import dataclass

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.weightings import FEWEST, SIMPLE, Ballot, Weighting
from reasoning_consensus.scoring.calibrating import split
from reasoning_consensus.scoring.priors import fitted_weighting

_LEAST = 2 * FEWEST  # questions
_ENOUGH_GOLD = 100  # or half of the questions; with less, agreement on them all tells more
_MOST_CHOOSING = 2_000  # questions, which bounds the search's time


@dataclass(frozen=True)
class Halves:
    choosing: Sequence[Ballot]
    scoring: Sequence[Ballot]
    by_gold: bool  # then every question of both has a gold answer
    seed: int
    questions: int  # with those that are in neither, but not those that `complete` left out
    gold_answers: int

    @property
    def both(self) -> list[Ballot]:
        return [*self.choosing, *self.scoring]

    def weighting(self) -> Weighting:
        """The votes that `calibrate` would learn from the choosing questions alone."""
        if not (answered := _answered(self.choosing)):
            return SIMPLE
        graded = [ballot for ballot in answered if ballot.gold_key]
        return fitted_weighting(graded, [b.verdicts for b in answered if not b.gold_key])


def halves(ballots: Sequence[Ballot], seed: int, complete: bool = False) -> Halves:
    """With `complete`, of only the questions that every model was asked."""
    usable = _complete(ballots) if complete else ballots
    answered = _answered(usable)
    if len(answered) < _LEAST:
        raise InputError(
            f"Comparing panels needs {_LEAST} finished questions with a verdict, and this "
            f"collection has {len(answered)}. Ingest more, or see `consensus status`."
        )
    graded = [ballot for ballot in usable if ballot.gold_key]
    by_gold = len(graded) >= max(_LEAST, min(_ENOUGH_GOLD, len(usable) / 2))
    studied = {ballot.id: ballot for ballot in (graded if by_gold else answered)}
    if all(len(ballot.verdicts) < 2 for ballot in studied.values()):
        raise InputError(
            "No question has more than one trace, so there are no panels to compare. "
            "Ingest traces of more models, or more samples."
        )
    parts = split(studied, min(len(studied) // 2, _MOST_CHOOSING), seed)
    choosing, scoring = ([studied[id] for id in ids] for ids in parts)
    return Halves(choosing, scoring, by_gold, seed, len(usable), len(graded))


def _answered(ballots: Sequence[Ballot]) -> list[Ballot]:
    return [ballot for ballot in ballots if any(key for _, key in ballot.verdicts)]


def _complete(ballots: Sequence[Ballot]) -> Sequence[Ballot]:
    models = {model for ballot in ballots for model, _ in ballot.verdicts}
    kept = [ballot for ballot in ballots if len(dict(ballot.verdicts)) == len(models)]
    if len(kept) < _LEAST <= len(ballots):
        raise InputError(
            f"Comparing panels needs {_LEAST} questions, and every model was asked only "
            f"{len(kept)}. Leave out --complete."
        )
    return kept
