"""The way to Neo4j: a connection that is made on first use, and again once it has been lost."""

import threading

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import AwayError, DiskFullError, ServiceError
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.local.server import LocalServer
from reasoning_consensus.store.schema import connect

# It names no path, since /readyz gives it to anyone.
_NO_ROOM = "Neo4j's disk ran out of space. Make room on it: nothing that was acknowledged is lost."
_PROBE_SECONDS = 5


class Link:
    """Safe to share among threads.

    A long-running process calls `probe` again and again. From its first call on, only `probe`
    connects, so that no other caller ever waits for that.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._connecting = threading.RLock()
        self._db: Database | None = None
        self._fault: ServiceError | None = None  # why the last probe could not connect
        self.is_probed = self._has_connected = False

    @property
    def db(self) -> Database:
        if self.is_probed:
            if db := self.open_db:
                return db
            raise self.outage()
        with self._connecting:
            return self.open_db or self._connect()

    @property
    def open_db(self) -> Database | None:
        """The connection, if there is one that works. It makes none."""
        db = self._db
        return db if db and not db.lost else None

    def outage(self) -> ServiceError:
        """What to tell any caller while there is no connection."""
        db = self._db
        fault = db.lost if db else self._fault
        return DiskFullError(_NO_ROOM) if isinstance(fault, DiskFullError) else AwayError()

    def probe(self) -> None:
        """Raises ServiceError unless Neo4j answers. A server that was stopped stays stopped."""
        self.is_probed = True
        with self._connecting:
            if db := self.open_db:
                db.ping()
            else:
                self._connect_again()

    def reconnect(self) -> Database:
        with self._connecting:
            return self._connect()

    def close(self) -> None:
        """The driver breaks if it is closed under a probe, so this waits for one that answers."""
        is_quiet = self._connecting.acquire(timeout=_PROBE_SECONDS)
        try:
            if db := self._db:
                self._fault, self._db = db.lost, None
                db.close()
        finally:
            if is_quiet:
                self._connecting.release()

    def _connect_again(self) -> None:
        try:
            is_local = not self.settings.neo4j_uri
            if is_local and self._has_connected and LocalServer(self.settings).was_stopped():
                self.close()
                raise ServiceError("Neo4j was stopped. `consensus db start` brings it back.")
            self._connect()
        except ServiceError as error:
            self._fault = error
            raise

    def _connect(self) -> Database:
        self.close()
        db = self._db = connect(self.settings)
        self._has_connected = True
        return db
