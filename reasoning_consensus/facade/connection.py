"""What every part of the facade shares: the settings, and a connection made on first use."""

import os
import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Self, Unpack

from reasoning_consensus.config import load_settings
from reasoning_consensus.config.choosing import ModelOptions
from reasoning_consensus.store import catalog
from reasoning_consensus.store.catalog import require_collection
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.readonly import ReadOnly
from reasoning_consensus.store.schema import connect

if TYPE_CHECKING:
    from reasoning_consensus.ingest.runs import Runs

QUERIES_IN_FLIGHT = 8


class Connected:
    def __init__(
        self,
        *,
        home: str | os.PathLike[str] | None = None,
        neo4j_uri: str | None = None,
        neo4j_username: str | None = None,
        neo4j_password: str | None = None,
        neo4j_database: str | None = None,
        query_seconds: float | None = None,
        **models: Unpack[ModelOptions],
    ) -> None:
        self._settings = load_settings(
            home=home,
            neo4j_uri=neo4j_uri,
            neo4j_username=neo4j_username,
            neo4j_password=neo4j_password,
            neo4j_database=neo4j_database,
            query_seconds=query_seconds,
            **models,
        )
        self._read_only = ReadOnly(self._settings.query_seconds, QUERIES_IN_FLIGHT)
        self._connecting = threading.Lock()
        self._connection: Database | None = None
        self._loaded_runs: Runs | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The local server stays up."""
        if self._connection:
            self._connection.close()
        self._connection = self._loaded_runs = None

    def _select(self, ids: Iterable[str], collection: str | None) -> Iterable[str]:
        return self._named(ids, collection) or catalog.question_uids(self._db, collection)

    def _named(self, ids: Iterable[str], collection: str | None) -> Sequence[str]:
        """Every name is looked up first, so that a wrong one stops the call before it acts."""
        uids = [*dict.fromkeys(catalog.find(self._db, id, collection) for id in ids)]
        if not uids and collection is not None:
            require_collection(self._db, collection)
        return uids

    @property
    def _runs(self) -> "Runs":
        # It takes a while to import, and reading needs none of it.
        from reasoning_consensus.ingest.runs import Runs

        db = self._db
        self._loaded_runs = self._loaded_runs or Runs(db, self._settings)
        return self._loaded_runs

    @property
    def _db(self) -> Database:
        with self._connecting:
            if self._connection and self._connection.lost:
                self.close()
            if not self._connection:
                self._connection = connect(self._settings)
            return self._connection
