"""A question apart from its traces, and the passages of it that facts come from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase
from typing import Literal

from pydantic import BaseModel, ConfigDict

from reasoning_consensus.records.ids import digest, uid

Part = Literal["context", "question", "choice"]
Match = Literal["quoted", "paraphrased", "cited"]


@dataclass(frozen=True, kw_only=True)
class Question:
    id: str
    collection: str
    text: str
    context: str | None = None
    choices: tuple[str, ...] = ()
    open_ended: bool | None = None  # its verdicts are compared by meaning; None is "not stated"

    @cached_property
    def uid(self) -> str:
        return uid("q", self.collection, self.id)

    @cached_property
    def content_hash(self) -> str:
        return self.hash_content(self.text, self.context, self.choices)

    @staticmethod
    def hash_content(text: str, context: str | None, choices: Sequence[str]) -> str:
        """What is asked, wherever it is filed. It is also the id of a question given none."""
        return digest(text, context, choices, length=16)


def lettered(choices: Sequence[str]) -> dict[str, str]:
    """The choices by their letters: A to Z, then AA, AB and so on."""
    return {_letter(index): choice for index, choice in enumerate(choices)}


def _letter(index: int) -> str:
    high, low = divmod(index, 26)
    return (_letter(high - 1) if high else "") + ascii_uppercase[low]


class Passage(BaseModel):
    """Words of the question that a fact restates. A choice is on offer, and no given fact."""

    model_config = ConfigDict(frozen=True)

    part: Part
    choice: str | None = None  # its letter
    span: tuple[int, int]  # characters of that part, end excluded
    text: str
    match: Match
