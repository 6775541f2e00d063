import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.builders import demo_lines, question, stating, trace, worked_example, write_lines


def shown(cli, line, flags=""):
    assert cli(f"ingest {write_lines('in.jsonl', line)}").status == 0
    return cli(f"show q {flags}")


def test_demo_computes_shows_and_says_where_to_look(cli):
    run = cli("demo")

    assert run.status == 0
    assert "4 done, 0 skipped" in run.prose
    assert "Answer B: No, because the notice arrived too late." in run.prose
    assert "score: 4/4" in run.err
    suggested = run.out.split("Another question")[1].splitlines()[0].split("consensus ")[1]
    assert "More traces answer A" in cli(suggested).prose
    assert "0 done, 4 skipped" in cli("demo").prose


def test_ingest_reports_bad_lines_and_discards_and_keeps_the_rest(cli):
    good = question(trace("X", "f; x < f"), trace(None, "x"), choises=["X"])
    write_lines("in.jsonl", good, question({"text": "t"}, id="bad"), question(id="empty"))

    run = cli("ingest in.jsonl --collection tax")

    assert run.status == 2
    assert "in.jsonl, line 2, traces[0].model: is missing" in run.err
    for part in ("1 done", "1 waiting", "1 discarded 1: no verdict", "1 bad line", "choises"):
        assert part in run.prose
    assert cli("list").prose.endswith("q tax X 100% X 1/2 empty tax (waiting) 0/0")
    assert cli("status").prose.endswith("tax 2 1 0 1 0 1/2")


def test_json_is_all_that_goes_to_standard_output(cli):
    write_lines("in.jsonl", worked_example(), worked_example(id="beyond the limit"))

    def result(line):
        return json.loads(cli(f"{line} --json").out)

    assert result("ingest in.jsonl --limit 1 --prior other=7 --top-k 1")["done"] == 1
    assert [len(answer["top_proofs"]) for answer in result("show q")["answers"]] == [1, 1]
    assert [(q["id"], q["answer"]) for q in result("list")] == [("q", "NO")]
    assert result("status")["collections"][0]["traces"] == 4
    assert result("db status")["running"] is True
    assert result("delete q") == {"deleted": 1}


def test_a_prior_for_an_unknown_model_is_pointed_out(cli):
    write_lines("in.jsonl", worked_example())

    warnings = cli("ingest in.jsonl --prior big=2 --prior smal=2").err

    assert ("No trace is by 'smal'" in warnings, "'big'" in warnings) == (True, False)


def test_show_opens_on_one_screen_with_no_weights(cli):
    screen = shown(cli, worked_example()).prose

    assert (
        "Answer YES Support 75% of the vote, 3/4 traces: big ×2, small "
        "Why: the most typical argument, made in full by 2 traces, in the words of big "
        "1. Claim f. f, 3/4 traces, not found in the question "
        "2. Claim g. g, 3/4 traces, not found in the question "
        "3. Claim r. r, 2/4 traces, from 1 + 2 "
    ) in screen
    assert "Step 1 was not found in the question. Rejecting it changes the answer to NO." in screen
    assert "weight" not in screen


def test_show_in_full_draws_each_proof_with_its_attestation(cli):
    dissent, proof = shown(cli, worked_example(), "--full").prose.split("The whole argument")

    assert (
        "[2] Claim r. Reasoning, weight 0.375, in 2/4 traces: big ×2 "
        "inferred from the 2 claims below together in all 2 of them id r "
        "├── [3] Claim f. Fact, weight 0.75, in 3/4 traces: big ×2, small"
    ) in proof
    assert "inferred from the claim below in 2/4 traces: big ×2" in proof
    assert "NO 25% of the vote" in dissent
    assert "UNLESS Claim d. objection raised in 1/4 traces: other" in dissent
    assert "Note" not in dissent
    assert "changes the answer to NO: f Claim f." in proof  # and of course so does its conclusion


@pytest.mark.parametrize(
    ("traces", "words"),
    [
        ([trace("X", "f; x < f"), trace(None, "x")], "Few traces were scored, only 1 of 2"),
        ([trace(None, "x")], "No trace could be scored"),
        ([trace("X", "f; x < f"), trace("Y", "f; y < f")], "X and Y are tied"),
        ([trace("X", "x")], "given with no reason"),
        ([trace("X", "f; g; r < f+g; x < r"), trace("X", "f; h; r < f; x < r+h")], "stitched"),
        ([trace("X", "; ".join(["s0", *(f"s{i + 1} < s{i}" for i in range(20))]))], "continued"),
        ([], "no traces yet"),
    ],
)
def test_show_says_what_to_beware_of(cli, traces, words):
    assert words in shown(cli, question(*traces), "--full --top 1").prose


def test_show_keeps_the_layout_of_code_and_the_spaces_of_literals(cli):
    line = question(trace("'a  b'", "f; x < f")) | {"question": "def f():\r\n\treturn g()"}

    lines = [text.rstrip() for text in shown(cli, line).out.splitlines()]

    assert lines[1:3] == ["Question  def f():", "              return g()"]
    assert "Answer    'a␣␣b'" in lines


def test_show_reads_an_earlier_revision(cli):
    shown(cli, question(trace("X", "f; x < f")))
    now = shown(cli, question(trace("Y", "f; y < f"), trace("Y", "f; y < f")))

    then = cli("show q --revision 1")

    assert ("revision 2 of 2" in now.prose, "Answer Y" in now.prose) == (True, True)
    assert ("revision 1 of 2" in then.prose, "Answer X" in then.prose) == (True, True)


def test_markup_and_control_codes_are_shown_as_text(cli):
    text = "[red]a[/bold] :smile: \x1b[2J\x9b\u202e"
    line = question(stating(text, model=text, answer=text), collection=text) | {"question": text}

    outputs = [shown(cli, line).out, cli("list").out, cli("status").out, cli("export").out]

    assert outputs[0].count(r"[red]a[/bold] :smile: \x1b[2J\x9b\u202e") >= 4
    assert not any(code in output for output in outputs for code in "\x1b\x9b\u202e")


def test_export_goes_to_a_file_or_to_standard_output(cli):
    shown(cli, worked_example())

    assert cli("export q --format jsonl --output out.jsonl").out == ""

    assert Path("out.jsonl").read_text() == cli("export --collection default").out
    assert json.loads(Path("out.jsonl").read_text())["result"]["answer"] == "YES"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ingest absent.jsonl", "There is no file absent.jsonl"),
        ("ingest in.jsonl --prior big", "not MODEL=VOTE"),
        ("ingest in.jsonl --prior big=-1", "priors.big: Input should be greater than 0"),
        ("ingest in.jsonl --limit 0", "Give 1 or more"),
        ("show nothing", "There is no question 'nothing'"),
        ("show q --revision 0", "has no revision 0"),
        (f"show q --revision {10**20}", "too large a number"),
        ("list --collection typo", "There is no collection 'typo'"),
        ("export --output absent/out.jsonl", "Cannot write absent/out.jsonl"),
        ("delete", "Name the questions to delete"),
        ("delete --collection default", "Add --yes"),
    ],
)
def test_bad_usage_exits_with_2_and_changes_nothing(cli, line, message):
    write_lines("in.jsonl", question())
    cli("ingest in.jsonl")

    run = cli(line)

    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert len(json.loads(cli("list --json").out)) == 1


@pytest.mark.parametrize("arguments", [["--help"], ["show", "q"], ["list"]])
def test_reading_loads_no_torch(store, arguments):
    store.ingest(worked_example())
    command = [sys.executable, "-X", "importtime", "-m", "reasoning_consensus", *arguments]

    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in modules
    assert not modules & {"torch", "sentence_transformers"}


def test_ctrl_c_exits_with_130_and_the_next_run_resumes(cli):
    write_lines("in.jsonl", *demo_lines())
    command = [sys.executable, "-m", "reasoning_consensus", "ingest", "in.jsonl"]

    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell may ignore it
    ) as process:
        next(line for line in process.stderr if line.startswith("Loading"))
        process.send_signal(signal.SIGINT)
        complaints = process.stderr.read()

    assert (process.returncode, complaints.strip()) == (130, "Interrupted. Run it again to resume.")
    assert "Pending: 4 at embed" in cli("status").prose
    assert "4 done" in cli("ingest in.jsonl").prose


@pytest.mark.parametrize(("argument", "status"), [("--help", 0), ("--no-such-flag", 2)])
def test_the_quick_exit_keeps_the_status_the_output_and_exit_handlers(argument, status):
    program = """if True:
        import atexit, sys
        from reasoning_consensus.__main__ import run
        sys.modules["torch"] = None  # as good as loaded
        try:
            run()
        finally:
            atexit.register(print, "handled", end="")
    """
    done = subprocess.run([sys.executable, "-c", program, argument], capture_output=True, text=True)

    assert done.returncode == status
    assert done.stdout.endswith("handled")
    assert "Usage" in done.stdout + done.stderr
