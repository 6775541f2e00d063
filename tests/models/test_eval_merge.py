import asyncio
import json
import re
import shlex
from collections import Counter

import numpy as np
import pytest
from typer.testing import CliRunner

from reasoning_consensus.cli.commands.eval import app
from reasoning_consensus.errors import InputError
from reasoning_consensus.evaluation import merge_quality
from reasoning_consensus.evaluation.labelled import LabelJudge, read_labelled
from reasoning_consensus.llm.chat import RequestFailed
from reasoning_consensus.llm.in_process.cosines import CosineScale
from reasoning_consensus.records.evidence import Comparison, Shown
from tests.support.builders import question, stating, write_lines
from tests.support.scripted import error, says

LEAKS, DRIPS, DRY = "The roof leaks.", "The roof lets rain in.", "The roof is sound."
LABELS = {LEAKS: "wet", DRIPS: "wet", "Water gets in.": "wet", DRY: "dry"}


class FirstLetterEmbedder:
    """Texts are near if they start alike, so "Water gets in." is no candidate."""

    def __init__(self, *_):
        self.scale = CosineScale()

    async def embed(self, texts):
        return np.eye(128, dtype=np.float32)[[ord(text[0]) for text in texts]] * 3


def labelled(*facts):
    """A question with a trace for each fact."""
    traces = [stating(fact) for fact in facts]
    for trace in traces:
        for step in trace["dag"]["nodes"]:
            step["cluster"] = LABELS.get(step["text"], "end")
    return question(*traces)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(merge_quality, "Embedder", FirstLetterEmbedder)
    write_lines("near.jsonl", labelled(LEAKS, LEAKS, DRIPS, DRY))
    write_lines("far.jsonl", labelled(LEAKS, "Water gets in."))


def run(line):
    result = CliRunner().invoke(app, ["merge", *shlex.split(line)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in line else result.stdout


def test_pairs_are_pooled_over_files_and_a_label_alone_merges_nothing():
    report = run("near.jsonl far.jsonl --judge labels --json")
    near, far = report["files"]

    assert (report["precision"], report["recall"], report["f1"]) == (1, 3 / 4, 6 / 7)
    assert (near["file"], near["f1"], near["max_steps_per_request"]) == ("near.jsonl", 1, 3)
    assert (far["f1"], far["requests_per_question"]) == (0, 0)
    assert report["prompt_tokens_per_question"] == near["prompt_tokens_per_question"] / 2 > 100
    assert (report["seeds"], report["unreadable"]) == (1, 0)


def test_full_noise_flips_every_pair():
    report = run("near.jsonl --judge labels --strategy pairwise --noise 1 --json")

    assert (report["precision"], report["recall"]) == (1 / 2, 1)
    assert (report["requests_per_question"], report["max_steps_per_request"]) == (3, 2)


def test_noise_is_a_repeatable_mean_over_seeds():
    first, second = (run("near.jsonl --judge labels --noise 0.3 --json") for _ in range(2))

    assert first == second
    assert first["seeds"] == 10
    assert 0.5 < first["f1"] < 1


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ((LEAKS, DRIPS), {(0, 0): 0.64, (0, 1): 0.36}),
        ((LEAKS, DRY), {(0, 0): 0.32, (0, 1): 0.68}),
    ],
)
def test_a_misplaced_step_joins_another_part_or_else_stands_alone(texts, expected):
    [asked] = read_labelled("near.jsonl", across_types=True)
    comparison = Comparison("partition", tuple(Shown("Fact", text) for text in texts))

    async def verdicts():
        judges = [LabelJudge(asked, 0.2, seed) for seed in range(1000)]
        return Counter([(await j.verify(asked.question, comparison)).parts for j in judges])

    shares = {parts: n / 1000 for parts, n in asyncio.run(verdicts()).items()}
    assert shares == pytest.approx(expected, abs=0.04)


def test_the_builtin_judge_is_the_default_and_asks_nothing():
    report = run("near.jsonl --json")

    assert (report["judge"], report["strategy"]) == ("rules-3", None)
    assert (report["precision"], report["requests_per_question"]) == (1, 0)


def test_a_configured_judge_is_measured_by_its_own_verdicts_and_tokens(llm, tmp_path):
    config = f'[judge]\nmodel = "m"\nendpoint = "{llm.url}"\nstrategy = "pairwise"'
    (tmp_path / "consensus.toml").write_text(config)
    llm.script = lambda seen: says("Hm." if DRIPS in seen.prompt else {"same": True}, usage=(70, 5))

    report = run("near.jsonl --json")

    assert (report["judge"], report["unreadable"]) == ("m (judge-2)", 2)
    assert (report["precision"], report["recall"]) == (1 / 3, 1 / 3)
    assert (report["requests_per_question"], report["prompt_tokens_per_question"]) == (3, 210)
    assert not any(re.search(r"\b(wet|dry)\b", seen.prompt) for seen in llm.seen)
    assert run("near.jsonl --judge labels --json")["strategy"] == "partition"
    assert len(llm.seen) == 3


def test_a_judge_that_fails_gives_no_figures(llm):
    llm.script = lambda seen: error(400, "not today")

    with pytest.raises(RequestFailed, match="not today"):
        run(f"near.jsonl --judge m --endpoint {llm.url}")


def test_a_table_has_a_row_for_each_file_and_one_for_all():
    rows = [line.split() for line in run("near.jsonl far.jsonl --judge labels").splitlines()]

    assert ["near.jsonl", "1", "1.000", "1.000", "1.000"] in [row[:5] for row in rows]
    assert ["all", "2", "1.000", "0.750", "0.857"] in [row[:5] for row in rows]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("near.jsonl --judge labels --noise 1.5", "from 0 to 1"),
        ("near.jsonl --judge labels --noise nan", "from 0 to 1"),
        ("near.jsonl --noise 0.1", "is for --judge labels"),
        ("near.jsonl --judge labels --strategy all", "partition or pairwise"),
        ("near.jsonl --judge builtin --strategy pairwise", "for an LLM judge"),
        ("near.jsonl none.jsonl", "no file none.jsonl"),
    ],
)
def test_bad_arguments_are_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        run(arguments)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no questions"),
        (json.dumps(labelled(LEAKS)) + "\n{", "line 2: is not JSON"),
        (
            json.dumps(question(stating(LEAKS))),
            r"line 1, traces\[0\].dag: step 'f0' has no cluster",
        ),
        (json.dumps(question({"model": "m", "text": "x", "answer": "A"})), "a valid dag"),
        (json.dumps(question(stating(LEAKS) | {"dag": {"nodes": []}})), "one Conclusion"),
    ],
    ids=["empty", "not JSON", "no clusters", "no DAG", "invalid DAG"],
)
def test_a_file_without_labels_is_refused(content, message, tmp_path):
    (tmp_path / "bad.jsonl").write_text(content)

    with pytest.raises(InputError, match=message):
        run("bad.jsonl --judge labels")
