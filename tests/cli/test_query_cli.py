"""`consensus query`, as an analyst types it."""

import csv
import io
import json
from pathlib import Path

import pytest

from reasoning_consensus.cli.render.terminal import out
from reasoning_consensus.cypher.query_library import library
from tests.support.builders import worked_example

SENTENCE = "The notice was posted in time, but it arrived after the last day that the lease allows."


@pytest.fixture(autouse=True)
def narrow_terminal(monkeypatch):
    monkeypatch.setattr(out, "_width", 80)


def test_with_no_argument_it_lists_the_library(cli):
    listed = cli("query").prose

    assert all(f"{name} " in listed for name in library())
    assert "consensus_proof id=…" in listed
    assert [named["name"] for named in json.loads(cli("query --json").out)] == list(library())


def test_a_parameter_is_json_where_it_parses(cli):
    pairs = """-p a=1 -p b=true -p 'c=["x"]' -p d=007 -p e=NaN -p f=x=y --param 'g="1"' -p h="""

    ran = cli(f"query 'RETURN [$a, $b, $c, $d, $e, $f, $g, $h] AS all' {pairs} --json")

    assert json.loads(ran.out) == [{"all": [1, True, ["x"], "007", "NaN", "x=y", "1", ""]}]


def test_a_library_query_takes_text_as_typed_and_can_be_shown(cli, store, cypher):
    store.ingest(worked_example(id="1.50"))

    rows = json.loads(cli("query consensus_proof -p id=1.50 -p rank=2 --json").out)
    command, _, text = cli("query consensus_proof -p id=1.50 -p rank=2 --show").out.partition("\n")

    assert {"g", "no"} <= {row["claim"] for row in rows}
    [shown] = cypher(f"RETURN {command.removeprefix(':param ').removesuffix(';')} AS parameters")
    assert cypher(text, **shown["parameters"]) == rows


def test_csv_keeps_formulas_as_text_and_truncation_off_standard_output(cli):
    ran = cli("query 'UNWIND [1, 2] AS n RETURN n, $t AS t' -p t==cmd --csv --max-rows 1")

    assert list(csv.reader(io.StringIO(ran.out))) == [["n", "t"], ["1", "'=cmd"]]
    assert (ran.status, ran.err.split(";")[0]) == (0, "Stopped after 1 row")


def test_a_query_comes_from_a_file_or_standard_input(cli, monkeypatch):
    Path("q.cypher").write_text("\ufeff// One.\nRETURN 'é' AS a;\n", encoding="utf-8")
    monkeypatch.setattr("sys.stdin", io.StringIO("RETURN 2 AS a"))

    assert json.loads(cli("query --file q.cypher --json").out) == [{"a": "é"}]
    assert json.loads(cli("query - --json").out) == [{"a": 2}]


def test_a_table_wraps_sentences_but_not_ids(cli):
    id = "a-question-with-quite-a-long-id"

    ran = cli(
        f"query 'RETURN $id AS id, $t AS text, 2.0 / 3 AS share' -p id={id} -p 't={SENTENCE}'"
    )

    header, first, *rest = ran.out.splitlines()
    assert header.split() == ["id", "text", "share"]
    assert (first.split()[0], first.split()[-1]) == (id, "0.6667")
    assert " ".join(first.split()[1:-1] + " ".join(rest).split()) == SENTENCE


def test_too_many_columns_become_blocks_and_stay_text(cli):
    hostile = r'"[bold]\u001b[2J" AS d'

    ran = cli(f"query 'RETURN $t AS a, $t AS b, $t AS c, {hostile}' -p 't={SENTENCE}'")

    assert ran.prose == rf"a {SENTENCE} b {SENTENCE} c {SENTENCE} d [bold]\x1b[2J"


def test_bad_usage_is_explained(cli):
    faults = {
        "'CREATE (n)'": "refused",
        "no_such_query": "no_such_query",
        "consensus_proof": "needs id",
        "'RETURN 1' -p oops": "NAME=VALUE",
        "'RETURN 1' --show": "library query",
        "'RETURN 1' --json --csv": "not both",
        "'RETURN 1' --file q": "not both",
        "--file missing": "Cannot read missing",
        "'RETURN 1' --timeout 0": "query_seconds",
    }

    for arguments, message in faults.items():
        ran = cli(f"query {arguments}")
        assert (ran.status, ran.out) == (2, ""), arguments
        assert message in ran.err, arguments
