"""Every statement is a whole, parameterised `.cypher` file that can be pasted into Browser."""

from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent


@cache
def statement(name: str) -> str:
    """The text of `statements/NAME.cypher`."""
    return (_ROOT / "statements" / f"{name}.cypher").read_text(encoding="utf-8")


def migrations() -> list[list[str]]:
    """The statements of each migration. The first in the list leads to schema version 1."""
    return [
        [part for part in file.read_text(encoding="utf-8").split(";\n") if part.strip()]
        for file in sorted((_ROOT / "migrations").glob("[0-9]*.cypher"))
    ]
