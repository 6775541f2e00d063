"""A Neo4j store for what language models agree on, and why.

The names in `__all__` are the public interface; every module is private.
"""

from reasoning_consensus.errors import ConsensusError, InputError, NotFoundError, ServiceError
from reasoning_consensus.facade import Consensus

__all__ = ["Consensus", "ConsensusError", "InputError", "NotFoundError", "ServiceError"]
