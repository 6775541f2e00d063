"""The options that lead a query's text. Nothing here judges what the query does."""

import re
from dataclasses import dataclass

from reasoning_consensus.errors import InputError, RefusedError

MAX_CHARACTERS = 20_000  # several times the library's longest; planning cannot be interrupted

_GAP = r"(?:[\s\ufeff]|//[^\r\n]*|/\*.*?\*/)*+"
_PREAMBLE = re.compile(rf"{_GAP}(?:CYPHER\b{_GAP}(?:(5|25)\b{_GAP})?)?", re.DOTALL | re.IGNORECASE)
_MODE = re.compile(r"(EXPLAIN|PROFILE)\b", re.IGNORECASE)
_OPTION = re.compile(rf"CYPHER|\w++{_GAP}=", re.DOTALL | re.IGNORECASE)
_CLAUSE = re.compile(r"[A-Za-z]++(?!\\)|\{")  # Neo4j decodes \u escapes even inside a keyword
_ESCAPE = re.compile(r"\\\\|\\u([0-9a-fA-F]{4})")
_POSITION = re.compile(r"\(line (\d+), column (\d+) \(offset: \d+\)\)")


@dataclass(frozen=True)
class Query:
    version: str
    body: str  # as typed, with blanks for what led it, so that lines and columns stay

    @classmethod
    def read(cls, text: str) -> "Query":
        """Other options change how Neo4j plans, and `debug=` even what EXPLAIN shows."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"The query has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
                "Pass long values as parameters."
            )
        preamble = _PREAMBLE.match(text)
        assert preamble  # it can be empty
        rest = text[preamble.end() :]
        if _MODE.match(rest):
            raise RefusedError("EXPLAIN and PROFILE show a plan, not rows. Run them in Browser")
        if _OPTION.match(rest):
            raise RefusedError("of the CYPHER options, only the version may be given")
        if not _CLAUSE.match(rest):
            raise InputError("A query must begin with a clause, such as MATCH or RETURN.")
        return cls(preamble[1] or "25", re.sub(r"[^\r\n]", " ", preamble[0]) + rest)

    @property
    def decoded(self) -> str:
        """As Neo4j's parser sees it: escapes are decoded first, even those that end a string."""
        return _ESCAPE.sub(_character, self.body)

    @property
    def to_plan(self) -> str:
        return f"CYPHER {self.version} EXPLAIN\n{self.body}"

    @property
    def to_run(self) -> str:
        return f"CYPHER {self.version}\n{self.body}"


def _character(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16)) if escape[1] else escape[0]
    if character == "\\":  # it might or might not escape what follows
        raise RefusedError(rf"write a backslash as \\, not as {escape[0]}")
    return character


def as_typed(message: str) -> str:
    """Neo4j's message, with its position counted from the caller's first line."""
    return _POSITION.sub(
        lambda at: f"(line {int(at[1]) - 1}, column {at[2]})" if int(at[1]) > 1 else "", message
    )
