"""Ctrl-C for a run in another thread, which no signal reaches."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar, copy_context
from threading import Event
from typing import TypeVar

_T = TypeVar("_T")
_CANCEL: ContextVar[Event | None] = ContextVar("cancel", default=None)


class RunCancelled(BaseException):
    """Like KeyboardInterrupt, it is no fault of a question, and passes every handler of those."""


def cancellable(call: Callable[[], _T], cancel: Event) -> Callable[[], _T]:
    """Once `cancel` is set, a run that the call makes raises RunCancelled."""
    context = copy_context()
    context.run(_CANCEL.set, cancel)
    return lambda: context.run(call)


def raise_if_cancelled() -> None:
    if (cancel := _CANCEL.get()) and cancel.is_set():
        raise RunCancelled


def until_cancelled(items: Iterable[_T]) -> Iterator[_T]:
    for item in items:
        raise_if_cancelled()
        yield item
