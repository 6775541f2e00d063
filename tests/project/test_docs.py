"""The examples in the docs run, and the docs' tables match the product."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest

from reasoning_consensus import Consensus
from reasoning_consensus.cli.render import terminal
from reasoning_consensus.config import Settings, load_settings
from reasoning_consensus.config.models import Generator, JudgeModel, LocalModel
from tests.support.builders import pens, question, trace
from tests.support.players import panel, repairs, spoiled
from tools import references

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"
MODELS = (ROOT / "docs/models.md").read_text()


def blocks(language, pages=PAGES):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in pages
        for number, block in enumerate(pattern.findall(page.read_text()))
    ]


def names(text):
    return set(re.findall(r"`(\w+)`", text))


@pytest.fixture
def checkout(cli):
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize("block", blocks("console", [page for page in PAGES if page != TUTORIAL]))
def test_commands(cli, checkout, block):
    for line in block.splitlines():
        assert cli(line.removeprefix("consensus ")).status == 0, line


@pytest.mark.parametrize("block", blocks("python"))
def test_python(checkout, block):
    assert "assert" in block
    exec(block, {})


@pytest.mark.parametrize("block", blocks("json"))
def test_lines(store, block):
    report = store.ingest(json.loads(block))

    assert (report.done, report.discarded, report.unknown_fields) == (1, {}, [])


@pytest.mark.parametrize("block", blocks("toml"))
def test_settings(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("consensus.toml").write_text(block)

    assert load_settings().model_fields_set >= set(tomllib.loads(block))


@pytest.mark.parametrize("block", blocks("cypher"))
def test_queries(store, cypher, block):
    store.demo()

    assert cypher(block)


def test_the_tutorial_prints_what_it_shows(cli, checkout, monkeypatch):
    monkeypatch.setattr(terminal.out, "_width", 100)
    steps = re.findall(r"```console\n([^`]*)```\n\n```text\n([^`]*)```", TUTORIAL.read_text())

    assert len(steps) == len(blocks("console", [TUTORIAL])) == len(blocks("text"))
    for commands, expected in steps:
        runs = [cli(line.removeprefix("consensus ")) for line in commands.splitlines()]
        assert {run.status for run in runs} == {0}
        for line in expected.replace("│", " ").splitlines():
            assert " ".join(line.split()) in runs[-1].prose


@pytest.mark.parametrize("name", references.PAGES)
def test_the_references_are_those_of_the_code(name):
    written = (ROOT / "docs" / name).read_text()

    assert written == references.page(name, references.PAGES[name]), "Run tools.references."


def test_the_graph_page_matches_a_live_graph(store, cypher, llm):
    traces = [trace("X", "f; g; x < f ! g"), trace("X", "g; f < g; x < f"), trace("X", "x < x")]
    traces.append(trace("X", "f; g < f; x < g"))
    traces[0]["dag"]["nodes"][0]["span"] = [0, 1]
    store.ingest(question(*traces, context="c", choices=["X"], gold="X"))
    store.ingest(pens())
    llm.script = spoiled("judge", "Unreadable.", times=1)
    with Consensus(
        **panel(llm, samples=3, input_price=1, output_price=1), until_settled=True
    ) as live:
        live.ingest(repairs("a"), repairs("b"))
    relationships, nodes = (ROOT / "docs/graph.md").read_text().split("## Nodes")

    found = cypher(
        "MATCH (a)-[r]->(b) RETURN DISTINCT labels(a) AS a, type(r) AS r, labels(b) AS b"
    )
    documented = re.findall(r"^\| `(\w+)` \| `(\w+)` \| `(\w+)` \|", relationships, re.MULTILINE)
    assert {row["r"] for row in found} == {r for _, r, _ in documented}
    for a, r, b in documented:
        assert any(r == row["r"] and a in row["a"] and b in row["b"] for row in found)

    table = dict(re.findall(r"^\| `?([A-Z]\w+|the headline)`? \| (.*) \|$", nodes, re.MULTILINE))
    headline = table.pop("the headline")
    for label, listed in table.items():
        keys = cypher("MATCH (n:$($label)) UNWIND keys(n) AS key RETURN DISTINCT key", label=label)
        expected = names(listed.replace("the headline", headline)) | {"uid", "name"}
        assert expected <= {row["key"] for row in keys}, label


def test_every_setting_is_documented():
    assert set(Settings.model_fields) <= names((ROOT / "docs/commands.md").read_text())
    assert {*Generator.model_fields, *JudgeModel.model_fields} <= names(MODELS)
    assert tomllib.loads(re.search(r"\[local\]([^`]*)", MODELS)[1]) == LocalModel().model_dump()


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / (path or page)).read_text(errors="replace")  # or a picture
            headings = re.findall(r"^#+ (.*)", text.lower().replace("'", ""), re.MULTILINE)
            assert not anchor or anchor in [h.replace(" ", "-") for h in headings], (page, anchor)
