"""A Neo4j store for what language models agree on, and why.

The names in `__all__` are the public interface; every module is private.
"""

from typing import TYPE_CHECKING

from reasoning_consensus.errors import (
    ConsensusError,
    InputError,
    NotFoundError,
    OutcomeChangedError,
    ServiceError,
)

__all__ = [
    "AsyncConsensus",
    "Consensus",
    "ConsensusError",
    "InputError",
    "NotFoundError",
    "OutcomeChangedError",
    "ServiceError",
]

if TYPE_CHECKING:
    from reasoning_consensus.async_consensus import AsyncConsensus
    from reasoning_consensus.consensus import Consensus
else:

    def __getattr__(name: str) -> type:
        """Loaded on first use, so that `__main__` can tune the process before the slow imports."""
        if name == "Consensus":
            from reasoning_consensus.consensus import Consensus

            return Consensus
        if name == "AsyncConsensus":
            from reasoning_consensus.async_consensus import AsyncConsensus

            return AsyncConsensus
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
