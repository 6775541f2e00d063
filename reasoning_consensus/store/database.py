"""A connection to Neo4j that runs the packaged statements and explains its failures."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions
from pydantic import ValidationError

from reasoning_consensus.config import Settings
from reasoning_consensus.cypher import statement
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.store.local.server import LocalServer

OLDEST_SERVER = (2026, 1)  # the first that filters inside a vector index
_LOST_RACE = "Neo.ClientError.Schema.EquivalentSchemaRuleAlreadyExists"
_PAGE = 500
_RETRY_SECONDS = 15  # for deadlocks and dropped connections

# Reads take no locks, and a node that is deleted under one has nulls for the properties not yet
# read. Parsing such a row raises one of these.
TORN = (ValidationError, TypeError, AttributeError)
_TORN_PAUSES = (0, 0.01, 0.05, 0.2)  # seconds, for the deletion's commit to end

_T = TypeVar("_T")
_Parse = Callable[[neo4j.Record], _T]
Rows = list[neo4j.Record]


class Transaction:
    def __init__(self, transaction: neo4j.ManagedTransaction) -> None:
        self._transaction = transaction

    def run(self, name: str, /, **parameters: Any) -> Rows:
        return self.run_text(statement(name), **parameters)

    def run_text(self, text: str, /, **parameters: Any) -> Rows:
        return list(self._transaction.run(text, parameters))


class Database:
    """Safe to share among threads. With no `neo4j_uri`, it starts the local server."""

    def __init__(self, settings: Settings) -> None:
        self.lost = False  # the server went away; a local one needs starting, perhaps elsewhere
        if settings.neo4j_uri:
            self.uri, self._name = checked_uri(settings.neo4j_uri), settings.neo4j_database
            secret = settings.neo4j_password
            auth = (settings.neo4j_username, secret.get_secret_value()) if secret else None
            self._login_fix = "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            self._reach_fix = "Check that it runs, and check NEO4J_URI."
        else:
            server = LocalServer(settings)
            self.uri, self._name = str(server.start().bolt_uri), "neo4j"
            auth = ("neo4j", server.home.password())
            self._login_fix = f"Put its current password into {server.home.password_file}."
            self._reach_fix = "Try again: that restarts the server, and nothing is lost."

        with self._explained():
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
            return list(session.run(statement(name), parameters))

    def read(self, work: Callable[[Transaction], _T]) -> _T:
        """`work` runs again if its rows were torn, so it should be what parses them."""

        def attempt() -> _T:
            with self._session() as session:
                return session.execute_read(lambda tx: work(Transaction(tx)))

        for pause in _TORN_PAUSES:
            with suppress(*TORN):
                return attempt()
            time.sleep(pause)
        return attempt()

    def write(self, work: Callable[[Transaction], _T]) -> _T:
        """`work` runs again after a deadlock, so it must change nothing but the database."""
        with self._session() as session:
            return session.execute_write(lambda tx: work(Transaction(tx)))

    def fetch(self, name: str, /, **parameters: Any) -> Rows:
        """Run one statement that only reads."""
        return self.read(lambda tx: tx.run(name, **parameters))

    def fetch_as(self, parse: _Parse[_T], name: str, /, **parameters: Any) -> list[_T]:
        """`fetch`, which is repeated if `parse` meets a torn row."""
        return self.read(lambda tx: [parse(row) for row in tx.run(name, **parameters)])

    def fetch_each(self, parse: _Parse[_T], name: str, uids: Sequence[str]) -> Iterator[_T]:
        """`fetch_as` for a statement that reads `$uids`, a page of them at a time."""
        for start in range(0, len(uids), _PAGE):
            yield from self.fetch_as(parse, name, uids=uids[start : start + _PAGE])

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
            if getattr(error.__cause__, "code", None) != _LOST_RACE:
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
        except (OverflowError, UnicodeEncodeError) as error:
            raise InputError(
                f"An argument is too large a number, or broken text: {error}"
            ) from None
        except exceptions.AuthError:
            raise ServiceError(
                f"Neo4j at {self.uri} refused the login. {self._login_fix}"
            ) from None
        except exceptions.ConfigurationError as error:
            raise InputError(f"NEO4J_URI cannot be used: {error}") from None
        except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
            self.lost = True
            raise ServiceError(f"Cannot reach Neo4j at {self.uri}. {self._reach_fix}") from error
        except exceptions.Neo4jError as error:
            if error.code == "Neo.ClientError.Database.DatabaseNotFound":
                raise InputError(
                    f"Neo4j at {self.uri} has no database {self._name!r}. Check NEO4J_DATABASE."
                ) from None
            if "OutOfMemory" in (error.code or ""):  # one question's fault: the rest can go on
                raise InputError(
                    "the question needs more memory than Neo4j has; raise its heap "
                    "(for the local server: `consensus db stop`, then set CONSENSUS_HEAP=8g)"
                ) from error
            raise ServiceError(f"Neo4j at {self.uri} reports: {error.message}") from error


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
