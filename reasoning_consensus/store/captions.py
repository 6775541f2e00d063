"""The short `name` that Browser shows on a node."""

_LENGTH = 60


def caption(text: str) -> str:
    line = " ".join(text[: 4 * _LENGTH].split())
    return line if len(line) <= _LENGTH else line[: _LENGTH - 1].rstrip() + "…"
