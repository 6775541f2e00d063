"""Decide whether a query only reads, from Neo4j's plan of it and from its clauses.

What a later Neo4j adds is refused until it is listed here.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from neo4j import ResultSummary

from reasoning_consensus.errors import RefusedError

PROCEDURES = frozenset(
    {
        "db.index.fulltext.queryNodes",
        "db.index.fulltext.queryRelationships",
        "db.index.vector.queryNodes",
        "db.index.vector.queryRelationships",
        "db.labels",
        "db.propertyKeys",
        "db.relationshipTypes",
        "db.schema.nodeTypeProperties",
        "db.schema.relTypeProperties",
        "db.schema.visualization",
    }
)

# A function with no namespace is always Neo4j's own. One with a namespace may be a plugin's,
# which can run Cypher of its own (APOC) or call a web service (GenAI).
FUNCTIONS = re.compile(
    r"""
      coll\.(distinct|flatten|indexOf|insert|max|min|remove|sort)
    | (local)?(date|time|datetime)\.(realtime|statement|transaction|truncate)
    | datetime\.fromEpoch(Millis)?
    | duration\.(between|inDays|inMonths|inSeconds)
    | point\.(distance|withinBBox)
    | string\.(indexOf|join|regexReplace)
    | uuid\.(least|most)SignificantBits
    | vector\.similarity\.(cosine|euclidean)
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)

OPERATORS = re.compile(
    r"""
    # finding nodes and relationships
      (Partitioned|Asserting)?(Multi)?(Dynamic)?(Directed|Undirected)?
      (All|Union|Intersection|Subtraction|Label)?(Node|Relationship)s?
      (ByLabels?|ById|ByElementId|Types?|(Unique|Vector|Fulltext)?Index(Contains|EndsWith)?)?
      (Scan|Seek|SeekByRange|Search|Lookup|CountFromCountStore)
    # following relationships
    | (Optional|VarLength)?Expand | (Bidirectional)?Repeat | (Stateful)?ShortestPath
    | ProjectEndpoints | Triadic(Build|Filter|Selection) | NullifyMetadata
    # combining rows
    | (Let)?(SelectOr)?(Anti)?SemiApply | (RollUp|(Anti)?Conditional)?Apply | Anti | Optional
    | (Node(LeftOuter|RightOuter)?|Value)HashJoin | ValueMergeJoin | CartesianProduct
    | (Ordered)?Union | AssertSame(Node|Relationship) | Argument(Tracker)?
    # shaping them
    | Filter | Projection | (Partitioned)?Unwind | CacheProperties | Eager | PreserveOrder
    | (Eager|Ordered)Aggregation | (Ordered)?Distinct | (Partial)?(Sort|Top)
    | (Exhaustive)?Limit | Skip | ProcedureCall | ProduceResults | EmptyResult
    """,
    re.VERBOSE,
)

# The keywords that can follow a variable, a label or a property. After SHOW, any other word
# makes a command.
AFTER_A_NAME = re.compile(
    r"""
      AND | AS | ASC(ENDING)? | CONTAINS | DESC(ENDING)? | ELSE | ENDS? | FROM | IN | IS | OR
    | STARTS | THEN | WHEN | XOR | CALL | FILTER | FINISH | FOR | GROUP | LET | LIMIT | MATCH
    | NEXT | OFFSET | OPTIONAL | ORDER | RETURN | SEARCH | SKIP | UNION | UNWIND | USING | WITH
    | WHERE
    | EXPANDING | INLINED | NON  # these begin lines in the details of a shortest path
    """,
    re.VERBOSE,
)

_TOKEN = re.compile(
    r"""
      //[^\r\n]*+ | /\*.*?(?:\*/|\Z) | "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+'
    | [sS](?P<template>["'])
    | (?P<token>[^\W\d]\w*+ | (?:`[^`]*+`)++ | [!-~])
    """,
    re.VERBOSE | re.DOTALL,
)
# A template is a string with expressions in it, as in s"{1 + 1} traces".
_TEMPLATE_TEXT = {q: re.compile(rf"(?:[^{q}{{\\]|\\.)*+(.?)", re.DOTALL) for q in "\"'"}

LOADS = "LOAD CSV reads files and addresses outside the graph"
COMMANDS = "SHOW and TERMINATE commands are for administrators. Run them in Browser"

QueryPlan = Mapping[str, Any]

_WRITES = "it writes to the graph, which only `consensus` itself may change"
_BATCHES = "CALL ... IN TRANSACTIONS opens transactions of its own"
_TYPES = {"w": _WRITES, "rw": _WRITES, "s": "it is a schema or administration command"}
_OPERATORS = {"LoadCSV": LOADS, "Show": COMMANDS, "Terminate": COMMANDS, "Transaction": _BATCHES}


def tokens(cypher: str) -> Iterator[str]:
    """A string becomes one quote, and a name keeps its backticks."""
    braces: list[str | None] = []  # for each open brace, the quote of the template that it is in
    position = 0
    while found := _TOKEN.search(cypher, position):
        position, token, quote = found.end(), found["token"], found["template"]
        if token or not found[0].startswith("/"):
            yield token or '"'
        if token == "{":
            braces.append(None)
        elif token == "}" and braces:
            quote = braces.pop()
        if quote and (text := _TEMPLATE_TEXT[quote].match(cypher, position)):
            position = text.end()
            if text[1] == "{":
                braces.append(quote)


def check_clauses(cypher: str) -> None:
    """Cypher reserves no words, so one alone proves nothing: `show` may well be a variable."""
    parts = list(tokens(cypher))
    for first, second in pairwise(part.upper() for part in parts):
        if (first, second) == ("LOAD", "CSV"):
            raise RefusedError(LOADS)
        subject = second.isidentifier() and not AFTER_A_NAME.fullmatch(second)
        if first in ("SHOW", "TERMINATE") and subject:
            raise RefusedError(COMMANDS)
    for name in _calls(parts):
        if "." in name and not FUNCTIONS.fullmatch(name):
            check_procedure(name)


def check_procedure(name: str) -> None:
    if name not in PROCEDURES:
        raise RefusedError(
            f"it calls {name}. Only Cypher's own functions are allowed, and these procedures: "
            + ", ".join(sorted(PROCEDURES))
        )


def _calls(parts: Sequence[str]) -> Iterator[str]:
    """Each name, with its namespace, that a bracket follows."""
    name: list[str] = []
    for before, part in pairwise(["", *parts]):
        if part == "(" and name and before != ".":
            yield ".".join(name)
        if part[0] == "`" or part.isidentifier():
            name = name if before == "." else []
            name.append(part.strip("`"))
        elif part != "." or before == ".":
            name = []


def database_of(plan: QueryPlan) -> str:
    """An operator is named like `Expand(All)@neo4j`."""
    return str(plan["operatorType"]).partition("@")[2]


def reading(explained: ResultSummary) -> QueryPlan:
    """The plan of a query that Neo4j classes as a read, as it does SHOW and LOAD CSV too."""
    if explained.query_type != "r" or not explained.plan:
        raise RefusedError(_TYPES.get(explained.query_type or "", "Neo4j shows no plan for it"))
    return explained.plan


def check(plan: QueryPlan, database: str) -> None:
    """Raise `RefusedError` unless the plan only reads, and only from `database`."""
    for operator in operators(plan):
        if database_of(operator) != database:
            raise RefusedError("it uses another database")
        name = re.split(r"[(@]", operator["operatorType"])[0]
        details = str(operator["args"].get("Details", ""))
        _check_operator(name)
        if name == "ProcedureCall":
            check_procedure(details.partition("(")[0])
        check_clauses(details)  # a subquery inside an expression has no operators of its own


def operators(plan: QueryPlan) -> Iterator[QueryPlan]:
    waiting = [plan]
    while waiting:
        yield (operator := waiting.pop())
        waiting.extend(operator.get("children", ()))


def _check_operator(name: str) -> None:
    if not OPERATORS.fullmatch(name):
        reasons = (reason for prefix, reason in _OPERATORS.items() if name.startswith(prefix))
        raise RefusedError(next(reasons, f"its plan has the operator {name}, which is not allowed"))
