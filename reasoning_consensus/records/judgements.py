"""What an LLM judge is shown in one request, and what it says. Both are stored, and reused."""

from typing import NamedTuple

from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.recipes import Strategy


class Shown(NamedTuple):
    type: StepType
    text: str
    answer: str | None = None  # the answer's key, on Conclusions only


class Comparison(NamedTuple):
    strategy: Strategy  # "pairwise" shows two steps, and asks for a yes or a no
    steps: tuple[Shown, ...]


class Judgement(NamedTuple):
    parts: tuple[int, ...] | None  # for each step shown, a number that equal steps share
    error: str | None = None  # why the reply was unreadable; it then merges nothing
