"""Read recorded verdicts again from their traces' text: python -m benchmarks.verdicts FILE..."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.report import Row, file_arguments, print_rows
from benchmarks.scratch import read_questions
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.reading import read_verdict

_NONE = ""


def readings(path: Path) -> Iterator[Row]:
    """For each trace that has a recorded verdict, its key and the key that is read."""
    for question in read_questions(path):
        choices = question.get("choices") or []
        for number, trace in enumerate(question["traces"]):
            if key := answer_key(trace["answer"], choices):
                read = answer_key(read_verdict(trace["text"], choices), choices) or _NONE
                yield {"id": question.get("id", ""), "trace": number, "recorded": key, "read": read}


def score(name: str, rows: Sequence[Row]) -> Row:
    same = sum(row["recorded"] == row["read"] for row in rows)
    missing = sum(row["read"] == _NONE for row in rows)
    counts = {"missing": missing, "other": len(rows) - same - missing}
    return {"file": name, "recorded": len(rows), "same_key": same / len(rows), **counts}


def score_file(path: Path) -> Row:
    return score(path.name, list(readings(path)))


def main() -> None:
    parser = file_arguments(__doc__)
    parser.add_argument("--differences", action="store_true", help="list the traces that differ")
    options = parser.parse_args()
    by_file = [(path.name, list(readings(path))) for path in options.files]
    every = [row for _, rows in by_file for row in rows]
    if not options.differences:
        print_rows([score(*file) for file in [*by_file, ("all", every)]], options.json)
    elif differing := [row for row in every if row["recorded"] != row["read"]]:
        print_rows(differing, options.json)


if __name__ == "__main__":
    main()
