"""Every statement is a whole, parameterised `.cypher` file that can be pasted into Browser."""

from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent


@cache
def statement(name: str) -> str:
    """The text of `NAME.cypher`. Its folder in `statements/` is named for its module in `store`."""
    [file] = (_ROOT / "statements").glob(f"*/{name}.cypher")
    return file.read_text(encoding="utf-8")


def migrations() -> dict[int, list[str]]:
    """The statements of each migration, in order, by the schema version that it leads to."""
    return {
        int(file.name[:3]): [
            part for part in file.read_text(encoding="utf-8").split(";\n") if part.strip()
        ]
        for file in sorted((_ROOT / "migrations").glob("[0-9]*.cypher"))
    }
