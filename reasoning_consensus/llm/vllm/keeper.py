"""The parent of a managed server, which stops it however the run ends, `kill -9` included.

Run as `keeper.py LOCK GRACE PROGRAM [ARGUMENT]...` in a session of its own, with a pipe for its
input. The pipe's end or SIGTERM stops the server, and SIGINT does so with no grace. It exits only
once every process under it is gone. It imports nothing of the package, to start fast.
"""

import ctypes
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import psutil
from filelock import FileLock, Timeout

_POLL_SECONDS = 0.05
_PR_SET_CHILD_SUBREAPER = 36


def stop_session(leader: int, out_of_grace: Callable[[], bool]) -> None:
    """Stop what `leader` started, and return once it is all gone."""
    warned: set[psutil.Process] = set()
    while living := _followers(leader):
        for process in living:
            with suppress(psutil.Error):
                if out_of_grace():
                    process.kill()
                elif process not in warned:
                    process.terminate()
        warned |= living
        time.sleep(_POLL_SECONDS)


def _followers(leader: int) -> set[psutil.Process]:
    """A descendant may leave the session, and an orphan is no longer a descendant."""
    family = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if os.getsid(pid) == leader:
                member = psutil.Process(pid)
                family |= {member, *member.children(recursive=True)}
    return {process for process in family if process.pid != leader and _is_living(process)}


def _is_living(process: psutil.Process) -> bool:
    """A process reads as a zombie while its other threads are still freeing its memory."""
    try:
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.Error:
        return False


def _keep(lock_file: str, grace: str, *command: str) -> int:
    """Returns the server's exit status, as a shell would."""
    signals: set[int] = set()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, _: signals.add(number))
    if sys.platform == "linux":  # adopt the server's orphans, wherever they went
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    owner = os.getppid()

    def still_wanted() -> bool:
        closed, _, _ = select.select([sys.stdin], [], [], _POLL_SECONDS)
        return not (closed or signals) and os.getppid() == owner  # its forks share the pipe

    # A killed run loses its own lock at once. This one lasts until its server has left the GPU.
    lock = FileLock(lock_file)
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if not still_wanted():
                return 0
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    while server.poll() is None and still_wanted():
        pass
    deadline = time.monotonic() + float(grace)
    stop_session(os.getpid(), lambda: signal.SIGINT in signals or time.monotonic() > deadline)
    status = server.wait()
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:  # the adopted
            pass
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(_keep(*sys.argv[1:]))
