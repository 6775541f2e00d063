"""Bring a database's schema up to date. Each migration is safe to run twice."""

import re
from contextlib import ExitStack

from reasoning_consensus.config import Settings
from reasoning_consensus.cypher import migrations
from reasoning_consensus.errors import ServiceError
from reasoning_consensus.store.database import Database, StatementError


def connect(settings: Settings) -> Database:
    """A connection to a database whose schema is up to date."""
    with ExitStack() as on_failure:
        db = Database(settings)
        on_failure.callback(db.close)
        migrate(db)
        on_failure.pop_all()
    return db


def schema_version(db: Database) -> int:
    return int(db.fetch("schema_version")[0]["version"])


def migrate(db: Database) -> None:
    current, known = schema_version(db), migrations()
    if current > max(known):
        raise ServiceError(
            f"The database at {db.uri} has schema version {current}, which is newer than this "
            f"release's {max(known)}. Upgrade reasoning-consensus; nothing was changed."
        )
    if 0 < current < min(known):
        raise ServiceError(
            f"The database at {db.uri} has schema version {current}, which no release wrote. "
            "Export its questions with the program that stored them, and ingest them afresh."
        )
    for version in (version for version in known if version > current):
        try:
            db.change_schema(known[version])
        except (ServiceError, StatementError) as error:  # another server may lack an option
            raise ServiceError(
                f"Migration {version} failed. {error} If the database holds other data with "
                "the same labels, name an empty one in NEO4J_DATABASE."
            ) from error
        # Neo4j allows no change of data in the transaction that changes the schema.
        db.execute("set_schema_version", version=version)


def missing_indexes(db: Database) -> dict[str, str]:
    """The statement that creates each constraint or index which is gone or has failed, by name."""
    wanted = {
        created[1]: text
        for migration in migrations().values()
        for text in migration
        if (created := re.search(r"CREATE (?:CONSTRAINT|(?:\w+ )?INDEX) (\w+)", text))
    }
    working = {row["name"] for row in db.fetch("working_indexes")}
    return {name: text for name, text in wanted.items() if name not in working}
