"""Score the ties of facts to passages against labels: python -m benchmarks.grounding FILE...

A line holds a `question`, perhaps its `context` and `choices`, one `fact`, and its `sources`: a few
words from each sentence that the fact restates. A tie is right if every passage holds some of them.
"""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.report import Row, Tally, file_arguments, print_rows
from benchmarks.scratch import read_questions
from reasoning_consensus.records.questions import Question
from reasoning_consensus.scoring.grounding import Passages


def score_file(path: Path) -> Row:
    tally, records = Tally(), list(read_questions(path))
    for record in records:
        question = Question(
            id="",
            collection="",
            text=record["question"],
            context=record.get("context"),
            choices=tuple(record.get("choices") or ()),
        )
        found, sources = Passages(question).find(record["fact"]), record["sources"]
        tally.labelled += bool(sources)
        if found:
            tally.predicted += 1
            tally.right += all(any(words in p.text for words in sources) for p in found)
    counts = {"facts": len(records), "restating": tally.labelled, "tied": tally.predicted}
    return {"file": path.name, **counts, "right": tally.right, **tally.scores()}


def main(arguments: Sequence[str] | None = None) -> None:
    options = file_arguments(__doc__).parse_args(arguments)
    print_rows([score_file(path) for path in options.files], options.json)


if __name__ == "__main__":
    main()
