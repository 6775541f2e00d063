"""Read recorded verdicts again from their traces' text: python -m benchmarks.verdicts FILE..."""

from pathlib import Path

from benchmarks.report import Row, file_arguments, print_rows
from benchmarks.scratch import read_questions
from reasoning_consensus.formats.answers import answer_key
from reasoning_consensus.formats.verdicts import read_verdict


def score_file(path: Path) -> Row:
    same = []
    for question in read_questions(path):
        choices = question.get("choices") or []
        for trace in question["traces"]:
            if key := answer_key(trace["answer"], choices):
                same.append(key == answer_key(read_verdict(trace["text"], choices), choices))
    return {"file": path.name, "recorded": len(same), "same_key": sum(same) / len(same)}


def main() -> None:
    options = file_arguments(__doc__).parse_args()
    print_rows([score_file(path) for path in options.files], options.json)


if __name__ == "__main__":
    main()
