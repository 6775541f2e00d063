"""Put each question together from its parts: rows of a table, or samples in several logs."""

import pickle
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any, Generic, Self, TypeVar

from reasoning_consensus.formats.file_format import MAX_CHARACTERS, too_many
from reasoning_consensus.formats.lines import TOO_DEEP, Line
from reasoning_consensus.formats.unfinished import beside_repeat
from reasoning_consensus.records.evidence import own_id
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.recipes import MAX_TRACES
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.values import value_of

T = TypeVar("T")

_ASKED = ("question", "context", "choices")


class Spool(Generic[T]):
    """Keys are compared by their repr. Keys and values come back in the order of adding."""

    def __enter__(self) -> Self:
        # With no name, SQLite makes a private file and deletes it on closing.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE spool (key TEXT, value BLOB)")
        self._db.execute("CREATE INDEX by_key ON spool (key)")
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def add(self, key: object, value: T) -> None:
        self._db.execute("INSERT INTO spool VALUES (?, ?)", (ascii(key), pickle.dumps(value)))

    def get(self, key: object) -> Iterator[T]:
        return self._values(ascii(key))

    def groups(self) -> Iterator[Iterator[T]]:
        for (key,) in self._db.execute("SELECT key FROM spool GROUP BY key ORDER BY min(rowid)"):
            yield self._values(key)

    def _values(self, key: str) -> Iterator[T]:
        rows = self._db.execute("SELECT value FROM spool WHERE key = ? ORDER BY rowid", (key,))
        return (pickle.loads(value) for (value,) in rows)


class Gathering:
    """Every part is added before the first question is given."""

    def __init__(self, spool: Spool[Line]) -> None:
        self._spool = spool
        self._numbers = count()

    def add(self, parts: Iterable[Line]) -> None:
        for part in parts:
            if len(_traces(part)) != _length(part.fields.get("traces")):
                part = part.bad("traces", "should be a list of objects, [{...}]")
            try:
                self._spool.add(next(self._numbers) if part.fault else _key(part), part)
            except RecursionError:
                self._spool.add(next(self._numbers), part.bad(None, TOO_DEEP))

    def __iter__(self) -> Iterator[Line]:
        for group in self._spool.groups():
            yield from _joined(group)


def _key(part: Line) -> object:
    collection, id = part.fields.get("collection"), part.fields.get("id")
    if id is not None:
        return collection, str(id)
    return collection, None, digest([_spelling(part.fields.get(name)) for name in _ASKED])


def _spelling(asked: object) -> str:
    """The same however an accent is encoded."""
    return unicodedata.normalize("NFC", repr(asked or None))


def _joined(parts: Iterator[Line]) -> Iterator[Line]:
    first = next(parts)
    if first.fault:
        yield first
        return
    whole = _Whole(first)
    for part in parts:
        if fault := whole.conflict(part):
            yield part.bad(*fault)
        else:
            whole.add(part)
        if excess := whole.excess():
            yield first.bad("traces", excess)
            return
    yield whole.line()


class _Whole:
    def __init__(self, first: Line) -> None:
        self.traces: list[Any] = []
        self._characters = 0
        self._first = first
        self._fields: dict[str, Any] = {}
        self._varying: set[str] = set()
        self._equal: defaultdict[str, list[Any]] = defaultdict(list)  # the traces, by sample
        self._copies = Counter[tuple[str, str]]()  # by sample and file
        self._duplicates = 0
        self.add(first)

    def conflict(self, part: Line) -> tuple[str, str] | None:
        ours, theirs = self._fields, part.fields
        for name in _ASKED:
            if len({_spelling(f[name]) for f in (ours, theirs) if f.get(name)}) > 1:
                return "id", (
                    f"{ours.get('id')!r} is also the id at {self._first.place}, with another "
                    f"question, context or choices; give each question an id of its own"
                )
        golds = [str(f["gold"]) for f in (ours, theirs) if f.get("gold") is not None]
        choices = ours.get("choices")
        choices = [str(choice) for choice in choices] if isinstance(choices, list) else []
        if len({answer_key(g, choices) if choices else value_of(g).exact for g in golds}) > 1:
            return "gold", f"differs from the one at {self._first.place}; make them agree"
        return None

    def add(self, part: Line) -> None:
        for name, value in part.fields.items():
            if self._fields.get(name) is None:
                self._fields[name] = value
            elif self._fields[name] != value:
                self._varying.add(name)
        for trace in _traces(part):
            # Equal samples in one file are separate votes. Another file's repeat them, just as
            # they would if it were ingested later.
            sample = digest(ascii([trace.get("model"), trace.get("text"), own_id(trace)]))
            equal, copy = self._equal[sample], self._copies[sample, part.file]
            self._copies[sample, part.file] += 1
            if copy < len(equal):
                first = equal[copy]
                fields = beside_repeat(trace, first) | beside_repeat(first, trace)
                first.clear()
                first |= fields  # the repeat's other fields are that trace's too
                self._duplicates += 1
            else:
                equal.append(trace)
                self.traces.append(trace)
                self._characters += len(str(trace.get("text")))

    def excess(self) -> str | None:
        if len(self.traces) > MAX_TRACES:
            return too_many(MAX_TRACES, "traces")
        return too_many(MAX_CHARACTERS, "characters") if self._characters > MAX_CHARACTERS else None

    def line(self) -> Line:
        """A field that its traces hold too is the question's only if all its parts agree."""
        theirs = self._varying & {name for trace in self.traces for name in trace}
        fields = {name: value for name, value in self._fields.items() if name not in theirs}
        fields |= {"traces": self.traces} if self.traces else {}
        return replace(self._first, fields=fields, duplicates=self._duplicates)


def _length(traces: object) -> int:
    return 0 if traces is None else len(traces) if isinstance(traces, list) else -1


def _traces(part: Line) -> list[dict[str, Any]]:
    traces = part.fields.get("traces")
    return (
        [trace for trace in traces if isinstance(trace, dict)] if isinstance(traces, list) else []
    )
