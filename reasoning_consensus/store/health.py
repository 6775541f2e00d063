"""Whether a database works. Its server goes on answering when it has stopped or cannot start."""

from contextlib import suppress

import neo4j
from neo4j import exceptions

from reasoning_consensus.cypher import statement

OUT_OF_SERVICE = (
    "Neo.DatabaseError.Transaction.TransactionStartFailed",
    "Neo.TransientError.General.DatabaseUnavailable",
)
# As Linux, macOS and Windows say it, and as Neo4j does when it cannot enlarge a store file.
_NO_ROOM = ("no space left", "quota exceeded", "not enough space", "preallocate disk space")


def breakdown(driver: neo4j.Driver, name: str | None) -> str | None:
    """Why the database takes no transactions, in Neo4j's words. None if it takes them."""
    try:
        with driver.session(database=name, default_access_mode=neo4j.READ_ACCESS) as session:
            session.run(statement("count_changes")).consume()
    except exceptions.Neo4jError as error:
        if error.code not in OUT_OF_SERVICE:
            raise
        with suppress(exceptions.Neo4jError), driver.session(database="system") as session:
            for message in session.run(statement("database_state"), name=name).value():
                if message:
                    return str(message)
        return str(error.message)
    return None


def tells_of_a_full_disk(message: str) -> bool:
    return any(words in message.lower() for words in _NO_ROOM)
