"""A connection to Neo4j that runs the packaged statements and explains its failures.

Reads take no locks, and a commit is applied a record at a time. So a read that a commit overtakes
can be torn: a node that is being deleted has nulls for the properties not yet read. Neo4j's
bookmarks tell when that may have happened. A transaction ends with the bookmark of the latest
commit to have begun, and the next transaction waits until that commit has been applied.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from reasoning_consensus.config import Settings
from reasoning_consensus.cypher import statement
from reasoning_consensus.errors import ConsensusError, DiskFullError, InputError, ServiceError
from reasoning_consensus.store.health import breakdown, tells_of_a_full_disk
from reasoning_consensus.store.local.home import full_disk, is_full
from reasoning_consensus.store.local.server import LocalServer

OLDEST_SERVER = (2026, 1)  # the first that filters inside a vector index
_LOST_RACE = "Neo.ClientError.Schema.EquivalentSchemaRuleAlreadyExists"
_PAGE = 500
_RETRY_SECONDS = 15  # for deadlocks and dropped connections

_ATTEMPTS = 20  # of work that other writers keep overtaking

# What a statement raises when a node, or a chain of records, is deleted under it.
_OVERTAKEN = (
    "Neo.ClientError.Statement.EntityNotFound",
    "Neo.DatabaseError.Statement.ExecutionFailed",
)
_OUR_BUGS = (
    "Neo.ClientError.Statement.",
    "Neo.ClientError.Procedure.",
    "Neo.ClientError.Request.",
    "Neo.ClientError.Schema.ConstraintValidationFailed",
    "Neo.DatabaseError.Statement.",
)
READ_ONLY = (
    "Neo.ClientError.General.WriteOnReadOnlyAccessDatabase",
    "Neo.ClientError.General.ForbiddenOnReadOnlyDatabase",
)
_SEE_FULL_DISK = "See 'A full disk' in docs/operating.md."

_T = TypeVar("_T")
_Parse = Callable[[neo4j.Record], _T]
Rows = list[neo4j.Record]
_Seen = tuple[str, dict[str, Any], Rows]  # a statement, its parameters and what it gave


class StatementError(RuntimeError):
    """Neo4j refused one of this package's own statements. That is a bug, and no outage."""


class Transaction:
    def __init__(self, transaction: neo4j.ManagedTransaction) -> None:
        self._transaction = transaction
        self.seen: list[_Seen] | None = None  # a list, to have each statement noted in it

    def run(self, name: str, /, **parameters: Any) -> Rows:
        return self.run_text(statement(name), **parameters)

    def run_text(self, text: str, /, **parameters: Any) -> Rows:
        with _sendable():
            result = self._transaction.run(text, parameters)
        rows = list(result)
        if self.seen is not None:
            self.seen.append((text, parameters, rows))
        return rows


class Database:
    """Safe to share among threads. With no `neo4j_uri`, it starts the local server."""

    def __init__(self, settings: Settings) -> None:
        # Why the database went away, if it did. A local one needs starting, perhaps elsewhere.
        self.lost: ServiceError | None = None
        self._local = None if settings.neo4j_uri else LocalServer(settings)
        if not self._local:
            self.uri, self._name = checked_uri(str(settings.neo4j_uri)), settings.neo4j_database
            secret = settings.neo4j_password
            auth = (settings.neo4j_username, secret.get_secret_value()) if secret else None
            self._login_fix = "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            self._reach_fix = "Check that it runs, and check NEO4J_URI."
        else:
            self.uri, self._name = str(self._local.start().bolt_uri), "neo4j"
            auth = ("neo4j", self._local.home.password())
            self._login_fix = f"Put its current password into {self._local.home.password_file}."
            self._reach_fix = "Try again: that restarts the server, and nothing is lost."

        with self._explained(), _sendable():
            self._driver = neo4j.GraphDatabase.driver(
                self.uri,
                auth=auth,
                connection_timeout=10,
                max_transaction_retry_time=_RETRY_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
            try:
                require_supported(self._driver.get_server_info().agent)
            except BaseException:
                self._driver.close()
                raise

    def close(self) -> None:
        self._driver.close()

    def ping(self) -> None:
        """Raises ServiceError at once, where a read would first be retried."""
        self.glance("count_changes")

    def glance(self, name: str, /, **parameters: Any) -> Rows:
        """`fetch` in one round trip instead of three, but never retried."""
        with self._session(default_access_mode=neo4j.READ_ACCESS) as session:
            with _sendable():
                result = session.run(statement(name), parameters)
            return list(result)

    def glance_whole(self, name: str, /, **parameters: Any) -> Rows | None:
        """`glance`, or None if its rows may be torn."""
        mark = self._mark()
        rows = self.glance(name, **parameters)
        return rows if self._mark() == mark or self.glance(name, **parameters) == rows else None

    def read(self, work: Callable[[Transaction], _T]) -> _T:
        """`work` runs again if it fails on rows that have since changed, so it should be what
        parses them. A failure on rows that stay the same is its own."""
        seen: list[_Seen] = []

        def watched(tx: Transaction) -> _T:
            seen.clear()
            tx.seen = seen
            return work(tx)

        for _ in range(_ATTEMPTS - 1):
            try:
                return self._read(watched)
            except ConsensusError:
                raise
            except Exception as error:
                self.ping()  # a transaction that fails leaves no bookmark
                if code_of(error) not in _OVERTAKEN and not self._have_changed(seen):
                    raise
        return self._read(work)

    def read_unchanged(
        self, work: Callable[[Transaction], _T], version: Callable[[], Rows]
    ) -> _T | None:
        """What `work` returns or raises while `version` stays the same. None once it has no row."""
        while before := version():
            mark = self._mark()
            try:
                found = self._read(work)
            except ServiceError:
                raise
            except Exception:
                self.ping()
                if version() == before:
                    raise
            else:
                if self._mark() == mark or version() == before:
                    return found
        return None

    def write(self, work: Callable[[Transaction], _T]) -> _T:
        """`work` runs again after a deadlock, or if a node is deleted under it, so it must change
        nothing but the database."""
        for _ in range(_ATTEMPTS - 1):
            try:
                return self._write(work)
            except StatementError as error:
                if code_of(error) not in _OVERTAKEN:
                    raise
        return self._write(work)

    def fetch(self, name: str, /, **parameters: Any) -> Rows:
        """Run one statement that only reads."""
        return self.read(lambda tx: tx.run(name, **parameters))

    def fetch_as(self, parse: _Parse[_T], name: str, /, **parameters: Any) -> list[_T]:
        """`fetch`, which is repeated if `parse` meets a torn row."""
        return self.read(lambda tx: [parse(row) for row in tx.run(name, **parameters)])

    def fetch_each(self, parse: _Parse[_T], name: str, uids: Sequence[str]) -> Iterator[_T]:
        """For a statement that gives up to one row for each of `$uids`, with the column `uid`.

        It reads a page of them at a time, and no row is torn.
        """
        for start in range(0, len(uids), _PAGE):
            page = unsure = uids[start : start + _PAGE]
            rows: dict[str, neo4j.Record | None] = {}
            while unsure:  # until no commit overtakes the read, or a row is the same twice
                mark = self._mark()
                again = {row["uid"]: row for row in self.fetch(name, uids=unsure)}
                changed = [uid for uid in unsure if again.get(uid) != rows.get(uid)]
                rows |= {uid: again.get(uid) for uid in changed}
                unsure = changed if self._mark() != mark else []
            yield from (parse(row) for uid in page if (row := rows.get(uid)))

    def execute(self, name: str, /, **parameters: Any) -> Rows:
        """Run one statement that writes."""
        return self.write(lambda tx: tx.run(name, **parameters))

    def change_schema(self, statements: Sequence[str], **parameters: Any) -> None:
        """Run `CREATE ... IF NOT EXISTS` statements, which still fail for the loser of a race."""

        def create(tx: Transaction) -> None:
            for text in statements:
                tx.run_text(text, **parameters)

        try:
            self.write(create)
        except ServiceError as error:
            if code_of(error) != _LOST_RACE:
                raise
            self.write(create)

    @contextmanager
    def read_once(self, *, seconds: float, batch: int, tag: str) -> Iterator[neo4j.Transaction]:
        """A read that is never retried, and whose rows arrive `batch` at a time.

        Neo4j ends it after about `seconds`, and lists it under `tag` until then.
        """
        with (
            self._session(default_access_mode=neo4j.READ_ACCESS, fetch_size=batch) as session,
            closing(session.begin_transaction({"consensus_query": tag}, seconds)) as transaction,
        ):
            yield transaction

    def _read(self, work: Callable[[Transaction], _T]) -> _T:
        with self._session() as session:
            return session.execute_read(lambda tx: work(Transaction(tx)))

    def _write(self, work: Callable[[Transaction], _T]) -> _T:
        with self._session() as session:
            return session.execute_write(lambda tx: work(Transaction(tx)))

    def _have_changed(self, seen: Sequence[_Seen]) -> bool:
        def compare(tx: Transaction) -> bool:
            return any(tx.run_text(text, **parameters) != rows for text, parameters, rows in seen)

        try:
            return self._read(compare)
        except StatementError:  # they ran a moment ago
            return True

    def _mark(self) -> set[str]:
        """The same before and after a transaction only if nothing was committed meanwhile."""
        return set(self._driver.execute_query_bookmark_manager.get_bookmarks())

    @contextmanager
    def _session(self, **options: Any) -> Iterator[neo4j.Session]:
        # The shared bookmarks let a read on a cluster see this process's earlier writes.
        options["bookmark_manager"] = self._driver.execute_query_bookmark_manager
        with self._explained(), self._driver.session(database=self._name, **options) as session:
            yield session

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError:
            raise ServiceError(
                f"Neo4j at {self.uri} refused the login. {self._login_fix}"
            ) from None
        except exceptions.ConfigurationError as error:
            raise InputError(f"NEO4J_URI cannot be used: {error}") from None
        except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
            self.lost = ServiceError(f"Cannot reach Neo4j at {self.uri}. {self._reach_fix}")
            raise self.lost from error
        except exceptions.Neo4jError as error:
            raise self._meaning(error) from error

    def _meaning(self, error: exceptions.Neo4jError) -> Exception:
        code, message = error.code or "", error.message or ""
        if code == "Neo.ClientError.Database.DatabaseNotFound":
            return InputError(
                f"Neo4j at {self.uri} has no database {self._name!r}. Check NEO4J_DATABASE."
            )
        if "OutOfMemory" in code:  # one question's fault: the rest can go on
            return InputError(
                "the question needs more memory than Neo4j has; raise its heap "
                "(for the local server: `consensus db stop`, then set CONSENSUS_HEAP=8g)"
            )
        if not isinstance(error, exceptions.ClientError) and (outage := self._outage(message)):
            return outage
        if code.startswith(_OUR_BUGS):
            return StatementError(f"{code}: {message}")
        if code in READ_ONLY and not self._local:
            message += f" A server becomes read-only when its disk is full. {_SEE_FULL_DISK}"
        return ServiceError(f"Neo4j at {self.uri} reports: {message}")

    def _outage(self, message: str) -> ServiceError | None:
        """The breakdown or the full disk behind a server's error, which seldom names either."""
        with suppress(exceptions.DriverError, exceptions.Neo4jError):
            if reason := breakdown(self._driver, self._name):
                self.lost = self._local.explained(reason) if self._local else self._broken(reason)
                return self.lost
        if self._local and (tells_of_a_full_disk(message) or is_full(self._local.home)):
            return full_disk(self._local.home)
        if tells_of_a_full_disk(message):
            return DiskFullError(f"The disk of Neo4j at {self.uri} ran out of space. Make room.")
        return None

    def _broken(self, reason: str) -> ServiceError:
        if tells_of_a_full_disk(reason):
            return DiskFullError(
                f"The disk of Neo4j at {self.uri} ran out of space. Make room on it, then kill "
                f"Neo4j and start it again: a clean stop can damage its log. {_SEE_FULL_DISK}"
            )
        return ServiceError(
            f"The database of Neo4j at {self.uri} has stopped, or did not start: {reason} "
            "The server's debug.log says why."
        )


def code_of(error: Exception) -> str | None:
    """Neo4j's status code for an error that `Database` raised."""
    return getattr(error.__cause__, "code", None)


@contextmanager
def _sendable() -> Iterator[None]:
    """For a call in which the driver encodes what it was given."""
    try:
        yield
    except (OverflowError, UnicodeEncodeError) as error:
        raise InputError(f"An argument is too large a number, or broken text: {error}") from None


def require_supported(agent: str) -> None:
    """`agent` is how a server names itself, as in `Neo4j/2026.08.1`."""
    version = re.fullmatch(r"Neo4j/(\d+)\.(\d+)[.\d]*", agent)
    if version and (int(version[1]), int(version[2])) < OLDEST_SERVER:
        raise ServiceError(
            f"The server is {agent}, and merging needs Neo4j 2026.01 or later, which filters "
            "inside a vector index. Upgrade it, or unset NEO4J_URI to use a private server."
        )


def checked_uri(uri: str) -> str:
    """Messages quote the URI, so one that may hold a password goes no further."""
    if "@" in uri:
        raise InputError("NEO4J_URI holds a login. Move it to NEO4J_USERNAME and NEO4J_PASSWORD.")
    try:
        parts = urlsplit(uri)
        if parts.scheme.startswith(("bolt", "neo4j")) and parts.hostname and parts.port != 0:
            return uri
    except ValueError:
        pass
    raise InputError("NEO4J_URI is not a Bolt address. Write it like bolt://localhost:7687.")
