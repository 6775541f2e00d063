"""Seeded questions of any number and size. A claim's wordings share its sum, and no other does."""

import json
import random
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

CHOICES = ["Yes", "No"]
_SHARED = 12  # claims that a question's traces draw on
_PARTIES = "tenant landlord buyer seller carrier insurer builder lender trustee agent heir baker"
_GOODS = "roof timber lease cargo piano harvest licence survey boiler mare copyright fence van wine"
_VERBS = [("paid", "spent"), ("owes", "must pay"), ("claimed", "demanded"), ("lost", "forfeited")]
_FRAMES = [
    "The {party} {verb} {sum} dollars for the {goods}",
    "The {party} {verb} a total of {sum} dollars for the {goods}",
    "For the {goods}, the {party} {verb} {sum} dollars",
    "According to the record, the {party} {verb} {sum} dollars for the {goods}",
]


def trace_text(question: int, trace: int, steps: int = 4) -> str:
    """One step is the trace's own, so that distinct texts keep growing with the traces."""
    chance = random.Random(f"trace {question} {trace}")
    claims = [*sorted(chance.sample(range(_SHARED), steps - 1)), _SHARED + trace]
    *facts, last = (_sentence(question, claim, chance) for claim in claims)
    verdict = chance.choices("AB", [2, 1])[0]
    return f"{'. '.join(facts)}. Therefore {last[0].lower()}{last[1:]}.\nAnswer: {verdict}"


def thought(number: int, words: int) -> dict[str, Any]:
    """A question with one trace, all of whose reasons are in its thinking."""
    chance, sentences = random.Random(f"thought {number}"), []
    for claim in range(words // 10):
        sentence = _sentence(number, claim, chance)
        sentences.append(sentence if claim % 3 < 2 else f"So {sentence[0].lower()}{sentence[1:]}")
    text = f"<think>{'. '.join(sentences)}.</think>\nAnswer: A"
    return question(number, 0) | {"traces": [{"model": "m", "text": text}]}


def question(number: int, traces: int = 4) -> dict[str, Any]:
    """With no traces, it is to be sampled."""
    line = {"id": f"q{number}", "question": f"Does claim {number} succeed?", "choices": CHOICES}
    written = [{"model": f"m{n % 5}", "text": trace_text(number, n)} for n in range(traces)]
    return line | {"gold": "A"} | ({"traces": written} if written else {})


def claim_of(sentence: str) -> str:
    return "".join(re.findall(r"\d+", sentence))


def write_questions(path: Path, questions: Iterable[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(line) + "\n" for line in questions)
    return path


def _sentence(question: int, claim: int, wording: random.Random) -> str:
    chance = random.Random(f"claim {question} {claim}")
    return wording.choice(_FRAMES).format(
        party=chance.choice(_PARTIES.split()),
        goods=chance.choice(_GOODS.split()),
        verb=wording.choice(chance.choice(_VERBS)),
        sum=100 * (claim + 1) + chance.randrange(100),
    )
