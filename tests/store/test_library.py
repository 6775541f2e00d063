"""The analysts' named queries, and the two pages that describe them and the graph."""

import re
from itertools import product
from pathlib import Path
from unittest.mock import ANY

import neo4j
import pytest

from benchmarks.library import scans
from reasoning_consensus import Consensus, InputError
from reasoning_consensus.cypher.query_library import bind, library
from tests.support.library_store import fill

ROOT = Path(__file__).parents[2]
GRAPH, QUERIES = ((ROOT / "docs" / page).read_text() for page in ("graph.md", "querying.md"))
CASES = re.findall(
    r"^## (.*)\n([^#]*)", Path(__file__).with_name("library_rows.md").read_text(), re.MULTILINE
)
EXAMPLES = re.findall(r"^```cypher\n([^`]*)```\n\n((?:\|.*\n)*)", GRAPH + QUERIES, re.MULTILINE)
LIBRARY = library()
TABLED = set(re.findall(r"^\| `(\w+)` \| `([A-Z_]+)` \| `(\w+)` \|", GRAPH, re.MULTILINE))
AUDITING = set(re.findall(r"`\(:(\w+)\)-\[:(\w+)\]->\(:(\w+)\)`", GRAPH))
SECOND_LABELS = {"Fact", "Planning", "Reasoning", "Conclusion", "Answer"}
INTERNAL = {"ConsensusSchema", "ConsensusChange"}


@pytest.fixture(scope="module")
def driver(server):
    auth = ("neo4j", server.password)
    with (
        neo4j.GraphDatabase.driver(server.uri, auth=auth, notifications_min_severity="OFF") as live,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("NEO4J_URI", server.uri)
        patch.setenv("NEO4J_PASSWORD", server.password)
        live.execute_query("MATCH (n) DETACH DELETE n")
        with Consensus() as store:
            fill(store, live.execute_query)
        yield live


def read(driver, query, parameters=None):
    return driver.execute_query(query, parameters, routing_="r")


def run(driver, name, **given):
    query = LIBRARY[name]
    return [row.data() for row in read(driver, query.cypher, bind(query, given)).records]


def cell(value):
    match value:
        case None | True | False:
            return {None: "null", True: "true", False: "false"}[value]
        case float():
            return str(round(value, 4))
        case list():
            return ", ".join(map(cell, value))
        case {"name": name}:
            return name
    return str(value)


def as_table(rows):
    return (
        [list(rows[0]), *([cell(value) for value in row.values()] for row in rows)] if rows else []
    )


def table_in(text):
    lines = [line for line in text.splitlines() if line.startswith("|") and "---" not in line]
    cells = [[part.strip() for part in line.split("|")[1:-1]] for line in lines]
    return [[ANY if part == "*" else part for part in row] for row in cells]


def names(text):
    return set(re.findall(r"`(\w+)`", text))


@pytest.mark.parametrize(("call", "expected"), CASES, ids=[call for call, _ in CASES])
def test_rows(driver, call, expected):
    name, *pairs = call.split()

    rows = run(driver, name, **dict(pair.split("=") for pair in pairs))

    assert as_table(rows) == table_in(expected)


def test_every_query_has_its_rows_asserted():
    assert {call.split()[0] for call, expected in CASES if table_in(expected)} == set(LIBRARY)


def test_every_query_is_documented_with_its_parameters():
    listed = re.findall(r"^\| \[(\w+)\]\(.*/\1\.cypher\) \|.*\|(.*)\|$", QUERIES, re.MULTILINE)

    assert {name: names(parameters) for name, parameters in listed} == {
        name: {p.name for p in query.parameters} for name, query in LIBRARY.items()
    }


@pytest.mark.parametrize("query", LIBRARY.values(), ids=LIBRARY)
def test_a_header_declares_just_what_its_query_uses(query):
    examples = {p.name: p.example for p in query.parameters}

    assert set(examples) == set(re.findall(r"\$(\w+)", query.cypher))
    assert bind(query, examples) == examples
    assert query.description.endswith(".")
    assert "\nCYPHER 25\n" in query.cypher


@pytest.mark.parametrize("name", [name for name, query in LIBRARY.items() if "$id" in query.cypher])
def test_a_question_is_found_by_id_or_uid_with_no_scan(driver, name):
    query = LIBRARY[name]
    examples = {p.name: p.example for p in query.parameters}
    [(uid,)] = read(driver, "MATCH (q:Question {id: $id}) RETURN q.uid", examples).records

    plan = read(driver, f"EXPLAIN {query.cypher}", examples).summary.plan

    assert list(scans(plan)) == []
    if name == "similar_claims":
        examples["min_similarity"] = 0.0  # The examples have nothing in common.
    assert run(driver, name, **examples | {"id": uid}) == run(driver, name, **examples) != []


def test_a_search_that_was_cut_short_says_so(driver):
    [row] = run(driver, "similar_claims", id="reworded", depth=100)

    assert row["complete"] is False


@pytest.mark.parametrize(("query", "expected"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_documented_examples(driver, query, expected):
    rows = [row.data() for row in read(driver, query).records]

    assert as_table(rows) == table_in(expected) != []


def test_the_diagram_shows_the_documented_relationships():
    arrows = re.findall(r'^ +(\w+) -->\|"?([A-Z_, ]+)"?\| (\w+)$', GRAPH, re.MULTILINE)

    drawn = {(a, type, b) for a, types, b in arrows for type in types.split(", ")}

    assert drawn == TABLED | AUDITING
    assert len(arrows) == GRAPH.count("-->")


def test_all_that_a_live_graph_holds_is_documented_or_internal(driver):
    """test_docs.py checks the converse for the first tables, on a graph that has them all."""
    documented = TABLED | AUDITING
    labels = {label for start, _, end in documented for label in (start, end)} | SECOND_LABELS

    live = read(driver, "MATCH (n) UNWIND labels(n) AS label RETURN DISTINCT label").records
    links = read(driver, "MATCH (a)-[r]->(b) RETURN DISTINCT labels(a), type(r), labels(b)").records

    assert {label for (label,) in live} <= labels | INTERNAL
    assert names(GRAPH) >= SECOND_LABELS | INTERNAL
    readings = [set(product(starts, [type], ends)) for starts, type, ends in links]
    assert [reading for reading in readings if not reading & documented] == []
    unjudged = {link for link in AUDITING if "Assessment" not in link}  # that needs an LLM
    assert set.union(*readings) >= unjudged


def test_each_property_that_is_explained_exists(driver):
    tables = GRAPH.partition("### What the properties mean")[2].partition("## Counting right")[0]
    explained = {name for row in table_in(tables) for name in names(row[0])}

    live = read(driver, "MATCH (n) UNWIND keys(n) AS key RETURN DISTINCT key").records

    assert "weight" in explained
    assert explained <= {key for (key,) in live}


def test_defaults_are_filled_in_and_values_take_their_parameters_type():
    bound = bind(LIBRARY["similar_claims"], {"id": 17, "min_similarity": 1, "depth": "200"})

    assert [(value, type(value)) for value in bound.values()] == [
        ("17", str),
        (None, type(None)),
        (None, type(None)),
        (1.0, float),
        (200, int),
    ]


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ({"id": None}, "needs id, a question's id or uid"),
        ({"colection": "x"}, "has no parameter 'colection'"),
        ({"id": ["q"]}, "needs text for id"),
        ({"id": True}, "needs text for id"),
        ({"id": "\ud800"}, "needs text for id"),
        *[
            ({"depth": bad}, "needs a whole number from 100 to 10000 for depth")
            for bad in (99, 10**400, 100.5, "many", True, {})
        ],
        ({"min_similarity": "nan"}, "needs a number from 0.0 to 1.0 for min_similarity"),
    ],
)
def test_a_bad_parameter_is_refused_with_the_known_ones(given, fault):
    with pytest.raises(InputError, match=fault) as refused:
        bind(LIBRARY["similar_claims"], {"id": "q"} | given)

    assert "id (required), collection, within, min_similarity, depth" in str(refused.value)
