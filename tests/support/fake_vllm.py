"""A stand-in for the `vllm` program: a scripted server that records its starts and stops.

    vllm = FakeVllm(tmp_path, "tests.support.players.play")
    monkeypatch.setenv("CONSENSUS_VLLM", str(vllm.path))
    ...
    assert vllm.events() == [("start", "a"), ("stop", "a")]

The script runs in another process, so it must be a module's own function. Faults are asked for
with the `--fake-` flags of `_parse`, in a model's `vllm_args`.
"""

import argparse
import json
import os
import pkgutil
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.scripted import ScriptedServer, error, says

ROOT = Path(__file__).parents[2]


def own_name(seen):
    return f"I am {seen.model}"


def agrees(_):
    return {"same": True}


class FakeVllm:
    def __init__(self, folder, script="tests.support.fake_vllm.own_name"):
        self.path = folder / "bin" / "vllm"
        self.path.parent.mkdir(exist_ok=True)
        self._record = folder / "vllm-events.jsonl"
        self._record.touch()
        command = shlex.join([sys.executable, "-m", __name__, str(self._record), script])
        self.path.write_text(
            f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(ROOT))} exec {command} "$@"\n'
        )
        self.path.chmod(0o755)

    def built_for(self, cuda):
        """Gives its environment a torch for that version of CUDA, or for None."""
        torch = self.path.parents[1] / "lib/python3.12/site-packages/torch"
        torch.mkdir(parents=True, exist_ok=True)
        (torch / "version.py").write_text(f"debug = False\ncuda: Optional[str] = {cuda!r}\n")

    def events(self):
        """Pairs of "start", "stop" or "ignored" (SIGTERM) and a model. A kill leaves no stop."""
        return [(entry["event"], entry["model"]) for entry in self._entries()]

    def starts(self):
        """Each with its `model`, `argv`, `environment`, `pids`, and the processes of earlier
        starts that were still `living` then."""
        return [entry for entry in self._entries() if entry["event"] == "start"]

    def living(self):
        """The ids of the servers and their engines that are not gone."""
        return _living(self._entries())

    def _entries(self):
        return _read(self._record)


def fake_nvidia_smi(folder, monkeypatch, banner):
    program = folder / "nvidia-smi"
    program.write_text(f"#!/bin/sh\necho {shlex.quote(banner)}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


def _read(record):
    return [json.loads(line) for line in record.read_text().split("\n")[:-1]]


def _living(entries):
    living = []
    for pid in (pid for entry in entries for pid in entry.get("pids", [])):
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                living.append(pid)
    return living


def _parse(argv):
    parser = argparse.ArgumentParser(prog="vllm")
    parser.add_argument("command", choices=["serve"])
    parser.add_argument("model")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--reasoning-parser")
    parser.add_argument("--fake-thinks", action="store_true", help="be a reasoning model")
    parser.add_argument("--fake-fail", metavar="TEXT", help="print this and exit, never ready")
    parser.add_argument("--fake-hold", type=Path, help="load until this file exists")
    parser.add_argument("--fake-stubborn", action="store_true", help="ignore SIGTERM")
    return parser.parse_known_args(argv)[0]


def _main(record, script, *argv):
    options, record, script = _parse(argv), Path(record), pkgutil.resolve_name(script)

    def note(event, **details):
        with record.open("a") as file:
            file.write(json.dumps({"event": event, "model": options.model, **details}) + "\n")

    def stop(*_):
        note("ignored" if options.fake_stubborn else "stop")
        if not options.fake_stubborn:
            os._exit(0)

    def answer(seen):
        if seen.headers.get("authorization") != f"Bearer {os.environ['VLLM_API_KEY']}":
            return error(401, "Unauthorized")
        if seen.model != options.model:
            return error(404, f"The model `{seen.model}` does not exist.")
        reply = script(seen)
        switches = seen.body.get("chat_template_kwargs", {})
        if not (options.reasoning_parser and switches.get("enable_thinking", True)):
            return reply
        # A parser takes all for thoughts until the model closes them.
        return says(reply, reasoning="Hm.") if options.fake_thinks else says(None, reasoning=reply)

    # It stands for the child that holds the GPU, and outlives a front end that is killed.
    signal.signal(signal.SIGTERM, signal.SIG_IGN if options.fake_stubborn else signal.SIG_DFL)
    engine = subprocess.Popen(["sleep", "600"], start_new_session=sys.platform == "linux")
    signal.signal(signal.SIGTERM, stop)
    print("Loading weights")
    note(
        "start",
        argv=argv,
        environment={  # not all of it, since the tester's own secrets would be written to a file
            name: value
            for name, value in os.environ.items()
            if name.startswith(("VLLM_", "NEO4J_", "FAKE_"))
        },
        pids=[os.getpid(), engine.pid],
        living=_living(_read(record)),
    )
    if options.fake_fail:
        sys.exit(os.path.expandvars(options.fake_fail))
    while options.fake_hold and not options.fake_hold.exists():
        time.sleep(0.01)
    server = ScriptedServer(answer, options.port)
    server.pages["/v1/models"] = {"data": [{"id": options.model, "owned_by": "vllm"}]}
    server.serve_forever(0.01)


if __name__ == "__main__":
    _main(*sys.argv[1:])
