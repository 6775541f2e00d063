"""Errors, split by who can mend them. A message names the cause and the fix."""

from typing import Any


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


class OutcomeChangedError(ConflictError):
    """An auditor's act would not do what was shown. `preview` is the Outcome that it would have."""

    def __init__(self, message: str, preview: Any) -> None:  # records are a layer above this
        super().__init__(message)
        self.preview = preview


class AwayError(ServiceError):
    """What a server's callers are told of any outage. It names no address or path."""

    def __init__(self) -> None:
        super().__init__(
            "Neo4j is not answering. Try again shortly: nothing that was acknowledged is lost."
        )


class BusyError(ServiceError):
    """Too much work of this kind is under way: the same call may work in a moment."""


class DiskFullError(ServiceError):
    """Neo4j's disk has no room: the same call works once it has."""


class FieldError(InputError):
    """What is wrong with one question, and in which of its fields."""

    def __init__(self, field: str | None, message: str) -> None:
        super().__init__(message)
        self.field = field


class RefusedError(InputError):
    """The query would do more than read this database. None of it ran."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"The query was refused: {reason}.")


class DeadlineError(InputError):
    """The query did not end in time."""

    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"The query did not end within {seconds:g} s. Make it match less, or raise the "
            "setting query_seconds (on the command line, --timeout)."
        )


class OversizedError(InputError):
    """The result is too large, or too deep, to take in."""


class OverLimitError(InputError):
    """The caller's key has spent what it may, and the work would ask a model."""
