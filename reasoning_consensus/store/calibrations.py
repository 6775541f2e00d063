"""A collection's learnt weightings, which never change, and the verdicts that they come from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from neo4j import Record

from reasoning_consensus.errors import NotFoundError
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.ids import uid
from reasoning_consensus.records.results import Result
from reasoning_consensus.records.weightings import (
    Ballot,
    Calibrated,
    Calibration,
    Learnt,
    Weighting,
)
from reasoning_consensus.store.catalog import question_uids
from reasoning_consensus.store.database import Database, Transaction

_NAMED = 6  # weightings, in a message
_GLANCE = 200  # questions
_WORTH_CALIBRATING = 20  # questions on which models differ


def add_calibration(
    tx: Transaction,
    collection: str,
    weightings: Sequence[Weighting],
    seed: int,
    questions: list[str],
    ungraded: int,
) -> Calibrated:
    """Under the next version. The first is what the next `rescore` of the collection applies."""
    before, now = lock_calibration(tx, collection), datetime.now(UTC)
    version = before.version + 1
    numbered = [weighting.model_copy(update={"version": version}) for weighting in weightings]
    learnt = tuple(
        Learnt(weighting=weighting, seed=seed, questions=questions, created_at=now)
        for weighting in numbered
    )
    after = Calibration(
        version=version, in_force=before.in_force, proposed=numbered[0], learnt=learnt
    )
    set_calibration(tx, collection, after)
    return Calibrated(
        collection=collection,
        version=version,
        created_at=now,
        seed=seed,
        questions=questions,
        ungraded=ungraded,
        weightings=numbered,
    )


def lock_calibration(tx: Transaction, collection: str) -> Calibration:
    while not tx.run("lock_collection", collection=collection):
        pass  # it was deleted while this waited for its lock
    return read_calibration(tx, collection)


def read_calibration(tx: Transaction, collection: str, *, in_brief: bool = False) -> Calibration:
    [(version, *stored)] = tx.run("read_collection", collection=collection)
    in_force, proposed = (each and Weighting.model_validate_json(each) for each in stored)
    rows = tx.run("read_learnt", collection=collection) if version and not in_brief else []
    learnt = tuple(
        Learnt(
            weighting=Weighting.model_validate_json(weighting),
            seed=seed,
            questions=questions,
            created_at=created_at.to_native(),
        )
        for weighting, seed, questions, created_at in rows
    )
    return Calibration(version=version, in_force=in_force, proposed=proposed, learnt=learnt)


def with_calibrations(
    db: Database, snapshots: Iterable[tuple[Evidence, Result]], *, in_brief: bool
) -> Iterator[tuple[Evidence, Result]]:
    """Any line of an export will do for a copy. What was learnt names other questions, so only a
    collection's first line has that, and none `in_brief`."""
    briefs: dict[str, Calibration] = {}
    for evidence, result in snapshots:
        collection = evidence.question.collection
        read = partial(read_calibration, collection=collection, in_brief=in_brief)
        found = briefs.get(collection) or db.read(read)
        briefs[collection] = found.in_brief
        yield replace(evidence, calibration=None if found == Calibration() else found), result


def set_calibration(tx: Transaction, collection: str, calibration: Calibration) -> None:
    """The caller holds its lock. What was learnt earlier stays."""
    properties = {
        "version": calibration.version,
        "in_force_json": calibration.in_force and calibration.in_force.model_dump_json(),
        "proposed_json": calibration.proposed and calibration.proposed.model_dump_json(),
    }
    rows = [_row(collection, learnt) for learnt in calibration.learnt]
    tx.run("set_calibration", collection=collection, properties=properties, weightings=rows)


def _row(collection: str, learnt: Learnt) -> dict[str, object]:
    weighting = learnt.weighting
    return {
        "uid": uid("w", collection, weighting.name, weighting.version),
        "name": weighting.name,
        "version": weighting.version,
        "models": list(weighting.priors),
        "priors": list(weighting.priors.values()),
        "default": weighting.default,
        "seed": learnt.seed,
        "questions": learnt.questions,
        "created_at": learnt.created_at.astimezone(UTC),
        "weighting_json": weighting.model_dump_json(),
    }


def has_other_questions(tx: Transaction, collection: str, question_uid: str) -> bool:
    return bool(tx.run("has_other_questions", collection=collection, uid=question_uid)[0]["found"])


def read_weighting(tx: Transaction, collection: str, name: str, version: int | None) -> Weighting:
    """With no version, the latest."""
    latest = tx.run("read_collection", collection=collection)[0]["version"]
    for [stored] in tx.run("read_weighting", uid=uid("w", collection, name, version or latest)):
        return Weighting.model_validate_json(stored)
    learnt = [each.weighting for each in read_calibration(tx, collection).learnt]
    known = ", ".join(f"{each.name}@{each.version}" for each in learnt[-_NAMED:]) or "none yet"
    raise NotFoundError(
        f"{collection!r} has no such weighting. Besides simple, it has {known}. "
        "`consensus calibrate` learns them, and `accuracy` needs gold answers."
    )


def read_in_force(tx: Transaction, collection: str, or_proposed: bool = False) -> Weighting | None:
    """What the collection's new questions get or, if asked, a calibration that is newer."""
    calibration = read_calibration(tx, collection, in_brief=True)
    return (or_proposed and calibration.proposed) or calibration.in_force


def set_in_force(tx: Transaction, collection: str, weighting: Weighting) -> None:
    tx.run("set_in_force", collection=collection, weighting=weighting.model_dump_json())


def would_gain(tx: Transaction, collection: str) -> bool:
    """Whether its models have equal votes, and differ often enough to be told apart."""
    if read_in_force(tx, collection, or_proposed=True):
        return False
    [[contested]] = tx.run("count_contested", collection=collection, limit=_GLANCE)
    return bool(contested >= _WORTH_CALIBRATING)


def read_ballots(db: Database, collection: str) -> list[Ballot]:
    """In the order of their ids."""
    ballots = db.fetch_each(_ballot, "read_ballots", question_uids(db, collection))
    return sorted(ballots, key=lambda ballot: ballot.id)


def _ballot(row: Record) -> Ballot:
    uid, id, verdicts, gold = row
    return Ballot(uid, id, tuple(map(tuple, verdicts)), gold)
