"""What each question has cost, by stage and model."""

from collections.abc import Iterable

from reasoning_consensus.records.costs import Cost, summed
from reasoning_consensus.records.ids import uid
from reasoning_consensus.store.captions import caption
from reasoning_consensus.store.database import Database, Transaction


def add_costs(tx: Transaction, question_uid: str, costs: Iterable[Cost]) -> None:
    rows = [
        cost.model_dump()
        | {
            "uid": uid("k", question_uid, cost.stage, cost.model),
            "name": caption(f"{cost.stage}: {cost.model}"),
        }
        for cost in summed(costs)
    ]
    if rows:
        tx.run("add_costs", uid=question_uid, costs=rows)


def total_costs(db: Database) -> list[Cost]:
    return summed(db.fetch_as(lambda row: Cost(**row), "total_costs"))
