"""What `calibrate` learns, and from which questions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.weightings import FEWEST, Ballot, CastVotes, Weighting
from reasoning_consensus.scoring.confidence import fitted_curve
from reasoning_consensus.scoring.priors import fitted_weighting


class BallotSplit(NamedTuple):
    graded: list[Ballot]
    ungraded: list[CastVotes]  # of all other questions; their gold answers stay behind
    held_out: list[Ballot]  # those others that have one


def calibrated_weighting(graded: Sequence[Ballot], ungraded: Sequence[CastVotes]) -> Weighting:
    """Each of `graded` has a gold answer and a scored trace. No other gold answer can get in."""
    weighting = fitted_weighting(graded, ungraded)
    curve = fitted_curve(graded, ungraded, weighting) if len(graded) >= FEWEST else None
    return weighting.model_copy(update={"rule": "vote", "confidence": curve})


def split(ids: Iterable[str], size: int, seed: int) -> tuple[list[str], list[str]]:
    """`size` of them for calibration, and the rest, the same in any store and in any order."""
    shuffled = sorted(ids, key=lambda id: digest(seed, id))
    return shuffled[:size], shuffled[size:]


def split_any(ballots: Sequence[Ballot], size: int, seed: int) -> BallotSplit:
    """With up to `size` gold answers, or none."""
    if not 0 <= seed < 2**63:
        raise InputError(f"The seed is {seed}. Give a number from 0 up, of at most 18 digits.")
    if size < 0:
        raise InputError(f"{size} is no number of gold answers. Give 0 or more.")
    usable = [b.id for b in ballots if b.gold_key and any(key for _, key in b.verdicts)]
    chosen = set(split(usable, size, seed)[0])
    others = [ballot for ballot in ballots if ballot.id not in chosen]
    return BallotSplit(
        graded=[ballot for ballot in ballots if ballot.id in chosen],
        ungraded=[ballot.verdicts for ballot in others],
        held_out=[ballot for ballot in others if ballot.gold_key],
    )


def split_ballots(ballots: Sequence[Ballot], size: int, seed: int) -> BallotSplit:
    """With enough gold answers for an experiment to fit a confidence and the paper's priors."""
    if size < FEWEST:
        raise InputError(f"{size} questions are too few to calibrate on. Give {FEWEST} or more.")
    found = split_any(ballots, size, seed)
    if len(found.graded) < FEWEST:
        raise InputError(
            f"This needs {FEWEST} finished questions with a gold answer and a scored trace, "
            f"and there are {len(found.graded)}. Ingest more with `gold`."
        )
    return found


def require_evidence(found: BallotSplit) -> None:
    compared = sum(
        len({model for model, key in verdicts if key}) > 1
        for verdicts in (*(ballot.verdicts for ballot in found.graded), *found.ungraded)
    )
    if max(compared, len(found.graded)) < FEWEST:
        raise InputError(
            f"Calibration needs {FEWEST} finished questions that several models have answered, or "
            f"{FEWEST} with a gold answer. There are {compared} and {len(found.graded)}. "
            "Ingest more."
        )
