"""Time the library's queries on the store that the settings name, and list the scans in their
plans. Also measure its disk, and the recall of its index."""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from benchmarks.recall import candidate_recall
from benchmarks.report import print_rows
from benchmarks.scratch import login, plain_driver
from benchmarks.timing import medians
from reasoning_consensus import Consensus
from reasoning_consensus.cypher.query_library import bind

_A_CLAIM = """MATCH (q:Question)-[:HAS_CLAIM]->(c:Claim:Fact) WHERE c.traces > 1
    RETURN q.uid AS id, c.id AS claim LIMIT 1"""


def scans(plan: dict[str, Any]) -> Iterator[str]:
    if "Scan" in (operator := plan["operatorType"].partition("@")[0]):
        yield f"{operator}({plan['args']['Details']})"
    for child in plan.get("children", ()):
        yield from scans(child)


def main(argv: Sequence[str] | None = None) -> None:
    argparse.ArgumentParser(description=__doc__).parse_args(argv)
    with Consensus() as store:
        server, [example] = store.db_start(), store.query(_A_CLAIM).rows
        with plain_driver(*login(store)) as driver:
            for query in store.queries():
                given = {p.name: example[p.name] for p in query.parameters if p.required}
                [time] = medians(partial(store.query, query.name, given), rounds=3)
                plan = driver.execute_query(f"EXPLAIN {query.cypher}", bind(query, given))
                print(f"{query.name:30}{time:8.3f} s ", *scans(plan.summary.plan))
        files = (server.home / "neo4j/data/databases/neo4j").rglob("*")
        size, questions = sum(file.stat().st_size for file in files), store.status().questions
        row = {"questions": questions, "kB_each": size // questions // 1_000}
        print_rows([row | {"recall": candidate_recall(store, 200)}], False)


if __name__ == "__main__":
    main()
