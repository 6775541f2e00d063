"""How answers are compared and read: python -m benchmarks.answers --measure NAME FILE...

`pairs` takes questions whose two traces give equal answers. `endings` takes questions whose gold
answer is a whole number, and traces with no `answer`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, permutations
from pathlib import Path
from typing import Any

from benchmarks.report import Row, file_arguments, print_rows
from benchmarks.scratch import read_questions
from reasoning_consensus.formats.file_format import Replacements, parse_line
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.verdicts.answers import with_keys

# Not the product's reader of figures, which would choose the traces that it is scored on.
_WHOLE_NUMBER = re.compile(r"\d{1,3}(?:[.,\s]\d{3})+(?!\d)|\d+")


def keyed(question: Mapping[str, Any]) -> Evidence:
    return with_keys(parse_line(Line("benchmark", 1, dict(question)), Replacements()))


def are_joined(question: str, *answers: str) -> bool:
    traces = [{"model": f"m{n}", "text": "See below.", "answer": a} for n, a in enumerate(answers)]
    first, second = keyed({"question": question, "traces": traces}).traces
    return first.verdict_key is not None and first.verdict_key == second.verdict_key


def score_pairs(path: Path) -> Iterator[Row]:
    """`mismatched` pairs each question's first answer with every other question's second."""
    pairs = [(q["question"], *(t["answer"] for t in q["traces"])) for q in read_questions(path)]
    mismatched = [(*one[:2], other[2]) for one, other in permutations(pairs, 2)]
    for name, chosen in (("equal", pairs), ("mismatched", mismatched)):
        yield {
            "file": path.name,
            "pairs": name,
            "count": len(chosen),
            "joined": sum(are_joined(*pair) for pair in chosen),
            "same_text": sum(first == second for _, first, second in chosen),
        }


def score_endings(path: Path) -> Iterator[Row]:
    """Of the traces whose last number is the gold answer, those whose verdict is right."""
    outcomes: dict[str, list[bool | None]] = defaultdict(list)
    for question in read_questions(path):
        evidence = keyed(question)
        for trace in evidence.traces:
            last = _WHOLE_NUMBER.findall(trace.text)[-1:]
            if [re.sub(r"\D", "", n) for n in last] == [re.sub(r"\D", "", question["gold"])]:
                is_right = trace.verdict_key == evidence.gold_key if trace.verdict_key else None
                outcomes[question.get("metadata", {}).get("language", "")].append(is_right)
    for language, read in [*sorted(outcomes.items()), ("all", [*chain(*outcomes.values())])]:
        counts = {"right": read.count(True), "other": read.count(False), "none": read.count(None)}
        yield {"language": language, "traces": len(read), **counts}


def main() -> None:
    measures = {"pairs": score_pairs, "endings": score_endings}
    parser = file_arguments(__doc__)
    parser.add_argument("--measure", choices=measures, required=True)
    options = parser.parse_args()
    score = measures[options.measure]
    print_rows([row for path in options.files for row in score(path)], options.json)


if __name__ == "__main__":
    main()
