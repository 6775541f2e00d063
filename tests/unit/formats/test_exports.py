"""GraphML, Mermaid and CSV, read back as other tools read them."""

import csv
import html
import io
import json
import re
from collections import Counter
from pathlib import Path
from typing import get_args

import networkx as nx
import pytest

from reasoning_consensus.formats.exporters import MEDIA_TYPES, SUFFIXES, render
from reasoning_consensus.formats.exporters.mermaid import MAX_CHARACTERS, MAX_EDGES
from reasoning_consensus.formats.exporters.spreadsheet import csv_lines
from reasoning_consensus.records.ids import uid
from reasoning_consensus.records.queries import ExportFormat
from reasoning_consensus.records.results import Result
from reasoning_consensus.scoring.derive import derive
from tests.support.builders import derived, parsed, question, trace, weights, worked_example

FORMATS = ("jsonl", "graphml", "mermaid", "csv")
AWKWARD = [
    'He said "no", `twice`; it\'s #1 & more &amp; #quot;',
    "<script>alert(1)</script> ]]> <!-- --> &#0;",
    '%%{init: {"theme": "dark"}}%%',
    "end",
    "one\ntwo\r\nthree\rfour",
    "契約は有効 العقد صحيح 😀",
    "**a** _b_ [c](d) |e| {f} x --> y",
]


def snapshot(line):
    evidence = parsed(line)
    return evidence, derive(evidence).model_copy(update={"revision": 1})


def saying(text):
    """A question with `text` wherever a user or a model writes."""
    said = trace("A", "f; yes < f", model=text)
    said["dag"]["nodes"][0]["text"] = text
    return snapshot(question(said, id=text, question=text, choices=[text, "other"]))


def pending():
    return parsed(question(id="later")), Result(status="pending")


def exported(format, *snapshots):
    return "".join(render(format, snapshots))


def table(*snapshots):
    return list(csv.DictReader(io.StringIO(exported("csv", *snapshots), newline="")))


def graph(*snapshots):
    return nx.read_graphml(io.BytesIO(exported("graphml", *snapshots).encode()))


def nodes(read, node):
    return [data for _, data in read.nodes(data=True) if data["node"] == node]


def chart(*snapshots):
    """Each node's lines of text, and the edges. Any other line must be of the chart's frame."""
    labels, edges = {}, []
    for line in exported("mermaid", *snapshots).splitlines():
        if node := re.fullmatch(r' +(\w+)[(\[]+"([^"`%]*)"[)\]]+:::\w+', line):
            parts = re.sub("</?[bi]>", "", node[2]).split("<br>")
            assert "<" not in "".join(parts)
            labels[node[1]] = [html.unescape(re.sub(r"#\d+;", r"&\g<0>", p)) for p in parts]
        elif edge := re.fullmatch(r" +(\w+) ([-=]\S+) (\w+)", line):
            edges.append((labels[edge[1]][:2][-1], edge[2], labels[edge[3]][:2][-1]))
        else:
            frame = r'flowchart LR|subgraph \w+\["[^"`%<]*"]|direction LR|end|(classDef|style) .*'
            assert re.fullmatch(frame, line.strip())
    return list(labels.values()), edges


def test_every_format_has_a_media_type_and_a_suffix():
    assert set(MEDIA_TYPES) == set(SUFFIXES) == set(get_args(ExportFormat))


@pytest.mark.parametrize("format", [format for format in FORMATS if format != "html"])
def test_a_question_is_written_before_the_next_is_read(format):
    waiting = iter([snapshot(worked_example()), pending()])

    assert any("Is it so?" in piece for piece in render(format, waiting))
    assert len(list(waiting)) == 1


def test_json_lines_give_the_same_result_again():
    line = json.loads(exported("jsonl", snapshot(worked_example())))

    assert derived(line) == derived(worked_example())


def test_an_empty_selection_is_a_valid_file():
    assert exported("jsonl") == ""
    assert exported("csv").startswith('"collection","question_id"')
    assert table() == []
    assert len(graph()) == 0
    assert chart() == ([["No questions"]], [])


def test_a_question_with_no_result_is_not_lost():
    [row], [node] = table(pending()), nodes(graph(pending()), "Question")

    assert (row["status"], row["claim_id"], row["outcome"]) == ("pending", "", "")
    assert (node["question_id"], node["status"], "answer" in node) == ("later", "pending", False)
    assert chart(pending()) == ([["Is it so?", "(No answer yet)"]], [])


def test_one_id_in_two_collections_stays_two_questions():
    one, other = (snapshot(worked_example(collection=name)) for name in "ab")

    assert Counter(row["collection"] for row in table(one, other)) == {"a": 9, "b": 9}
    assert len(graph(one, other)) == 2 * len(graph(one))
    assert len(chart(one, other)[0]) == 2 * len(chart(one)[0])


def test_graphml_holds_the_whole_graph_with_typed_attributes():
    evidence, result = snapshot(worked_example(gold="NO"))
    read = graph((evidence, result))
    claims = {claim["claim_id"]: claim for claim in nodes(read, "Claim")}

    def into(claim):
        return {
            (edge["relationship"], edge["proof_edge"]): sorted(
                read.nodes[premise]["claim_id"] for premise in read.predecessors(bundle)
            )
            for bundle, _, edge in read.in_edges(uid("c", evidence.question.uid, claim), data=True)
        }

    assert {id: claim["weight"] for id, claim in claims.items()} == weights(result)
    assert (claims["r"]["traces"], json.loads(claims["r"]["models"])) == (2, {"big": 2})
    assert (claims["answer:YES"]["rank"], claims["answer:NO"]["rank"]) == (1, 2)
    assert into("yes") == {("SUPPORTS", True): ["r"], ("SUPPORTS", False): ["s"]}
    assert into("r") == {("SUPPORTS", True): ["f", "g"]}
    assert into("no") == {("SUPPORTS", False): ["g"], ("DEFEATS", False): ["d"]}
    headline = read.nodes[evidence.question.uid]
    assert (headline["answer"], headline["tied"], headline["outcome"]) == ("YES", False, "wrong")
    assert read.out_degree(evidence.question.uid) == 2


def test_a_dropped_bundle_supports_nothing():
    circle = snapshot(question(trace("X", "g; f < g; x < f"), trace("X", "f; g < f; x < g")))
    read = graph(circle)

    [dropped] = [b for b, _, kind in read.edges(data="relationship") if kind == "DROPPED"]
    assert read.nodes[dropped]["dropped"] is True
    read.remove_node(dropped)
    assert nx.is_directed_acyclic_graph(read)


def test_csv_has_a_row_for_each_claim_with_the_headline():
    evidence, result = snapshot(worked_example(gold="YES"))
    rows = table((evidence, result))

    assert {row["claim_id"]: float(row["weight"]) for row in rows} == weights(result)
    assert {(row["answer"], row["outcome"]) for row in rows} == {("YES", "right")}
    proof = {row["claim_id"] for row in rows if row["in_strongest_proof"] == "true"}
    assert proof == {"answer:YES", "yes", "r", "f", "g"}


def test_claims_say_where_they_come_from_and_whether_they_decide():
    known = snapshot(question(trace("X", "f; g; x < f+g"), context="Claim f."))
    rows = {row["claim_id"]: row for row in table(known)}
    claims = {node["claim_id"]: node for node in nodes(graph(known), "Claim")}

    for found in (rows, claims):
        assert (found["f"]["source"], found["f"]["passages"]) == ("context", '["Claim f."]')
        assert (found["g"]["source"], found["g"]["passages"]) == ("model", "[]")
        assert not found["x"].get("source")
    assert (claims["f"]["decisive"], claims["f"]["rejected"]) == (True, False)


def test_a_barred_answer_is_not_shown_as_the_consensus():
    evidence, result = snapshot(question(trace("X", "f; x < f")))
    result.answer, result.answers[0].barred = None, True
    next(claim for claim in result.claims if claim.id == "f").rejected = True

    titles = {label[0] for label in chart((evidence, result))[0]}
    assert titles == {"Answer, barred", "Conclusion", "Fact, rejected", "Is it so?"}
    assert {row["in_strongest_proof"] for row in table((evidence, result))} == {"false"}


def test_the_docs_list_every_column():
    page = (Path(__file__).parents[3] / "docs/querying.md").read_text()

    assert set(re.findall(r'attr.name="(\w+)"', exported("graphml"))) <= set(
        re.findall(r"`(\w+)`", page)
    )


def test_csv_does_not_repeat_a_long_question_in_every_row():
    rows = table(snapshot(worked_example(question="word " * 1000)))

    assert {len(row["question"]) for row in rows} == {300}


def test_mermaid_draws_each_answers_proof_and_its_defeats():
    labels, edges = chart(snapshot(worked_example()))

    assert ["Consensus", "YES", "share 0.871", "weight 0.21, 3 traces"] in labels
    assert ["Is it so?", "(8 of 9 claims shown)"] in labels
    assert {edge for edge in edges if edge[1] != "-.-"} == {
        ("Claim f.", "==>", "AND"),
        ("Claim g.", "==>", "AND"),
        ("AND", "==>", "Claim r."),
        ("Claim r.", "==>", "Claim yes."),
        ("Claim yes.", "==>", "YES"),
        ("Claim g.", "-->", "Claim no."),
        ("Claim no.", "-->", "NO"),
        ("Claim d.", "-.-x|defeats|", "Claim no."),
    }


def test_a_huge_question_stays_within_what_mermaid_draws(caplog):
    steps = [f"s{n} < " + "+".join(f"s{m}" for m in range(max(0, n - 12), n)) for n in range(70)]
    dense = trace("X", ";".join(steps))
    for step in dense["dag"]["nodes"]:
        step["text"] = "|" * 500
    huge = snapshot(question(dense))
    labels, edges = chart(huge)

    assert len(edges) <= MAX_EDGES
    assert len(exported("mermaid", huge)) <= MAX_CHARACTERS
    assert ["Is it so?", "(40 of 71 claims shown)"] in labels
    assert ["4 not shown"] in labels
    assert not caplog.records


def test_too_many_questions_for_mermaid_are_written_with_a_warning(caplog):
    labels, _ = chart(*[snapshot(worked_example())] * 60)

    assert sum(label[0] == "Consensus" for label in labels) == 60
    assert re.search(r"the first \d\d of its 60 questions", caplog.text)


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text(text):
    said = saying(text)
    [row] = [row for row in table(said) if row["claim_id"] == "f"]
    [node] = [node for node in nodes(graph(said), "Claim") if node["claim_id"] == "f"]

    for claim in (row, node):
        assert claim["text"] == claim["question_id"] == text
        assert json.loads(claim["models"]) == {text: 1}
    assert ["Fact", " ".join(text.split()), "weight 1, 1 trace"] in chart(said)[0]


@pytest.mark.parametrize("magic", ["$$x$$", "fa:fa-car", r"a\nb", "direction TB", "www.a.org"])
def test_mermaid_does_not_act_on_words_in_a_label(magic):
    [shown] = [label[1] for label in chart(saying(magic))[0] if label[0] == "Fact"]

    assert magic not in shown
    assert shown.replace("\u2060", "") == magic


def test_control_characters_are_spelled_out():
    said = saying("a\x01b\x1b[0m")

    assert r"a\x01b\x1b[0m" in [node["text"] for node in nodes(graph(said), "Claim")]
    assert r"a\x01b\x1b[0m" in [label[1] for label in chart(said)[0]]


def test_a_formula_in_a_question_is_not_run():
    row = next(row for row in table(saying("=cmd|x!A1")) if row["claim_id"] == "f")

    assert {row[c] for c in ("question_id", "question", "text", "answer_text")} == {"'=cmd|x!A1"}


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1+1", "-1\n=A1", "@A1", "\tx", "\rx", "\0x", "  =A1", "＝A1"]
)
def test_formulas_become_text_in_cells_and_headers(text):
    assert list(csv_lines([text], [{text: text}])) == [f'"\'{text}"\r\n'] * 2


def test_other_values_keep_their_kind():
    row = {"a": -3, "b": -0.5, "c": "-2.5", "d": True, "e": None, "f": ["é", 1], "g": "a;=b"}

    assert list(csv_lines([*row], [row]))[1] == '-3,-0.5,"-2.5","true","","[""é"", 1]","a;=b"\r\n'
