"""A collection's learnt weightings, which never change, and the one that is in force."""

from collections.abc import Sequence

from reasoning_consensus.errors import NotFoundError
from reasoning_consensus.records.calibration import Calibrated
from reasoning_consensus.records.ids import uid
from reasoning_consensus.records.recipes import Weighting
from reasoning_consensus.store.database import Transaction


def add_calibration(
    tx: Transaction,
    collection: str,
    weightings: Sequence[Weighting],
    seed: int,
    questions: list[str],
    ungraded: int,
) -> Calibrated:
    """Under the next version. The first is what the next `rescore` of the collection applies."""
    while not (locked := tx.run("lock_collection", collection=collection)):
        pass  # it was deleted while this waited for its lock
    version = locked[0]["version"] + 1
    numbered = [weighting.model_copy(update={"version": version}) for weighting in weightings]
    rows = [
        {
            "uid": uid("w", collection, weighting.name, version),
            "name": weighting.name,
            "version": version,
            "models": list(weighting.priors),
            "priors": list(weighting.priors.values()),
            "default": weighting.default,
            "seed": seed,
            "questions": questions,
            "weighting_json": weighting.model_dump_json(),
        }
        for weighting in numbered
    ]
    proposed = numbered[0].model_dump_json()
    [[created_at]] = tx.run(
        "add_calibration",
        collection=collection,
        version=version,
        weightings=rows,
        proposed=proposed,
    )
    return Calibrated(
        collection=collection,
        version=version,
        created_at=created_at.to_native(),
        seed=seed,
        questions=questions,
        ungraded=ungraded,
        weightings=numbered,
    )


def read_weighting(tx: Transaction, collection: str, name: str, version: int | None) -> Weighting:
    """With no version, the latest."""
    latest = tx.run("read_collection", collection=collection)[0]["version"]
    for [stored] in tx.run("read_weighting", uid=uid("w", collection, name, version or latest)):
        return Weighting.model_validate_json(stored)
    known = f"calibrated and accuracy, up to version {latest}" if latest else "none yet"
    raise NotFoundError(
        f"{collection!r} has no such weighting. Besides simple, it has {known}. "
        "`consensus calibrate` learns them."
    )


def read_in_force(tx: Transaction, collection: str, or_proposed: bool = False) -> Weighting | None:
    """What the collection's new questions get or, if asked, a calibration that is newer."""
    [(_, in_force, proposed)] = tx.run("read_collection", collection=collection)
    stored = (or_proposed and proposed) or in_force
    return Weighting.model_validate_json(stored) if stored else None


def set_in_force(tx: Transaction, collection: str, weighting: Weighting) -> None:
    tx.run("set_in_force", collection=collection, weighting=weighting.model_dump_json())
