"""Read a Markdown table's rows as steps, each with the headings of its columns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from reasoning_consensus.extraction.rules.clauses import Clause
from reasoning_consensus.extraction.rules.discourse import Role
from reasoning_consensus.extraction.rules.rewording import as_sentence
from reasoning_consensus.text.sentences import mask

_RULE = re.compile(r"\|[-:| ]++\.?")


def with_rows_worded(clauses: Iterable[Clause]) -> Iterator[Clause]:
    """ "| 3 | 9 |" under "| n | square |" reads "n: 3; square: 9." """
    headings: list[str] = []
    held: Clause | None = None  # a first row, which the next may show to be the headings
    for clause in clauses:
        is_row = clause.text.startswith("|") and clause.text.rstrip(".").endswith("|")
        if held and _RULE.fullmatch(clause.text):
            headings, held = _cells(held.text), None
            continue
        if held:
            yield held
        held, headings = None, headings if is_row else []
        if is_row and not headings:
            held = clause
        elif is_row:
            cells = _cells(clause.text)
            named = zip([*headings, *[""] * len(cells)], cells, strict=False)
            text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)
            yield replace(clause, text=as_sentence(text), role=Role.CLAIM if text else Role.FILLER)
        else:
            yield clause
    if held:
        yield held


def _cells(row: str) -> list[str]:
    bars = [bar.start() for bar in re.finditer(r"\|", mask(row))]
    return [row[start + 1 : end].strip(" .") for start, end in pairwise(bars)]
