"""The facade as a long-running process needs it: no caller ever waits for a reconnection."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import DiskFullError, ServiceError
from reasoning_consensus.facade import Consensus
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.files import Origin
from reasoning_consensus.formats.readers.sources import Input
from reasoning_consensus.ingest.runs import Receipt, Runs
from reasoning_consensus.store import catalog, locking
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.local.server import LocalServer
from reasoning_consensus.store.schema import connect

# These name no path or address, since /readyz gives them to anyone.
_AWAY = "Neo4j is not answering. Try again shortly: nothing that was acknowledged is lost."
_NO_ROOM = "Neo4j's disk ran out of space. Make room on it: nothing that was acknowledged is lost."

_T = TypeVar("_T")


class ServedStore(Consensus):
    _has_connected = False
    _fault: ServiceError | None = None  # why there is no connection

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def db(self) -> Database:
        return self._db

    @property
    def is_connected(self) -> bool:
        db = self._connection
        return db is not None and not db.lost

    def reach(self) -> tuple[Database, Runs]:
        return self._db, self._runs

    def away(self) -> ServiceError:
        """What a request gets while Neo4j cannot be used."""
        db = self._connection
        fault = db.lost if db else self._fault
        return DiskFullError(_NO_ROOM) if isinstance(fault, DiskFullError) else ServiceError(_AWAY)

    def probe(self) -> None:
        """Raises unless Neo4j answers. If it had gone, this is what connects again."""
        if self._connection and not self._connection.lost:
            self._connection.ping()
            return
        if self._connection:
            self._fault = self._connection.lost
        self.close()
        try:
            db = self._connect()
        except ServiceError as error:
            self._fault = error
            raise
        self._connection, self._loaded_runs = db, Runs(db, self._settings)
        self._has_connected = True

    def find(self, id: str, collection: str | None) -> str:
        return catalog.find(self._db, id, collection)

    def read(self, uid: str, work: Callable[[Transaction, str], _T]) -> _T:
        """Several parts of one question, as they stood together."""
        return locking.read_present(self._db, uid, lambda tx: work(tx, uid))

    def submit(self, question: Mapping[str, Any], must_exist: bool = False) -> Receipt:
        """Durable on return."""
        [line] = Input([Line("<request>", 1, question)], Origin("<request>"))
        return self._runs.submit(line, must_exist)

    def _connect(self) -> Database:
        local = not self._settings.neo4j_uri
        if local and self._has_connected and LocalServer(self._settings).was_stopped():
            raise ServiceError("Neo4j was stopped. `consensus db start` brings it back.")
        return connect(self._settings)

    @property
    def _db(self) -> Database:
        if (db := self._connection) is None or db.lost:
            raise self.away()
        return db
