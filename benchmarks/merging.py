"""Score merging against labelled clusters: python -m benchmarks.merging FILE...

The labelled steps are ingested without their clusters, so the vector index, the judge and the
clustering are the product's own. The score is F1 over pairs of non-Conclusion steps from different
traces of a question, pooled over a file.
"""

from collections import defaultdict
from itertools import combinations
from pathlib import Path
from typing import Any

from benchmarks.report import Row, Tally, file_arguments, print_rows
from benchmarks.scratch import read_questions, scratch_store
from reasoning_consensus import Consensus

Place = tuple[int, str]  # a trace's position and a step's id


def merged_pairs(question: dict[str, Any]) -> set[tuple[Place, Place]]:
    members = defaultdict(list)
    for position, trace in enumerate(question["traces"]):
        for step in trace["dag"]["nodes"]:
            if step["type"] != "Conclusion":
                members[step["cluster"]].append((position, step["id"]))
    return {(a, b) for steps in members.values() for a, b in combinations(steps, 2) if a[0] != b[0]}


def score_file(store: Consensus, path: Path) -> Row:
    tally, questions = Tally(), read_questions(path)
    for question in questions:
        labelled = merged_pairs(question)
        for trace in question["traces"]:
            for step in trace["dag"]["nodes"]:
                del step["cluster"]
        store.ingest(question, collection=str(path))
        [merged] = store.export(question["id"], collection=str(path))
        tally.add(merged_pairs(merged), labelled)
    return {"file": path.name, "questions": len(questions), **tally.scores()}


def main() -> None:
    options = file_arguments(__doc__).parse_args()
    with scratch_store() as store:
        print_rows([score_file(store, path) for path in options.files], options.json)


if __name__ == "__main__":
    main()
