"""Whether the text rules stay linear on a model that loops: four times the text, over the time.

A ratio near 4 is linear, and one near 16 is quadratic. Each row is the worst of the pieces.
"""

import asyncio
from collections.abc import Callable
from functools import partial

from benchmarks.report import Row, print_rows
from benchmarks.timing import seconds
from reasoning_consensus.extraction.rules.rule_extractor import extract_dag
from reasoning_consensus.merging.rule_judge import RuleJudge
from reasoning_consensus.merging.wordings import Pair
from reasoning_consensus.records.questions import Question
from reasoning_consensus.verdicts.reading import read_verdict

SIZE = 10_000  # characters
_CHOICES = ("The buyer", "The seller")
_QUESTION = Question(id="q", collection="c", text="?", choices=_CHOICES)
_PIECES = [
    *' \n*([$".?a9十',
    *["\\boxed{", "\\boxed{1}, ", "\\[", "x^", "1 = ", "1,", "1 000 ", "5 a ", "hundred ", "un"],
    *["<answer>", "<think>", "</think>x", '"answer": "', 'like {"answer": "A"} ', "- a\n"],
    *["answer is ", "答案是", "so no, ", "it is, so ", "if a ", "wenn ", "wait ", "check\nQ: "],
]


def _judge(text: str) -> object:
    return asyncio.run(RuleJudge().compare(_QUESTION, [Pair("Fact", text, f"{text}x", 0.9)]))


_RULES: dict[str, Callable[[str], object]] = {
    "choice": lambda text: read_verdict(f"The answer is B. Answer: {text}", _CHOICES),
    "value": lambda text: read_verdict(text, ()),
    "extractor": lambda text: extract_dag(_QUESTION, f"Since x = {text} ends.", "B"),
    "judge": _judge,
}


def worst(name: str, size: int = SIZE) -> Row:
    """By the time that the longer text takes, since a ratio of microseconds is only noise."""
    rows = []
    for piece in _PIECES:
        texts = (piece * (length // len(piece)) for length in (size, 4 * size))
        short, long = (seconds(partial(_RULES[name], text)) for text in texts)
        rows.append((long, long / short, piece))
    long, ratio, piece = max(rows)
    return {"rule": name, "piece": ascii(piece), "seconds": long, "ratio": ratio}


if __name__ == "__main__":
    print_rows([worst(name) for name in _RULES], as_json=False)
