"""The command's process. What is tuned here would not be a library's to tune."""

import gc
import sys


def run() -> None:
    # Imports and ingests make many objects and little garbage: the default collects far too often.
    gc.set_threshold(100_000)
    # torch takes the interpreter's lock back after every operation, and would wait 5 ms for it.
    sys.setswitchinterval(0.0005)
    from reasoning_consensus.cli import main

    main()


if __name__ == "__main__":
    run()
