"""What read-only Cypher lets through, on a real server."""

import json
import math
import subprocess
import sys
import time
from contextlib import suppress
from uuid import UUID

import pytest

from reasoning_consensus.config import load_settings
from reasoning_consensus.errors import BusyError, InputError, ServiceError
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.readonly import (
    DeadlineError,
    ReadOnly,
    RefusedError,
    execution,
    guard,
)
from reasoning_consensus.store.readonly.guard import check_clauses
from reasoning_consensus.store.readonly.query_text import MAX_CHARACTERS

STATUS = "COLLECT { call `db` . stats./* */status () YIELD data RETURN data }"
COMMANDS = {
    "LOAD CSV": "load /* */ csv FROM 'file:///none.csv' AS line RETURN line",
    "administrators": "show transactions YIELD transactionId RETURN transactionId",
    "TERMINATE": "terminate transaction 'neo4j-transaction-0' YIELD message RETURN message",
    "db.stats.status": "call `db`.stats.status() YIELD section RETURN section",
}
ENDLESS = "UNWIND range(1, 1000000000000) AS x RETURN max(x)"


@pytest.fixture
def run(db):
    guard = ReadOnly(seconds=60, in_flight=1)
    return lambda query, max_rows=100, **parameters: guard.run(db, query, parameters, max_rows)


def refusal(run, query, kind=RefusedError, **parameters):
    with pytest.raises(kind) as raised:
        run(query, **parameters)
    return str(raised.value)


def test_writes_and_commands_are_refused(run, cypher):
    cypher("CREATE (:Kept {n: 1})")
    refused = {
        "CREATE (:New)": "writes",
        "MATCH (n) SET n.n = 2 RETURN n": "writes",
        "MATCH (n) CALL (n) { DETACH DELETE n }": "writes",
        "FOREACH (x IN [1] | MERGE (:New))": "writes",
        "CALL db.createLabel('New')": "writes",
        "CREATE INDEX FOR (n:New) ON n.n": "schema",
        "SHOW USERS": "administration",
        "CALL dbms.listConfig()": "administration",
        "USE system SHOW DATABASES": "administration",
        "USE system CALL db.labels()": "administration",
        "SHOW SETTINGS": "administrators",
        "CYPHER 5 SHOW INDEXES": "administrators",
        "CALL db.stats.status": "db.stats.status",
        "UNWIND [1] AS x CALL (x) { RETURN 1 AS y } IN TRANSACTIONS RETURN y": "IN TRANSACTIONS",
        "EXPLAIN RETURN 1": "Browser",
        "CYPHER 25 profile RETURN 1": "Browser",
        "/**/ cypher debug /**/ = tostring RETURN 1": "only the version",
        "CYPHER 25 CYPHER runtime=slotted RETURN 1": "only the version",
        r"RETURN 'a\u005c'' AS a": "backslash",
    } | {query: reason for reason, query in COMMANDS.items()}

    for query, reason in refused.items():
        assert reason in refusal(run, query), query
    assert "one statement" in refusal(run, "RETURN 1; CREATE (:New)", InputError)
    assert "begin with a clause" in refusal(run, r"C\u0059PHER debug=ast RETURN 1", InputError)
    assert cypher("MATCH (n:Kept|New) RETURN n.n AS n") == [{"n": 1}]


def test_the_plan_alone_refuses_subqueries_that_have_no_operators(run, monkeypatch):
    monkeypatch.setattr(execution, "check_clauses", lambda _: None)

    for reason, command in COMMANDS.items():
        assert reason in refusal(run, f"RETURN [x IN [1] | COUNT {{ {command} }}] AS counts")
    assert "db.stats.status" in refusal(run, f'RETURN s"{{size([x IN [1] | {STATUS}])}}" AS text')


def test_what_a_plan_misprints_is_refused_too(run):
    hidden = f"head([y IN [1] | {STATUS}[0]])"
    case = f"CASE x WHEN {hidden}.k THEN 1 END"

    for query in (
        f"UNWIND [1] AS x RETURN {case} AS a",
        f'UNWIND [1] AS x RETURN s"\' // {{ {{a: {case}}}.a }}" AS a',
        rf"UNWIND [1] AS x RETURN '\u0027 AS a, {case} AS b, \u0027' AS c",
        rf"UNWIND [1] AS x RETURN 1 AS a // \u000a, {case} AS b",
        f'MATCH (`a"`) WHERE (`a"`)-->() OR {hidden} = 1 OR (`a"`)<--() RETURN 1',
    ):
        assert "db.stats.status" in refusal(run, query), query


@pytest.mark.parametrize(
    "call",
    [
        "apoc.cypher.runFirstColumnSingle('RETURN 1', {})",
        "`apoc`.date . truncate ('day')",
        "genai.vector.encode('a', 'b')",
        "coll.sortMaps([])",
        "graph.byName('system')",
    ],
)
def test_functions_of_plugins_are_refused(call):
    with pytest.raises(RefusedError, match="own functions"):
        check_clauses(f"{call} AS a")


def test_unknown_operators_and_other_databases_are_refused():
    def plan(operator):
        child = {"operatorType": operator, "args": {}}
        return {"operatorType": "ProduceResults@ours", "args": {}, "children": [child]}

    guard.check(plan("Expand(All)@ours"), "ours")
    with pytest.raises(RefusedError, match="another database"):
        guard.check(plan("Expand(All)@theirs"), "ours")
    with pytest.raises(RefusedError, match="RunQueryAt"):
        guard.check(plan("RunQueryAt@ours"), "ours")


def test_harmless_queries_run_whatever_their_words(run, cypher):
    cypher("CREATE (:Show {call: 'LOAD CSV', delete: 1})-[:CALL]->(:Load)")
    harmless = {
        "RETURN 'DELETE n; CALL dbms.listConfig()'": "DELETE n; CALL dbms.listConfig()",
        "// LOAD CSV\n/* CALL db.ping() */ RETURN 1; // SHOW USERS": 1,
        "MATCH (n:Show) RETURN n.delete AS `LOAD CSV`": 1,
        "MATCH (SHOW:Show)-[:CALL]->(LOAD) WITH SHOW WHERE SHOW IS NOT NULL RETURN SHOW.delete": 1,
        "WITH 1 AS call RETURN call IN ([1]) AS terminate ORDER BY terminate DESC": True,
        "RETURN [x IN [1] | COUNT { (n WHERE n.call IN ['LOAD CSV', \"it's\"]) }]": [1],
        "RETURN [x IN [1] | EXISTS { CALL db.labels() YIELD label RETURN label }]": [True],
        "RETURN 1 LIMIT size('SHOW USERS \\' \" a.b(')": 1,
        'RETURN s"LOAD CSV {1 + 1} a.b()"': "LOAD CSV 2 a.b()",
        "RETURN [1, 2][0..size([1])]": [1],
        "RETURN vector.similarity.cosine([1, 0], [1, 0]) + coll.max([1])": 2.0,
        "cypher 5 RETURN 1": 1,
        "USE neo4j RETURN 1 AS a NEXT RETURN a UNION RETURN 1 AS a": 1,
        "MATCH p = ANY SHORTEST (show:Show)-[r WHERE r.n IS NULL]->+(:Load) RETURN length(p)": 1,
        "MATCH (a:Show) OPTIONAL MATCH (a)-[*]->(b) RETURN count(DISTINCT b)": 1,
        "CALL db.schema.visualization() YIELD nodes RETURN size(nodes) > 1": True,
    }

    for query, value in harmless.items():
        assert [list(row.values()) for row in run(query).rows] == [[value]], query


def test_values_are_plain_json(run):
    expected = {
        "date('2026-03-01')": "2026-03-01",
        "datetime('2026-03-01T12:00:00.5[Europe/Paris]')": "2026-03-01T12:00:00.500+01:00",
        "localtime('12:00')": "12:00:00",
        "localtime('12:00:00.000000001')": "12:00:00.000000001",
        "duration('P1DT2H')": "P1DT2H",
        "point({x: 1, y: 2})": {"srid": 7203, "coordinates": [1.0, 2.0]},
        "vector([1, 2], 2, FLOAT32)": [1.0, 2.0],
        "[0.0 / 0, 1.0 / 0, {a: $low}]": ["NaN", "Infinity", {"a": "-Infinity"}],
        "$bytes": "YWI=",
    }

    table = run(f"RETURN {', '.join(expected)}", low=-math.inf, bytes=b"ab")

    assert table.columns == list(expected)
    assert json.loads(json.dumps(table.rows, allow_nan=False)) == [expected]


def test_graphs_come_without_embeddings(run, cypher):
    cypher("CREATE (:B:A {embedding_m: [0.5], embeddings: 3})-[:TO {embedding: [0.5], n: 1}]->(:C)")

    [row] = run(
        "MATCH p = (a:A)-[r]->(c) RETURN a, r, c, p, [{in: [properties(a), a {.*}]}] AS maps"
    ).rows

    a, r, c = row["a"], row["r"], row["c"]
    assert (a["labels"], a["properties"]) == (["A", "B"], {"embeddings": 3})
    assert (r["type"], r["properties"]) == ("TO", {"n": 1})
    assert (r["start"], r["end"]) == (a["element_id"], c["element_id"])
    assert row["p"] == {"nodes": [a, c], "relationships": [r]}
    assert row["maps"] == [{"in": [{"embeddings": 3}] * 2}]


def test_a_faulty_query_is_the_callers_fault(run, db):
    def fault(query, **parameters):
        return refusal(run, query, InputError, **parameters)

    assert "(line 3, column 10)" in fault("// A comment.\nCYPHER 25\nMATCH (n RETURN n")
    assert "by zero" in fault("UNWIND [1, 0] AS x RETURN 1 / x")
    assert "Expected parameter(s): x" in fault("RETURN $x")
    assert "cannot be sent" in fault("RETURN $x", x=2**70)
    assert "cannot be sent" in fault("RETURN $x", x="\ud800")
    assert "toString" in fault("RETURN date('+99999-01-01')")
    assert "begin with a clause" in fault(" // nothing")
    assert "limit is 20,000" in fault("RETURN 1".ljust(MAX_CHARACTERS + 1))
    for depth in (100, 1_200):
        assert "deep" in fault("RETURN reduce(a = [], x IN range(1, $n) | [a])", n=depth)
    # Neo4j counts the text anew for each row, so this needs little real memory.
    sort = "UNWIND range(1, 1000000) AS x RETURN [-x, $text] AS pair ORDER BY pair"
    assert "more memory" in fault(sort, text="a" * 10**6)
    assert not db.lost
    assert run("RETURN 1 AS a").rows == [{"a": 1}]


def test_the_row_cap_is_reported_and_stops_the_query(run):
    count = "UNWIND range(1, $n) AS x RETURN x"

    assert not run(count, max_rows=2, n=2).truncated
    table = run(count, max_rows=2, n=10**12)

    assert (table.rows, table.truncated) == ([{"x": 1}, {"x": 2}], True)


def test_the_size_of_a_row_and_of_a_result_is_bounded(run, db, monkeypatch):
    monkeypatch.setattr(execution, "MAX_ROW_BYTES", 100_000)
    monkeypatch.setattr(execution, "MAX_RESULT_BYTES", 1_000_000)
    texts = "UNWIND range(1, $n) AS x RETURN $text"

    assert "A row is larger" in refusal(run, "RETURN range(1, 100000)", InputError)
    assert "The result is larger" in refusal(run, texts, InputError, n=30, text="a" * 50_000)
    assert len(run(texts, n=10, text="a" * 50_000).rows) == 10
    assert not db.lost


def test_a_runaway_keeps_its_slot_until_neo4j_no_longer_lists_it(db, monkeypatch):
    """A transaction of the test's own, under the query's tag, plays the one that will not stop."""
    monkeypatch.setattr(execution, "uuid4", lambda: UUID(int=1))
    guard = ReadOnly(seconds=0.2, in_flight=1)

    with db.read_once(seconds=60, batch=1, tag=UUID(int=1).hex):
        with pytest.raises(DeadlineError, match=r"0\.2 s"):
            guard.run(db, ENDLESS, {}, 1)
        await_endless(db)
        with pytest.raises(BusyError, match=r"\(1\)"):
            guard.run(db, "RETURN 1", {}, 1)

    table = None
    while not table:
        with suppress(BusyError, DeadlineError):
            table = guard.run(db, "RETURN 1 AS a", {}, 1)
    assert table.rows == [{"a": 1}]


def await_endless(db):
    listing = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery ENDS WITH $text RETURN 1"
    while db.read(lambda tx: tx.run_text(listing, text=ENDLESS)):
        time.sleep(0.05)


def test_a_process_can_exit_while_its_query_runs(db):
    command = [sys.executable, "-m", "reasoning_consensus", "query", ENDLESS, "--timeout", "0.3"]

    done = subprocess.run(command, capture_output=True, text=True, timeout=60)

    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: The query did not end within 0.3 s.")
    assert done.stderr.count("\n") == 1
    await_endless(db)


def test_a_lost_server_is_not_the_callers_fault(db, monkeypatch):
    lost, guard = Database(load_settings()), ReadOnly(seconds=60, in_flight=1)
    monkeypatch.setattr(execution.Meter, "recv_into", lambda *_: 0)  # the other end has closed

    with pytest.raises(ServiceError, match="Cannot reach"):
        guard.run(lost, "RETURN 1", {}, 1)
    lost.close()
    monkeypatch.undo()

    assert lost.lost
    assert guard.run(db, "RETURN 1 AS a", {}, 1).rows == [{"a": 1}]
