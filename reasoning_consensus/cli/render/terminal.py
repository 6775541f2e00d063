"""Printing. Text from users and models is shown as text: never as markup or a control code."""

import json
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import pydantic_core
from rich import progress
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from reasoning_consensus.records.reports import Progress

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

# Control codes, and the marks that reorder a line.
_UNSAFE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_LISTED = 20  # of bad lines, failures or reasons; --json has them all


def plain(text: str, style: str = "", limit: int | None = None, newline: str = " ") -> Text:
    """`text` cut with an ellipsis past `limit` characters. Its spaces stay: they can matter."""
    shown = newline.join(text.strip().expandtabs(4).splitlines())
    if limit and len(shown) > limit:
        shown = shown[: limit - 1].rstrip() + "…"
    return Text(_escaped(shown), style)


def notice(message: str, style: str = "") -> None:
    err.print(Text(_escaped(message), style), soft_wrap=True)


def print_json(value: object) -> None:
    print(json.dumps(pydantic_core.to_jsonable_python(value), indent=2))


class NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage(), "yellow" if record.levelno > logging.INFO else "dim")


@contextmanager
def stage_progress() -> Iterator[Progress]:
    """A bar for each stage on a terminal; in a log, a line per stage and per 500 questions."""
    bars = progress.Progress(
        progress.TextColumn("{task.description:<8}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=err,
    )
    tasks: dict[str, progress.TaskID] = {}
    logged: dict[str, int] = {}

    def draw(stage: str, done: int, total: int | None) -> None:
        if stage not in tasks:
            bars.start()  # only now, after any download's own bar
            tasks[stage] = bars.add_task(stage, total=total)
        bars.update(tasks[stage], completed=done, total=total)

    def log(stage: str, done: int, total: int | None) -> None:
        if done and (done == total or done % 500 == 0) and logged.get(stage) != done:
            logged[stage] = done
            notice(f"{stage}: {done}" + (f"/{total}" if total else ""))

    try:
        with redirect_stdout(sys.stderr):  # Ray prints its notices where the result belongs
            yield draw if err.is_terminal else log
    finally:
        if tasks:
            bars.stop()


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(line: str, indent: int = 0) -> None:
    out.print(" " * indent, plain(line), sep="", soft_wrap=True)


def first(lines: list[str]) -> list[str]:
    more = len(lines) - _LISTED
    return [*lines[:_LISTED], f"and {more:,} more, listed by --json"] if more > 0 else lines


def table_of(key: str, *headers: str) -> Table:
    """The first column is for copying, so the others give way to it."""
    columns = (Column(header, overflow="fold") for header in headers)
    return Table(Column(key, no_wrap=True, overflow="fold"), *columns, box=None, pad_edge=False)
