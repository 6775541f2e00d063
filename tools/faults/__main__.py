"""Run the faults on a Neo4j server of their own, and print a line for each."""

import argparse
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

from reasoning_consensus import Consensus
from tools.faults.disk import enter_namespace, mounted
from tools.faults.faults import ON_A_SMALL_DISK, TIMES
from tools.faults.world import FULL, World

_KEPT = ("CONSENSUS_CACHE", "CONSENSUS_MAVEN_MIRROR")


def main():
    faults = {fault.__name__: fault for fault in TIMES}
    parser = argparse.ArgumentParser(prog="python -m tools.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=faults, default=faults)
    options = parser.parse_args()
    can_mount = enter_namespace()
    untried = [name for name in options.only if faults[name] in ON_A_SMALL_DISK and not can_mount]

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up
    for name in list(os.environ):
        if name.startswith(("NEO4J_", "CONSENSUS_", "RAY_")) and name not in _KEPT:
            del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        home = Path(folder, "home")
        os.environ["CONSENSUS_HOME"] = str(home)
        with mounted(home) if can_mount else nullcontext() as disk:
            try:
                with World(Path(folder), FULL, options.seed, disk) as world:
                    _run(world, [faults[name] for name in options.only if name not in untried])
            finally:
                Consensus().db_stop()
    if untried:
        sys.exit(
            f"NOT RUN: {', '.join(untried)}. This machine cannot make a small filesystem to fill, "
            "which needs Linux, `unshare`, and either root or user namespaces."
        )


def _run(world, faults):
    print(f"Undisturbed: {world.requests} requests, {world.writes} writes", flush=True)
    for fault in faults:
        _repeat(world, fault)
    print(f"The reader's reads: {dict(world.reader.seen)}")


def _repeat(world, fault):
    started, repeated = time.monotonic(), Counter()
    for _ in range(TIMES[fault]):
        with world.trial():
            fault(world)
        repeated.update(role for (role, _), n in world.llm.requests.items() for _ in range(n - 1))
    print(
        f"{fault.__name__}: passed {TIMES[fault]} times in {time.monotonic() - started:.0f} s; "
        f"requests that were cut off and made again: {dict(repeated)}",
        flush=True,
    )


if __name__ == "__main__":
    main()
