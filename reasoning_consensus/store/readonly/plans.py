"""Decide from Neo4j's plan of a query whether it only reads."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from neo4j import ResultSummary

from reasoning_consensus.store.readonly.allowed import OPERATORS
from reasoning_consensus.store.readonly.clauses import (
    COMMANDS,
    LOADS,
    check_clauses,
    check_procedure,
)
from reasoning_consensus.store.readonly.errors import RefusedError

Plan = Mapping[str, Any]

_WRITES = "it writes to the graph, which only `consensus` itself may change"
_BATCHES = "CALL ... IN TRANSACTIONS opens transactions of its own"
_TYPES = {"w": _WRITES, "rw": _WRITES, "s": "it is a schema or administration command"}
_OPERATORS = {"LoadCSV": LOADS, "Show": COMMANDS, "Terminate": COMMANDS, "Transaction": _BATCHES}


def database_of(plan: Plan) -> str:
    """An operator is named like `Expand(All)@neo4j`."""
    return str(plan["operatorType"]).partition("@")[2]


def reading(explained: ResultSummary) -> Plan:
    """The plan of a query that Neo4j classes as a read, as it does SHOW and LOAD CSV too."""
    if explained.query_type != "r" or not explained.plan:
        raise RefusedError(_TYPES.get(explained.query_type or "", "Neo4j shows no plan for it"))
    return explained.plan


def check(plan: Plan, database: str) -> None:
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


def operators(plan: Plan) -> Iterator[Plan]:
    waiting = [plan]
    while waiting:
        yield (operator := waiting.pop())
        waiting.extend(operator.get("children", ()))


def _check_operator(name: str) -> None:
    if not OPERATORS.fullmatch(name):
        reasons = (reason for prefix, reason in _OPERATORS.items() if name.startswith(prefix))
        raise RefusedError(next(reasons, f"its plan has the operator {name}, which is not allowed"))
