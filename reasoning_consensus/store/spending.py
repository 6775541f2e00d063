"""What was spent on each question, and how much each model wrote for it."""

from collections.abc import Sequence
from typing import NamedTuple

from neo4j import Record

from reasoning_consensus.records.costs import Cost
from reasoning_consensus.store.database import Database


class ModelOutput(NamedTuple):
    model: str
    traces: int
    length: int  # characters, of them all


class QuestionBill(NamedTuple):
    uid: str
    open_ended: bool
    length: int  # characters, of the question with its context and choices
    written: Sequence[ModelOutput]
    costs: Sequence[Cost]


def read_bills(db: Database, uids: Sequence[str]) -> list[QuestionBill]:
    """Of those questions that are finished."""
    return list(db.fetch_each(_bill, "read_spending", uids))


def _bill(row: Record) -> QuestionBill:
    uid, open_ended, length, written, costs = row
    outputs = [ModelOutput(*each) for each in written]
    return QuestionBill(uid, open_ended, length, outputs, [Cost(**cost) for cost in costs])
