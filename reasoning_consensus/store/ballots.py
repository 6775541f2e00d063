"""The verdicts and gold answers of a collection's finished questions."""

from neo4j import Record

from reasoning_consensus.records.calibration import Ballot
from reasoning_consensus.store.catalog import question_uids
from reasoning_consensus.store.database import Database


def read_ballots(db: Database, collection: str) -> list[Ballot]:
    """In the order of their ids."""
    ballots = db.fetch_each(_ballot, "read_ballots", question_uids(db, collection))
    return sorted(ballots, key=lambda ballot: ballot.id)


def _ballot(row: Record) -> Ballot:
    uid, id, verdicts, gold = row
    return Ballot(uid, id, tuple(map(tuple, verdicts)), gold)
