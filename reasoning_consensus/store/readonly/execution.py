"""Plan a query, judge the plan and fetch the rows, under a deadline and limits of size."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any
from uuid import uuid4

from neo4j import Result, Transaction, exceptions
from pydantic import JsonValue

from reasoning_consensus.cypher import statement
from reasoning_consensus.errors import (
    BusyError,
    ConsensusError,
    DeadlineError,
    InputError,
    OversizedError,
)
from reasoning_consensus.records.queries import Table
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.health import OUT_OF_SERVICE
from reasoning_consensus.store.readonly import guard
from reasoning_consensus.store.readonly.guard import check_clauses
from reasoning_consensus.store.readonly.json_values import TOO_DEEP, to_json
from reasoning_consensus.store.readonly.query_text import Query, as_typed

MAX_ROW_BYTES = 8_000_000  # as Neo4j sends it, embeddings included: about 2,000 steps

MAX_RESULT_BYTES = 32_000_000  # as JSON
_MAX_ROWS = 10**9  # Neo4j counts a batch in 32 bits
_SERVER_FAULTS = ("Neo.ClientError.Security.", *OUT_OF_SERVICE)

_Parameters = dict[str, JsonValue]


class Meter:
    """Stands between the driver and its socket.

    The driver holds a row whole before it shows any of it, so `RETURN range(1, 100000000)` would
    fill this process's memory. And where Neo4j fails to write a row, it sends only keep-alives.
    """

    def __init__(self, socket: Any, seconds: float) -> None:
        self._socket = socket
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._received = 0

    def next_row(self) -> None:
        self._received = 0

    def recv_into(self, buffer: memoryview, size: int) -> int:
        if time.monotonic() > self._deadline:
            raise DeadlineError(self._seconds)
        if self._received > MAX_ROW_BYTES:
            raise OversizedError(
                f"A row is larger than {MAX_ROW_BYTES // 10**6} MB. "
                "Collect less into one row, or only the properties that you need."
            )
        count: int = self._socket.recv_into(buffer, size)
        self._received += count
        return count


@contextmanager
def metered(tx: Any, seconds: float) -> Iterator[Meter]:
    """Past a limit it drops the connection: closing the transaction would read all the rest."""
    connection = tx._connection
    connection.inbox._socket = meter = Meter(connection.socket, seconds)
    try:
        yield meter
    except (DeadlineError, OversizedError):
        connection.kill()
        raise
    finally:
        connection.inbox._socket = connection.socket


class ReadOnly:
    """Safe to share among threads, and among successive connections."""

    def __init__(self, seconds: float, in_flight: int) -> None:
        self._seconds = min(seconds, threading.TIMEOUT_MAX)
        self._in_flight = in_flight
        self._slots = threading.BoundedSemaphore(in_flight)

    def run(
        self, db: Database, query: str, parameters: Mapping[str, JsonValue], max_rows: int
    ) -> Table:
        """Returns by the deadline. A query that Neo4j cannot stop keeps its slot until it ends."""
        if not 1 <= max_rows <= _MAX_ROWS:
            raise InputError(f"The most rows to return must be from 1 to {_MAX_ROWS:,}.")
        work = partial(self._execute, db, Query.read(query), dict(parameters), max_rows)
        if not self._slots.acquire(blocking=False):
            raise BusyError(
                f"As many queries are running as are allowed at once ({self._in_flight}). "
                "Try again in a moment."
            )
        outcome: Future[Table] = Future()
        # Not a pool's thread, which the interpreter would wait for as it exits.
        threading.Thread(target=self._settle, args=(outcome, work), daemon=True).start()
        try:
            return outcome.result(self._seconds)
        except TimeoutError:
            raise DeadlineError(self._seconds) from None

    def _settle(self, outcome: Future[Table], work: Callable[[], Table]) -> None:
        """Frees the slot before it answers, so that the caller's next query finds room."""
        try:
            try:
                table = work()
            finally:
                self._slots.release()
        except BaseException as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(table)

    def _execute(self, db: Database, query: Query, parameters: _Parameters, max_rows: int) -> Table:
        tag = uuid4().hex
        try:
            with (
                db.read_once(seconds=self._seconds, batch=max_rows + 1, tag=tag) as tx,
                metered(tx, self._seconds) as meter,
                _faults_of_the_query(self._seconds),
            ):
                _require_read_only(tx, query, parameters)
                return _table(tx.run(query.to_run, parameters), max_rows, meter)
        except (DeadlineError, OversizedError):
            _await_end(db, tag)
            raise


def _require_read_only(tx: Transaction, query: Query, parameters: _Parameters) -> None:
    plan = guard.reading(tx.run(query.to_plan, parameters).consume())
    own = guard.reading(tx.run(statement("own_database")).consume())
    guard.check(plan, guard.database_of(own))
    # A plan's details can leave an expression out: `CASE x WHEN f().k` is printed as
    # `CASE x WHEN x`. So the statement that Neo4j has just parsed must pass the same check.
    check_clauses(query.decoded)


def _table(result: Result, max_rows: int, meter: Meter) -> Table:
    columns, rows, size = list(result.keys()), [], 0
    for record in islice(result, max_rows):
        meter.next_row()
        rows.append(dict(zip(columns, map(to_json, record), strict=True)))
        size += len(json.dumps(rows[-1]))
        if size > MAX_RESULT_BYTES:
            raise OversizedError(
                f"The result is larger than {MAX_RESULT_BYTES // 10**6} MB. "
                "Return fewer rows, or only the properties that you need."
            )
    return Table.model_construct(columns=columns, rows=rows, truncated=result.peek() is not None)


def _await_end(db: Database, tag: str) -> None:
    """A dropped connection does not stop Neo4j in the middle of an expression."""
    with suppress(ConsensusError, exceptions.DriverError):  # no server, or no driver any more
        while db.fetch("count_tagged_transactions", tag=tag)[0]["running"]:
            time.sleep(0.1)


@contextmanager
def _faults_of_the_query(seconds: float) -> Iterator[None]:
    """The other faults are the server's, and `Database` explains them."""
    try:
        yield
    except exceptions.Neo4jError as error:
        code = error.code or ""
        if code.startswith(_SERVER_FAULTS) and not code.endswith("Forbidden"):
            raise
        if "TransactionTimedOut" in code:
            raise DeadlineError(seconds) from None
        if "Memory" in code:
            raise InputError(
                "The query needs more memory than Neo4j allows. Collect or sort less."
            ) from None
        raise InputError(as_typed(error.message or code)) from None
    except (OverflowError, TypeError, ValueError) as error:
        raise InputError(f"The query or a parameter cannot be sent: {error}") from None
    except exceptions.BrokenRecordError as error:
        raise InputError(
            f"The query returns a value that Python cannot hold ({error.__cause__}). "
            "Wrap it in toString()."
        ) from None
    except (RecursionError, exceptions.DriverError) as error:
        if not isinstance(error.__cause__ or error, RecursionError):
            raise
        raise OversizedError(TOO_DEEP) from None
