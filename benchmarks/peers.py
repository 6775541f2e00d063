"""Compare merging with neo4j-graphrag's resolvers, on labelled files. Install them yourself:

uv pip install --target /tmp/peer 'neo4j-graphrag[fuzzy-matching]'; export PYTHONPATH=/tmp/peer
"""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import combinations
from typing import Any

import neo4j
from neo4j_graphrag.components.resolver import FuzzyMatchResolver, SinglePropertyExactMatchResolver

from benchmarks.report import Tally, file_arguments, print_rows
from benchmarks.scratch import login, plain_driver, read_questions, scratch_store
from reasoning_consensus import Consensus

Line = dict[str, Any]
Place = tuple[int, str]  # a trace's number, and a step's id

# The private server has no APOC. This merges nodes as well, and notes which they were.
_APOC = re.compile(r"CALL apoc\.refactor\.mergeNodes\((\w+),.*?YIELD node", re.DOTALL)
_PLAIN = r"""WITH \1[0] AS node, \1[1..] AS rest FILTER node IS NOT NULL
    FOREACH (other IN rest | SET node.steps = node.steps + other.steps DELETE other) WITH node"""


def steps_of(line: Line) -> Iterator[tuple[Place, Line]]:
    for number, trace in enumerate(line["traces"]):
        yield from (((number, step["id"]), step) for step in trace["dag"]["nodes"])


def pairs(line: Line, cluster_of: Mapping[Place, object] | None = None) -> set[object]:
    """Of steps from different traces, Conclusions aside, that share a cluster."""
    members = defaultdict(list)
    for place, step in steps_of(line):
        if step["type"] != "Conclusion":
            members[cluster_of[place] if cluster_of else step["cluster"]].append(place)
    return {(a, b) for group in members.values() for a, b in combinations(group, 2) if a[0] != b[0]}


def ours(store: Consensus, line: Line) -> set[object]:
    bare = deepcopy(line)
    for _, step in steps_of(bare):
        del step["cluster"]
    store.ingest(bare, collection="peers")
    return pairs(*store.export(line["id"], collection="peers"))


def theirs(driver: neo4j.Driver, resolver: Callable[..., Any], line: Line) -> set[object]:
    """One question at a time, with a step's type as its label."""
    places, steps = zip(*steps_of(line), strict=True)
    driver.execute_query(
        """UNWIND range(0, size($steps) - 1) AS n
        CREATE (:__Entity__:$('Peer' + $steps[n].type) {name: $steps[n].text, steps: [n]})""",
        steps=[{"type": step["type"], "text": step["text"]} for step in steps],
    )
    asyncio.run(resolver(driver).run())
    found = driver.execute_query("MATCH (e:__Entity__) WITH e, e.steps AS s DELETE e RETURN s")
    return pairs(line, {places[n]: steps[0] for [steps] in found.records for n in steps})


def score(merge: Callable[[Line], set[object]], lines: Iterable[Line]) -> dict[str, float]:
    tally, started = Tally(), time.perf_counter()
    for line in lines:
        tally.add(merge(line), pairs(line))
    return tally.scores() | {"seconds": time.perf_counter() - started}


def main(argv: Sequence[str] | None = None) -> None:
    arguments, rows = file_arguments(__doc__).parse_args(argv), []
    with scratch_store() as store:
        store.demo()
        with plain_driver(*login(store)) as driver:
            run = driver.execute_query
            driver.execute_query = lambda text, *a, **k: run(_APOC.sub(_PLAIN, text), *a, **k)
            methods = {
                "ours": partial(ours, store),
                "exact": partial(theirs, driver, SinglePropertyExactMatchResolver),
            }
            for threshold in (0.8, 0.9, 0.95):  # the first is its default
                fuzzy = partial(FuzzyMatchResolver, similarity_threshold=threshold)
                methods[f"fuzzy {threshold}"] = partial(theirs, driver, fuzzy)
            for path in arguments.files:
                for name, merge in methods.items():
                    scores = score(merge, read_questions(path))
                    rows.append({"file": path.name, "method": name, **scores})
    print_rows(rows, arguments.json)


if __name__ == "__main__":
    main()
