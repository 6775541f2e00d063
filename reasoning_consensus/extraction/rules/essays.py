"""The part of an essay that argues for the side which its writer does not take."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reasoning_consensus.extraction.rules.clauses import Clause
from reasoning_consensus.extraction.rules.discourse import Role
from reasoning_consensus.text.sentences import Span
from reasoning_consensus.verdicts.sides import TakenSide

_HEADING = re.compile(r"^(?:#{1,6} .{1,120}|\*\*[^\n]{1,120}\*\*:?[ \t]*)$", re.MULTILINE)
_CASE = r"(?:arguments?|reasons?|case|points)\W+"
# The first that a heading has tells what follows it. "both" is for neither side alone.
_SECTIONS = [
    (kind, re.compile(words, re.IGNORECASE))
    for kind, words in (
        ("own", r"conclu|decision|verdict|\bmy\b|weigh|balanc|evaluat|synthes|final|\bI\b"),
        ("both", r"rebut|counter.?arguments? to\b"),
        ("disagree", rf"counter.?(?:argu|point)|{_CASE}(?:against|to disagree)|\bcons\b|opposing"),
        ("agree", rf"{_CASE}(?:for|in favo|support|to agree)|\bpros\b"),
    )
]


def with_other_side_conceded(clauses: Sequence[Clause], text: str, side: TakenSide) -> list[Clause]:
    """Its claims become objections, which support nothing."""
    conceded = [span for kind, span in _sections(text) if kind not in ("own", side)]
    return [
        replace(clause, role=Role.OBJECTION)
        if clause.role is Role.CLAIM and any(a <= clause.span[0] < b for a, b in conceded)
        else clause
        for clause in clauses
    ]


def _sections(text: str) -> Iterator[tuple[str, Span]]:
    """A heading that names no side goes on with the section before it."""
    kind, start = "own", 0
    for heading in _HEADING.finditer(text):
        if new := next((kind for kind, words in _SECTIONS if words.search(heading[0])), None):
            yield kind, (start, heading.start())
            kind, start = new, heading.end()
    # With no closing heading, the last paragraph is the writer's own.
    yield kind, (start, max(start, text.rstrip().rfind("\n\n")))
