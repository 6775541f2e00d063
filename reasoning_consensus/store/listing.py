"""Questions a page at a time, and how far the work on one has come."""

from typing import Literal, NamedTuple

from pydantic import TypeAdapter

from reasoning_consensus.errors import NotFoundError
from reasoning_consensus.records.listing import Filter, QuestionState
from reasoning_consensus.store.database import Database, Transaction

Order = Literal["id", "doubt"]
Place = tuple[str | float, str]  # an id and a collection, or a doubt and a uid

START: dict[Order, Place] = {"id": ("", ""), "doubt": (2.0, "")}
_EQUAL = Filter.model_fields.keys() - {"differs", "contains", "review_below"}


class Listed(NamedTuple):
    uid: str
    place: Place


_LISTED = TypeAdapter(Listed)


def require_collection(db: Database, collection: str) -> None:
    if not db.fetch("has_collection", collection=collection)[0]["found"]:
        raise NotFoundError(
            f"There is no collection {collection!r}. `consensus status` shows the collections."
        )


def list_questions(
    db: Database, wanted: Filter, order: Order, after: Place, limit: int
) -> list[Listed]:
    return db.fetch_as(
        lambda row: _LISTED.validate_python(tuple(row)),
        "list_questions" if order == "id" else "list_doubtful",
        equal=wanted.model_dump(include=_EQUAL, exclude_none=True),
        below=wanted.review_below,
        differs=wanted.differs,
        words=(wanted.contains or "").lower().split(),
        after=after,
        limit=limit,
    )


def read_state(tx: Transaction, uid: str) -> QuestionState:
    [_, summary], [state] = (
        tx.run("question_summaries", uids=[uid])[0],
        tx.run("question_state", uid=uid)[0],
    )
    return QuestionState(**summary | state | {"created_at": state["created_at"].to_native()})
