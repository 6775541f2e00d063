"""The first command that a newcomer runs."""

import shutil
import sys

from reasoning_consensus.cli import summaries
from reasoning_consensus.cli.options import AsJson
from reasoning_consensus.cli.runs import (
    finish,
)
from reasoning_consensus.cli.show import print_result
from reasoning_consensus.cli.terminal import out, stage_progress
from reasoning_consensus.facade import Consensus


def demo(as_json: AsJson = False) -> None:
    """Run the whole pipeline on a few example questions."""
    with Consensus() as store:
        with stage_progress() as progress:
            report = store.demo(progress=progress)
        finish(report, as_json)
        if as_json:
            return
        questions = list(store.list(collection="demo"))
        out.print()
        summaries.print_questions(questions)
        out.print()
        print_result(store.show(questions[0].uid), top=0)
        command = "consensus" if shutil.which("consensus") else sys.argv[0]
        out.print("\nWhere to look next", style="bold")
        for purpose, arguments in {
            "Another question": f"show {questions[1].id} --top 1",
            "The audit page": "serve",
            "The graph in Browser": f"browse {questions[0].id}",
            "Your own traces": "ingest FILE.jsonl",
            "When you are done": "db stop",
        }.items():
            out.print(f"{purpose:<22}{command} {arguments}", soft_wrap=True)
