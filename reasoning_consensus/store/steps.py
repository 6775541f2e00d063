"""A question's steps as the embed and merge stages see them, and the clusters that they get."""

from collections.abc import Sequence
from typing import NamedTuple

from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.store.catalog import read_whole
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.evidence import question_from
from reasoning_consensus.store.vectors import for_embedder


class StoredStep(NamedTuple):
    uid: str
    trace: str
    verdict_key: str | None
    type: StepType
    text: str
    cluster: str | None
    embedded: bool
    merged: bool  # False for a given cluster too, until the merge stage has recorded it
    id: str  # within its trace
    position: str | None = None  # its trace's verdict, on a Conclusion of an open-ended question


class Steps(NamedTuple):
    question: Question
    version: str
    stage: Stage | None
    steps: list[StoredStep]


class Membership(NamedTuple):
    step: str
    cluster: str
    judge: str
    verdict: str
    matched: str
    similarity: float | None  # None: measured from the stored vectors


def read_steps(db: Database, uid: str) -> Steps | None:
    def read(tx: Transaction) -> Steps:
        [(question, version, stage, steps)] = tx.run("read_steps", uid=uid)
        return Steps(question_from(question), version, stage, [StoredStep(*step) for step in steps])

    return read_whole(db, uid, read)


def read_judges(tx: Transaction, uid: str) -> set[str]:
    """Who placed the question's steps."""
    return {row["judge"] for row in tx.run("read_judges", uid=uid)}


def clear_clusters(tx: Transaction, uid: str, given_too: bool) -> None:
    tx.run("clear_clusters", uid=uid, given_too=given_too)


def set_clusters(tx: Transaction, embedder: str, memberships: Sequence[Membership]) -> None:
    tx.run_text(for_embedder("set_clusters", embedder), rows=[m._asdict() for m in memberships])
