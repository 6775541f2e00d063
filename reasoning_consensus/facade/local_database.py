"""Manage the private server."""

import os
from contextlib import closing
from pathlib import Path

from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.facade.connection import Connected
from reasoning_consensus.records.reports import Backup, Restored
from reasoning_consensus.records.status import DatabaseStatus
from reasoning_consensus.store.database import Database, checked_uri
from reasoning_consensus.store.local.server import LocalServer


class LocalDatabase(Connected):
    def db_start(self) -> DatabaseStatus:
        """Start the local server, or reach the named one, and bring its schema up to date."""
        self.close()
        self._db.ping()
        return self.db_status()

    def db_stop(self) -> bool:
        """Stop the local server, and say whether it was running."""
        self._leave_local("stop")
        return LocalServer(self._settings).stop()

    def db_backup(self, file: str | os.PathLike[str]) -> Backup:
        """Write the local database to a new file. The server is down meanwhile."""
        from reasoning_consensus.store.local.backups import back_up

        self._leave_local("back up")
        return back_up(self._settings, Path(file))

    def db_restore(self, file: str | os.PathLike[str], *, replace: bool = False) -> Restored:
        """Make a backup the local database. One that is there needs `replace`, and is set aside."""
        from reasoning_consensus.store.local.backups import restore

        self._leave_local("restore")
        return restore(self._settings, Path(file), replace)

    def db_status(self) -> DatabaseStatus:
        """Whether the database works, and where. It starts nothing."""
        if not self._settings.neo4j_uri:
            return LocalServer(self._settings).status()
        uri = checked_uri(self._settings.neo4j_uri)
        try:
            with closing(Database(self._settings)) as db:
                db.ping()
        except ServiceError as error:
            return DatabaseStatus(running=False, bolt_uri=uri, error=str(error))
        return DatabaseStatus(running=True, bolt_uri=uri)

    def _leave_local(self, verb: str) -> None:
        if self._settings.neo4j_uri:
            raise InputError(
                "NEO4J_URI names a server of yours, which is left running. "
                f"Unset it to {verb} the local server."
            )
        self.close()
