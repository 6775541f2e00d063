"""`consensus` commands as processes of their own, and only these are ever killed.

They are forked from one that has imported torch, which would otherwise take most of the time.
"""

import multiprocessing
import os
import sys
import time

from reasoning_consensus.cli import main
from reasoning_consensus.store.database import Database

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload([__name__, "reasoning_consensus.api.app", "sentence_transformers"])
PATIENCE = 900  # seconds; it only keeps a broken run from hanging


def until(holds, pause=0.05):
    deadline = time.monotonic() + PATIENCE
    while not (value := holds()):
        assert time.monotonic() < deadline, "Nothing has happened for too long."
        time.sleep(pause)
    return value


def adopt(environment, folder):
    """A fork has the environment of the first one's time."""
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)


class Command:
    def __init__(self, line, environment, folder):
        self._writes = FORKS.Value("i", 0, lock=False)
        self._files = [folder / f"{time.time_ns()}.{name}" for name in ("out", "err")]
        for file in self._files:
            file.touch()
        arguments = (line, environment, folder, self._files, self._writes)
        self._process = FORKS.Process(target=_run, args=arguments, daemon=True)
        self._process.start()

    @property
    def writes(self):
        """The transactions that it has begun in order to write."""
        return self._writes.value

    @property
    def is_running(self):
        return self._process.is_alive()

    @property
    def out(self):
        return self._files[0].read_text()

    @property
    def err(self):
        return self._files[1].read_text()

    def reach(self, writes):
        until(lambda: self.writes >= writes or not self.is_running, pause=0.002)
        assert self.is_running, f"It ended before its fault.\n{self.err}"

    def wait(self):
        until(lambda: not self.is_running)
        return self._process.exitcode

    def kill(self):
        self._process.kill()
        self.wait()

    def stop(self):
        self._process.terminate()
        return self.wait()


def _run(line, environment, folder, files, writes):
    adopt(environment, folder)
    for number, file in enumerate(files, start=1):
        os.dup2(os.open(file, os.O_WRONLY), number)
    write = Database.write

    def counted(db, work):
        writes.value += 1
        return write(db, work)

    Database.write = counted
    sys.argv = ["consensus", *line.split()]
    main()
