"""Audit logs in and out of the graph, and the records that deleted questions leave."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from reasoning_consensus.records.audit_log import Entry, chain_fault, erased, next_entry
from reasoning_consensus.records.audit_requests import Log
from reasoning_consensus.records.ids import uid
from reasoning_consensus.records.results import Review
from reasoning_consensus.store.database import Transaction


def append_entries(tx: Transaction, question_uid: str, entries: Sequence[Entry]) -> None:
    if entries:
        rows = [_properties(question_uid, entry) for entry in entries]
        tx.run("append_entries", uid=question_uid, entries=rows, head=entries[-1].hash)


def amend_entries(tx: Transaction, question_uid: str, entries: Sequence[Entry]) -> None:
    rows = [_properties(question_uid, entry) for entry in entries]
    tx.run("amend_entries", uid=question_uid, entries=rows)


def write_states(
    tx: Transaction, question_uid: str, log: Sequence[Entry], review: Review | None
) -> None:
    states = {entry.hash: entry.state for entry in log}
    tx.run("write_entry_states", uid=question_uid, states=states, review=review and review.state)


def read_log(tx: Transaction, question_uid: str) -> Log | None:
    rows = tx.run("read_log", uid=question_uid)
    return _log(rows[0], deleted=False) if rows else None


def read_deletions(tx: Transaction, id: str | None, collection: str | None) -> list[Log]:
    return [_log(r, deleted=True) for r in tx.run("read_deletions", id=id, collection=collection)]


def record_deletion(tx: Transaction, question_uid: str, revision: int, by: str) -> None:
    """If the locked question has a log, move that to a record of its own, without its text."""
    [(owner, stored)] = tx.run("read_log", uid=question_uid)
    if not stored:
        return
    log = entries_from(stored)
    last = next_entry(log, owner["head"], "delete", by=by, revision=revision)
    record = uid("d", question_uid, last.hash)
    rows = [_properties(record, erased(entry)) for entry in (*log, last)]
    tx.run("record_deletion", uid=question_uid, record=record, entries=rows, last=rows[-1])


def entries_from(stored: Sequence[Mapping[str, Any]]) -> tuple[Entry, ...]:
    return tuple(
        Entry.model_validate(
            {name: value for name, value in node.items() if name in Entry.model_fields}
            | {"at": node["at"].to_native(), "steps": json.loads(node.get("steps", "[]"))}
        )
        for node in stored
    )


def _log(row: Mapping[str, Any], deleted: bool) -> Log:
    owner, entries = row["owner"], entries_from(row["entries"])
    fault = chain_fault(entries, owner["head"], is_erased=deleted)
    return Log(**owner, deleted=deleted, entries=list(entries), verified=not fault, fault=fault)


def _properties(owner_uid: str, entry: Entry) -> dict[str, object]:
    fields = entry.model_dump()
    anchors = [anchor for group in entry.steps for anchor in group]
    return fields | {
        "uid": uid("a", owner_uid, entry.hash),
        "name": f"{entry.number}: {entry.action.replace('_', ' ')}",
        "amends": list(entry.amends) or None,
        "steps": json.dumps(fields["steps"]) if entry.steps else None,
        "texts": list(dict.fromkeys(anchor.text for anchor in anchors)) or None,
    }
