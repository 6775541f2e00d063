"""The command's process. What is tuned here would not be a library's to tune."""

import atexit
import gc
import os
import sys


def tune() -> None:
    # Imports and ingests make many objects and little garbage: the default collects far too often.
    gc.set_threshold(100_000)
    # torch takes the interpreter's lock back after every operation, and would wait 5 ms for it.
    sys.setswitchinterval(0.0005)


def _import_driver() -> None:
    """It would import pandas wherever that is installed: a second that no command needs."""
    sys.modules["pandas"] = None  # type: ignore[assignment]
    import neo4j  # noqa: F401

    del sys.modules["pandas"]


def run() -> None:
    tune()
    status = None

    @atexit.register  # before any other, so it runs after them all
    def leave() -> None:
        """Taking torch's modules apart would cost seconds."""
        if isinstance(status, int) and "torch" in sys.modules:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)

    _import_driver()
    from reasoning_consensus.cli import main

    try:
        main()
    except SystemExit as end:
        status = end.code
        raise


if __name__ == "__main__":
    run()
