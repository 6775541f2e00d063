"""Errors, split by who can mend them. A message names the cause and the fix."""


class ConsensusError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(ConsensusError):
    """A file, an argument or a setting is wrong: the caller must change it."""


class NotFoundError(InputError):
    """The store has no such question, collection or revision."""


class ServiceError(ConsensusError):
    """Neo4j, a model or a download is unavailable: the same call may work once it is back."""


class ConflictError(InputError):
    """The request is well formed, but contradicts what is stored."""


class BusyError(ServiceError):
    """Too much work of this kind is under way: the same call may work in a moment."""


class DiskFullError(ServiceError):
    """Neo4j's disk has no room: the same call works once it has."""
