"""Score the built-in extractor against labelled links: python -m benchmarks.extraction FILE...

The score is F1 over support edges between labelled stretches of text, pooled over a file's traces.
A step belongs to the stretch in which its span starts. In the baseline, each supports the next.
"""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from benchmarks.labels import Links, labelled_links
from benchmarks.report import Row, Tally, file_arguments, print_rows
from reasoning_consensus.extraction.rules.rule_extractor import extract_dag
from reasoning_consensus.records.dags import Dag, validate_dag


def support_edges(dag: Dag, links: Links) -> set[tuple[int, int]]:
    """An edge that touches text which the labels dropped matches no labelled edge."""
    homes = {step.id: links.home(step.span[0]) if step.span else -1 for step in dag.nodes}
    return {
        (homes[premise], homes[step.id])
        for step in dag.nodes
        for bundle in step.support
        for premise in bundle
        if homes[premise] != homes[step.id]
    }


def score_file(path: Path) -> Row:
    ours, chain, traces = Tally(), Tally(), list(labelled_links(path))
    for links in traces:
        dag = validate_dag(extract_dag(links.question, links.text, links.verdict), links.text)
        ours.add(support_edges(dag, links), links.edges)
        chain.add(set(pairwise(start for start, _ in links.spans)), links.edges)
    scores = {**ours.scores(), "chain_f1": chain.scores()["f1"]}
    return {"file": path.name, "traces": len(traces), **scores}


def main(arguments: Sequence[str] | None = None) -> None:
    options = file_arguments(__doc__).parse_args(arguments)
    print_rows([score_file(path) for path in options.files], options.json)


if __name__ == "__main__":
    main()
