"""Learn a collection's weightings, and derive stored results again. No model is called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from reasoning_consensus.errors import InputError
from reasoning_consensus.ingest.stages.score import rekey, rescore
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.records.weightings import (
    DEFAULT_RULE,
    FEWEST,
    SIMPLE,
    Calibrated,
    Rescored,
    Rule,
    Weighting,
)
from reasoning_consensus.scoring.calibrating import (
    calibrated_weighting,
    require_evidence,
    split_any,
)
from reasoning_consensus.scoring.priors import accuracy_weighting
from reasoning_consensus.store import calibrations
from reasoning_consensus.store.calibrations import add_calibration, read_ballots
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.locking import lock
from reasoning_consensus.store.revisions import read_revision, record_change
from reasoning_consensus.store.traces import read_evidence, update_question


def calibrate(db: Database, collection: str, size: int, seed: int) -> Calibrated:
    """It changes no result."""
    graded, ungraded, _ = found = split_any(read_ballots(db, collection), size, seed)
    require_evidence(found)
    weightings = [calibrated_weighting(graded, ungraded)]
    if len(graded) >= FEWEST:
        weightings.append(accuracy_weighting(graded).under(DEFAULT_RULE))
    ids = [ballot.id for ballot in graded]
    return db.write(
        lambda tx: add_calibration(tx, collection, weightings, seed, ids, len(ungraded))
    )


def choose(
    tx: Transaction, collection: str | None, name: str | None, rule: Rule | None, whole: bool
) -> Weighting | None:
    """The weighting to apply, or None where each question keeps its own.

    What a `whole` collection is given is then in force, for its later questions too.
    """
    chosen = _named(tx, collection, name) if name else None
    if collection is not None and whole:
        chosen = chosen or calibrations.read_in_force(tx, collection, or_proposed=True)
        if chosen or rule:
            usual = chosen or SIMPLE
            calibrations.set_in_force(tx, collection, usual.under(rule or usual.rule))
    return chosen


def rescore_all(
    db: Database,
    uids: Sequence[str],
    weighting: Weighting | None,
    rule: Rule | None,
    progress: Progress | None,
) -> Rescored:
    counts: Counter[str] = Counter()
    for done, uid in enumerate(uids, start=1):
        counts.update(db.write(partial(_rescore, uid, weighting, rule)))
        if progress:
            progress("score", done, len(uids))
    return Rescored(**counts, weighting=weighting.under(rule) if weighting and rule else weighting)


def _named(tx: Transaction, collection: str | None, name: str) -> Weighting:
    if name == SIMPLE.name:
        return SIMPLE.under(DEFAULT_RULE)
    if collection is None:
        raise InputError(f"A weighting such as {name!r} is a collection's. Add --collection.")
    if not (parts := re.fullmatch(r"(\w+)(?:@([1-9][0-9]{0,8}))?", name)):
        raise InputError(f"{name!r} names no weighting. Write it like calibrated, or accuracy@2.")
    return calibrations.read_weighting(tx, collection, parts[1], int(parts[2] or 0) or None)


def _rescore(
    uid: str, weighting: Weighting | None, rule: Rule | None, tx: Transaction
) -> list[str]:
    """The counts that it adds to."""
    state, before = lock(tx, uid), read_evidence(tx, uid)
    if not (state and before):
        return []
    wanted = weighting or before.weighting or SIMPLE
    after = replace(before, weighting=wanted.under(rule or wanted.rule))
    causes = ["weighting changed"] * (after.weighting != before.weighting)
    if causes:
        update_question(tx, after, causes if before.traces else [])
    if state.stage or not state.revision:
        return ["unfinished"]
    cause, latest = causes[0] if causes else "derived again", read_revision(tx, uid, None)
    keyed = rekey(tx, after)
    result = rescore(tx, keyed, latest, cause, reweighing=bool(causes) and keyed == after)
    if result.revision == state.revision:
        return ["unchanged"]
    record_change(tx, uid, "rescored", cause)
    return ["revised"] + ["other_answer"] * (result.answer != latest.answer)
