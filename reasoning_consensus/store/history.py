"""A question's revisions, by number and by date."""

from datetime import UTC, date, datetime, time

from reasoning_consensus.errors import InputError, NotFoundError
from reasoning_consensus.records.changes import RevisionSummary
from reasoning_consensus.store.catalog import read_present
from reasoning_consensus.store.database import Database, Transaction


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
