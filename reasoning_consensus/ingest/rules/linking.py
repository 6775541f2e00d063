"""Link each step to its premises."""

from dataclasses import dataclass, field

from reasoning_consensus.ingest.rules.clauses import Clause
from reasoning_consensus.ingest.rules.roles import Role
from reasoning_consensus.ingest.rules.wording import Cue


@dataclass(eq=False)
class Node:
    clause: Clause
    support: list["Node"] = field(default_factory=list)
    defeaters: list["Node"] = field(default_factory=list)


def link(sentences: list[list[Clause]]) -> tuple[list[Node], list[Node]]:
    nodes: dict[str, Node] = {}
    unused: list[Node] = []
    for sentence in sentences:
        for clause in sentence:
            if clause.role in (Role.FILLER, Role.VERDICT) or clause.text in nodes:
                continue
            node = nodes[clause.text] = Node(clause)
            if clause.role is Role.PLAN:
                continue
            if clause.follows or clause.cue is Cue.INFERRED:
                node.support, unused = unused, []
            unused.append(node)
    return list(nodes.values()), unused
