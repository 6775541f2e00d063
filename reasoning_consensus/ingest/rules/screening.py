"""Roles that show only from a sentence's surroundings: echoes of the choices and of the verdict."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reasoning_consensus.formats.answers import lettered
from reasoning_consensus.ingest.rules.clauses import Clause
from reasoning_consensus.ingest.rules.passages import Passage, Span
from reasoning_consensus.ingest.rules.roles import Role


def screen(
    sentences: Iterable[list[Clause]],
    passage: Passage,
    verdict_spans: Sequence[Span],
    key: str,
    choices: Sequence[str],
) -> Iterator[list[Clause]]:
    """`verdict_spans` are the places in the trace that give the verdict `key`."""
    listed = {_bare(f"{letter} {choice}") for letter, choice in lettered(choices).items()}
    chosen = _bare(f"{key} {lettered(choices).get(key, '')}")
    after_verdict = False
    for sentence in sentences:
        start = min(clause.span[0] for clause in sentence)
        end = max(clause.span[1] for clause in sentence)
        words = _bare(passage.text[start:end])
        opens_verdict = any(clause.role is Role.VERDICT for clause in sentence)
        is_inside = any(low <= passage.offsets[start] < high for low, high in verdict_spans)
        if not opens_verdict and (is_inside or (after_verdict and words in chosen)):
            sentence = [replace(sentence[0], span=(start, end), role=Role.VERDICT)]
        elif words in listed:
            continue
        after_verdict = sentence[-1].role is Role.VERDICT
        yield sentence


def _bare(text: str) -> str:
    words = re.findall(r"\w+", text.casefold())
    return f" {' '.join(words)} "
