"""How well the built-in judge tells positions apart: python benchmarks/positions.py [--errors]"""

import asyncio
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path
from typing import Any

from reasoning_consensus.config import Settings
from reasoning_consensus.llm.in_process.embedder import Embedder
from reasoning_consensus.merging.linkage import ACCEPTED
from reasoning_consensus.merging.positions import gist, opposed, read_stance
from reasoning_consensus.merging.rule_judge import RuleJudge
from reasoning_consensus.merging.wordings import Pair
from reasoning_consensus.records.questions import Question

KINDS = ("same", "different", "opposite")


def pairs(case: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Each pair's kind and its two wordings."""
    for kind in KINDS:
        yield from ((kind, a, b) for a, b in case.get(kind, ()))
    positions = case.get("positions", ())
    for wordings in positions:
        yield from (("same", a, b) for a, b in combinations(wordings, 2))
    for number, rivals in enumerate(combinations(positions, 2)):
        yield from (("different" if number else "opposite", a, b) for a, b in product(*rivals))


def main() -> None:
    settings = Settings()
    embedder = Embedder(settings.embedder)
    for name, cases in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        total, merged, vetoed = Counter[str](), Counter[str](), Counter[str]()
        for case in cases:
            question = Question(id="q", collection="c", text=case["question"], open_ended=True)
            for kind, left, right in pairs(case):
                a, b = (embedder.embed_one(gist(text, question.text)) for text in (left, right))
                cosine = float(a @ b / ((a @ a) * (b @ b)) ** 0.5)
                asked = [Pair("Conclusion", left, right, cosine)]
                [score] = asyncio.run(RuleJudge().compare(question, asked))
                joins = cosine >= settings.threshold(None) and score > ACCEPTED
                total[kind] += 1
                merged[kind] += joins
                vetoed[kind] += opposed(*(read_stance(t, question.text) for t in (left, right)))
                if joins != (kind == "same") and "--errors" in sys.argv:
                    print(f"{kind:<10}{cosine:.2f} {left} | {right}")
        precision, recall = merged["same"] / merged.total(), merged["same"] / total["same"]
        print(f"{name}: precision {precision:.2f}, recall {recall:.2f}")
        for kind in KINDS:
            print(f"  {total[kind]} {kind}: {merged[kind]} merged, {vetoed[kind]} held opposed")


if __name__ == "__main__":
    main()
