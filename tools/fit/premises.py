"""Fit the model that chooses a step's premises: python -m tools.fit.premises FILE...

Each line of a file has one trace, and ReasoningFlow's `steps` and `edges` in its metadata.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.labels import Links, labelled_links
from benchmarks.report import file_arguments
from reasoning_consensus.extraction.rules.clauses import Clause
from reasoning_consensus.extraction.rules.discourse import Role
from reasoning_consensus.extraction.rules.premises import FEATURES, NUMBERS
from reasoning_consensus.extraction.rules.rule_extractor import extract_dag
from reasoning_consensus.fitted import Matrix, Network
from reasoning_consensus.text.replies import without_marks, without_thinking
from tools.fit.networks import accepting, fit, write

UNITS, DECAY = 8, 0.1
MOST_STEPS = 200
TAKEN = 0.25  # F1 is highest where links are taken from about this probability on


def examples(links: Links, earlier: Network | None) -> Iterator[tuple[Matrix, list[bool]]]:
    """Which steps are still unused is itself a feature. So the trace is linked as the `earlier`
    model would link it, or else by its labels."""
    found = []

    def choose(step: Clause, offered: Sequence[Clause], rows: Matrix) -> Sequence[float]:
        home = links.end if step.role is Role.VERDICT else links.home(step.span[0])
        homes = [links.home(clause.span[0]) for clause in offered]
        # Labels link whole sentences. Of one that was split, the last part stands for it.
        is_last = [a != b for a, b in zip(homes, [*homes[1:], None], strict=False)]
        used = [(other, home) in links.edges for other in homes]
        known = [
            at for at, other in enumerate(homes) if other != home and (is_last[at] or not used[at])
        ]
        found.append((rows[known], [used[at] for at in known]))
        return earlier.odds(rows) if earlier else [1 if is_used else -1 for is_used in used]

    extract_dag(links.question, links.text, links.verdict, choose)
    yield from found


def stretches(links: Links) -> Iterator[Links]:
    """A trace's thinking and its reply, each by itself, since the extractor reads only one.

    Only their first steps are kept, so that a few endless thoughts do not outweigh the rest.
    """
    start = without_thinking(links.text)[1]
    for low, high in ((0, start), (start, len(links.text))):
        if spans := [span for span in links.spans if low <= span[0] < high][:MOST_STEPS]:
            text = without_marks(links.text)[: spans[-1][1]]
            yield replace(links, text=" " * low + text[low:], spans=spans)


def fitted(traces: Sequence[Links]) -> Network:
    network = None
    for _ in range(2):
        found = [example for links in traces for example in examples(links, network)]
        rows, labels = np.vstack([r for r, _ in found]), np.concatenate([used for _, used in found])
        network = fit(rows, labels, np.ones(len(labels)), units=UNITS, decay=DECAY)
        network = accepting(network, TAKEN)
    assert network
    return network


if __name__ == "__main__":
    paths = file_arguments(__doc__).parse_args().files
    write(
        fitted([s for path in paths for links in labelled_links(path) for s in stretches(links)]),
        FEATURES,
        NUMBERS,
    )
