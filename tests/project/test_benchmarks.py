import json

import pytest

from benchmarks import agreement, answers, verdicts, weights
from benchmarks.extraction import main
from tests.support.builders import question, trace, write_lines

SENTENCES = [
    "Deeds need seals.",
    "The barn is red.",
    "This deed has no seal.",
    "Therefore, the deed is void.",
    "The answer is (B).",
]


def labelled(number, kind, *premises):
    start = " ".join(SENTENCES).index(SENTENCES[number])
    span = [start, start + len(SENTENCES[number])]
    support = [[str(premise) for premise in premises]] if premises else []
    return {"id": number, "type": kind, "text": "x", "span": span, "support": support}


@pytest.fixture
def path(tmp_path):
    nodes = [
        labelled(0, "Fact"),
        labelled(2, "Fact"),
        labelled(3, "Reasoning", 0, 2),
        labelled(4, "Conclusion", 3),
    ]
    trace = {"text": " ".join(SENTENCES), "answer": "B", "dag": {"nodes": nodes}}
    record = {"question": "Is it valid?", "choices": ["Yes", "No"], "traces": [trace]}
    (tmp_path / "deeds.jsonl").write_text(json.dumps(record) + "\n")
    return str(tmp_path / "deeds.jsonl")


def test_an_edge_from_a_sentence_that_the_labels_dropped_is_wrong(path, capsys):
    main([path, "--json"])
    assert json.loads(capsys.readouterr().out) == [
        {
            "file": "deeds.jsonl",
            "traces": 1,
            "precision": 3 / 4,
            "recall": 1,
            "f1": 6 / 7,
            "chain_f1": 2 / 3,
        }
    ]


def test_prints_a_table(path, capsys):
    main([path])
    row = capsys.readouterr().out.splitlines()[1]
    assert row.split() == ["deeds.jsonl", "1", "0.750", "1.00", "0.857", "0.667"]


def test_a_wrong_weight_is_measured(store, tmp_path):
    line = question(trace("X", "f; x < f"))
    wanted = {"answer": "X", "weights": {"f": 1, "x": 0.75, "answer:X": 1}, "top_proof_scores": [3]}

    row = weights.check_file(store, write_lines(tmp_path / "f.jsonl", line), {"q": wanted})

    assert (row["same_answer"], row["figures"], row["largest_error"]) == (1, 4, 0.25)


def test_verdicts_are_compared_with_the_recorded_ones(tmp_path):
    traces = [{"text": "The answer is 4.", "answer": answer} for answer in ("4.0", "5", None)]

    row = verdicts.score_file(write_lines(tmp_path / "f.jsonl", question(*traces)))

    assert (row["recorded"], row["same_key"]) == (2, 1 / 2)


def test_equal_pairs_are_counted_beside_mismatched_ones(tmp_path):
    pairs = [("3/4", "0.75"), ("0.75", "1/3")]
    lines = [question(*({"answer": answer} for answer in pair)) for pair in pairs]

    rows = answers.score_pairs(write_lines(tmp_path / "f.jsonl", *lines))

    assert [(row["count"], row["joined"], row["same_text"]) for row in rows] == [
        (2, 1, 0),
        (2, 1, 1),
    ]


def test_only_traces_that_end_on_the_gold_number_are_scored(tmp_path):
    texts = ["Die Antwort ist 1.200.", "Antwort: 7, und nicht 1200", "Erst 1200", "Antwort: 7"]
    line = question(*({"model": "m", "text": text} for text in texts), gold="1,200")

    *_, row = answers.score_endings(write_lines(tmp_path / "f.jsonl", line))

    assert (row["traces"], row["right"], row["other"], row["none"]) == (3, 1, 1, 1)


def test_agreement_is_scored_from_raw_text_beside_its_baselines(tmp_path, capsys):
    def saying(text, cluster):
        fact = {"id": 1, "type": "Fact", "text": text, "span": [0, len(text)], "cluster": cluster}
        end = {"id": 2, "type": "Conclusion", "text": "A", "support": [[1]], "cluster": "end"}
        return {"text": f"{text} Answer: A", "answer": "A", "dag": {"nodes": [fact, end]}}

    said = {"Ann signed the deed.": "signed", "The deed was signed by Ann.": "signed"}
    traces = [saying(*pair) for pair in (said | {"Ann never signed the deed.": "not"}).items()]
    path = write_lines(tmp_path / "f.jsonl", question(*traces, choices=["Yes", "No"]))

    agreement.main([str(path), "--json"])

    [row] = json.loads(capsys.readouterr().out)
    assert (row["f1"], row["text_f1"]) == (1, 0)
