"""Short ways to write questions and traces."""

import json
from pathlib import Path

from reasoning_consensus.formats.file_format import Replacements, parse_line
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.scoring.derive import derive

SLIP = "So the boxes hold 12 * 7 = 74 pens."


def trace(answer, steps, model="m", text=None):
    """A trace with its DAG and clusters, from steps such as `f; g; r < f+g | h; yes < r ! d`.

    `<` leads the support bundles and `!` the defeats. The last step is the Conclusion.
    """
    nodes = []
    for step in steps.split(";"):
        step, _, defeats = step.partition("!")
        name, _, support = (part.strip() for part in step.partition("<"))
        nodes.append(
            {
                "id": name,
                "type": "Reasoning" if support else "Fact",
                "text": f"Claim {name}.",
                "support": _bundles(support),
                "defeats": _bundles(defeats),
                "cluster": name,
            }
        )
    nodes[-1]["type"] = "Conclusion"
    return {"model": model, "text": text or steps, "answer": answer, "dag": {"nodes": nodes}}


def _bundles(text):
    return [[m.strip() for m in bundle.split("+")] for bundle in text.split("|") if bundle.strip()]


def stating(*facts, answer="YES", model="m"):
    """A trace whose DAG is given but not clustered: each fact supports the conclusion."""
    nodes = [{"id": f"f{i}", "type": "Fact", "text": fact} for i, fact in enumerate(facts)]
    support = [[node["id"] for node in nodes]]
    nodes.append({"id": "c", "type": "Conclusion", "text": "That settles it.", "support": support})
    return {"model": model, "text": " ".join(facts), "answer": answer, "dag": {"nodes": nodes}}


def question(*traces, id="q", **fields):
    return {"id": id, "question": "Is it so?", "traces": list(traces), **fields}


def worked_example(**fields):
    """The example of docs/method.md."""
    return question(
        trace("YES", "f; g; r < f+g; yes < r", model="big"),
        trace("YES", "f; g; r < f+g; yes < r", model="big"),
        trace("YES", "f; s < f; yes < s", model="small"),
        trace("NO", "g; d; no < g ! d", model="other"),
        **fields,
    )


def pens():
    right = "The boxes hold 12 * 7 = 84 pens. Adding the loose ones gives 84 + 16 = 100."
    wrong = f"Multiplication is repeated addition. {SLIP} Adding the loose ones gives 74 + 16 = 90."
    given = [("a", right, "100"), ("b", right, "100"), ("c", wrong, "90")]
    traces = [{"model": model, "text": text, "answer": answer} for model, text, answer in given]
    return question(*traces, id="pens", question="How many are 12 boxes of 7 pens, and 16 more?")


def parsed(line):
    return parse_line(Line("test", 1, line), Replacements())


def derived(line):
    return derive(parsed(line))


def shown(line):
    """As `show` gives it."""
    asked = {"id": "q", "collection": "c", "uid": "q-1", "question": line["question"]}
    rest = {"context": None, "choices": [], "gold": None, "latest_revision": 1}
    return QuestionResult(**dict(derived(line)) | asked | rest | {"revision": 1})


def weights(result):
    return {claim.id: claim.weight for claim in result.claims}


def write_lines(path, *lines):
    Path(path).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def demo_lines():
    path = Path(__file__).parents[2] / "reasoning_consensus/examples/demo.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()]


def asking(choices=(), text="Which is it?", **fields):
    return Question(id="q", collection="c", text=text, choices=tuple(choices), **fields)
