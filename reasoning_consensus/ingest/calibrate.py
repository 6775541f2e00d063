"""Learn a collection's weightings from the gold answers of a few of its questions, or
take them over from an export."""

from collections.abc import Sequence
from typing import NamedTuple

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.calibration import Ballot, Calibrated, Calibration, Verdicts
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import DEFAULT_RULE
from reasoning_consensus.scoring.calibration import accuracy_weighting, calibrated_weighting, split
from reasoning_consensus.store.ballots import read_ballots
from reasoning_consensus.store.calibrations import (
    add_calibration,
    has_other_questions,
    lock_calibration,
    read_calibration,
    set_calibration,
)
from reasoning_consensus.store.database import Database, Transaction

FEWEST = 10  # gold answers; fewer say next to nothing of a model


class Split(NamedTuple):
    graded: list[Ballot]
    ungraded: list[Verdicts]  # of all other questions; their gold answers stay behind
    held_out: list[Ballot]  # those others that have one


def split_ballots(ballots: Sequence[Ballot], size: int, seed: int) -> Split:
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
    return Split(
        graded=[ballot for ballot in ballots if ballot.id in chosen],
        ungraded=[ballot.verdicts for ballot in others],
        held_out=[ballot for ballot in others if ballot.gold_key],
    )


def calibrate(db: Database, collection: str, size: int, seed: int) -> Calibrated:
    """It changes no result."""
    graded, ungraded, _ = split_ballots(read_ballots(db, collection), size, seed)
    weightings = [
        calibrated_weighting(graded, ungraded),
        accuracy_weighting(graded).under(DEFAULT_RULE),
    ]
    ids = [ballot.id for ballot in graded]
    return db.write(
        lambda tx: add_calibration(tx, collection, weightings, seed, ids, len(ungraded))
    )


def take_over(tx: Transaction, question: Question, carried: Calibration) -> bool:
    """Say whether the question's collection then has the calibration that its export carries.

    Only a copy takes it: a question that joins another collection changes nothing for the rest.
    """
    collection = question.collection
    if read_calibration(tx, collection, in_brief=True) == carried:
        return True
    own = lock_calibration(tx, collection)
    if own == Calibration():
        is_copy = not has_other_questions(tx, collection, question.uid)
    else:
        is_copy = own.in_brief == carried.in_brief or carried.follows(own)
    if is_copy:
        set_calibration(tx, collection, carried)
    return is_copy
