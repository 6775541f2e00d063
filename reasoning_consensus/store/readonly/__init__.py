"""Run anybody's Cypher so that it can only read this database, and only for so long."""

from reasoning_consensus.errors import DeadlineError, RefusedError
from reasoning_consensus.store.readonly.execution import ReadOnly

__all__ = ["DeadlineError", "ReadOnly", "RefusedError"]
