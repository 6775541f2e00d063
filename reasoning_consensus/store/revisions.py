"""Each change to a result appends an immutable, dated revision, and an item of the change feed."""

from datetime import UTC, date, datetime, time
from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec

from reasoning_consensus.errors import InputError, NotFoundError
from reasoning_consensus.records.costs import Usage, total
from reasoning_consensus.records.ids import digest, uid
from reasoning_consensus.records.results import QuestionResult, Result
from reasoning_consensus.records.status import Change, ChangeKind, RevisionSummary
from reasoning_consensus.records.weightings import SIMPLE, Weighting
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.locking import read_present

_Row = dict[str, Any]

_HEADLINE = {
    "answer",
    "answer_text",
    "tied",
    "majority",
    "majority_tied",
    "weighting",
    "weighting_version",
    "rule",
    "confidence",
    "traces_total",
    "traces_scored",
    "partial",
    "overridden",
    "unaltered_answer",
    "unaltered_key",
    "doubt",
}


@cache
def _software_version() -> str:
    return version("reasoning-consensus")


@cache
def _shape() -> str:
    """Tells a stored result from one of another release, which may lack fields."""
    return digest(Result.model_json_schema(), length=12)


def headline(result: Result) -> dict[str, object]:
    """What analysts filter on, as properties of the question and of each revision."""
    best = result.consensus
    majority = next((a for a in result.answers if a.label == result.majority), None)
    return result.model_dump(include=_HEADLINE) | {
        "answer_key": best and best.key,
        "share": best and best.share,
        "majority_key": majority and majority.key,
    }


def revise(
    tx: Transaction,
    question_uid: str,
    latest: QuestionResult | None,
    result: Result,
    weighting: Weighting,
    cause: str,
) -> Result:
    """Number `result`, and append it unless it is the `latest` revision over again."""
    result = result.model_copy(update={"revision": latest.revision if latest else 0})
    if (
        latest
        and latest.revision
        and latest.votes == weighting
        and latest.as_result().model_copy(update={"status": "done"}) == result
    ):
        return result

    result.revision += 1
    properties = headline(result) | {
        "uid": uid("r", question_uid, result.revision),
        "name": f"revision {result.revision}",
        "number": result.revision,
        "cause": cause,
        "software_version": _software_version(),
        "weighting_json": weighting.model_dump_json(),
        "shape": _shape(),
        "result": result.model_dump_json(),
    }
    tx.run("add_revision", uid=question_uid, properties=properties)
    return result


def latest_json(
    db: Database, id: str, collection: str | None, review_below: float | None
) -> bytes | None:
    """The latest result as JSON, by id or uid, in one round trip. None unless that names exactly
    one question, which did not change meanwhile."""
    rows = db.glance_whole("read_revision", id=id, uid=id, collection=collection, number=None)
    if not rows or len(rows) > 1:
        return None
    question, revision, review = rows[0]
    return _as_json(question, revision, review, review_below)


def _as_json(
    question: _Row, revision: _Row | None, review: _Row | None, review_below: float | None
) -> bytes:
    """Parsing a stored result would cost as much as all the rest, so its fields are passed on."""
    if not revision or revision["shape"] != _shape():
        return _parsed(question, revision, review).flagged(review_below).model_dump_json().encode()
    rest = QuestionResult(**_around(question, revision, review), confidence=revision["confidence"])
    stored = msgspec.json.decode(revision["result"], type=dict[str, msgspec.Raw])
    own = rest.flagged(review_below).model_dump(mode="json", exclude=stored.keys() - {"status"})
    return msgspec.json.encode(stored | own)


def read_revision(tx: Transaction, question_uid: str, number: int | None) -> QuestionResult:
    """With no number, the latest, whose status says whether more work is under way."""
    rows = tx.run("read_revision", id=None, uid=question_uid, collection=None, number=number)
    if not rows:
        raise NotFoundError(f"The question {question_uid} has just been deleted.")
    question, revision, review = rows[0]
    if revision is None and number is not None:
        latest = question["latest_revision"]
        if 0 < number < latest:
            raise NotFoundError(
                f"Revision {number} of {question['id']!r} was erased, since it quoted a trace "
                f"that has been deleted. Its latest is {latest}."
            )
        known = f"Its latest is {latest}." if latest else "It has none yet."
        raise NotFoundError(f"{question['id']!r} has no revision {number}. {known}")
    return _parsed(question | ({} if number is None else {"status": "done"}), revision, review)


def _parsed(question: _Row, revision: _Row | None, review: _Row | None) -> QuestionResult:
    stored = vars(Result.model_validate_json(revision["result"])) if revision else {}
    return QuestionResult(**stored | _around(question, revision, review))


def _around(question: _Row, revision: _Row | None, review: _Row | None) -> _Row:
    """What a QuestionResult has besides its Result. Before the first revision, its weighting is the
    one that it will be scored by."""
    stored = (revision or question)["weighting_json"]
    weighting = Weighting.model_validate_json(stored) if stored else SIMPLE
    return question | {
        "usage": total(map(Usage.model_validate, question["costs"])),
        "revised_at": revision and revision["created_at"].to_native(),
        "cause": revision and revision["cause"],
        "software_version": revision and revision["software_version"],
        "weighting": weighting.name,
        "weighting_version": weighting.version,
        "rule": weighting.rule,
        "priors": weighting.priors,
        "default_vote": weighting.default,
        "curve": weighting.confidence,
        "review": review and review | {"at": review["at"].to_native()},
    }


def list_revisions(db: Database, uid: str, after: int, limit: int) -> list[RevisionSummary]:
    def read(tx: Transaction) -> list[RevisionSummary]:
        return [
            RevisionSummary(**revision | {"revised_at": revision["revised_at"].to_native()})
            for [revision] in tx.run("list_revisions", uid=uid, after=after, limit=limit)
        ]

    return read_present(db, uid, read)


def revision_at(db: Database, uid: str, when: str | date) -> int:
    """The revision that was the latest at that time, or at the end of that day."""
    moment = _moment(when)
    [(number, first)] = db.fetch("revision_at", uid=uid, moment=moment)
    if number is None:
        since = f"Its first is from {first.to_native().isoformat()}." if first else "It has none."
        raise NotFoundError(f"The question had no result at {moment.isoformat()}. {since}")
    return int(number)


def _moment(when: str | date) -> datetime:
    """With no zone, it is in UTC."""
    try:
        if isinstance(when, str):
            is_day = len(when) <= len("2026-03-31")
            when = date.fromisoformat(when) if is_day else datetime.fromisoformat(when)
        if not isinstance(when, datetime):
            when = datetime.combine(when, time.max)
        return when.replace(tzinfo=when.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(
            f"{str(when)[:80]!r} is not a date. Write it like 2026-03-31 or 2026-03-31T09:00:00Z "
            "(in a URL, a + is written %2B)."
        ) from None


def record_change(
    tx: Transaction, question_uid: str, kind: ChangeKind, cause: str | None = None
) -> None:
    """Call it late: from here to the commit, all other writers of a change wait."""
    tx.run("record_change", uid=question_uid, kind=kind, cause=cause)


def count_changes(db: Database) -> int:
    return int(db.fetch("count_changes")[0]["changes"])


def read_changes(db: Database, after: int, limit: int) -> list[Change]:
    rows = db.fetch("read_changes", after=after, limit=limit)
    if not rows and after > count_changes(db):
        raise InputError(
            f"The feed has not reached change {after}: the cursor is another store's, or this "
            "one was restored from a backup. Read the feed again from its start."
        )
    return [Change(**change | {"at": change["at"].to_native()}) for [change] in rows]
