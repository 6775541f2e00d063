"""Time the ingest of recorded traces against embedding their distinct step texts alone."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.report import Row, file_arguments, print_rows
from benchmarks.scratch import scratch_store, start_command
from benchmarks.timing import seconds
from reasoning_consensus import Consensus
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER

_ALONE = """
import json, sys, time
from sentence_transformers import SentenceTransformer
texts, model = json.load(sys.stdin), SentenceTransformer(sys.argv[1], local_files_only=True)
started = time.perf_counter()
model.encode(texts)
print(time.perf_counter() - started)
"""


def measure(store: Consensus, path: Path, limit: int | None) -> Row:
    """Both are whole processes, which load the model. The second ratio charges only ours for it."""
    store.demo()
    arguments = ["ingest", str(path), "--collection=timed", *[f"--limit={limit}"] * bool(limit)]
    ingest = seconds(lambda: start_command(store, *arguments).wait())
    lines = list(store.export(collection="timed"))
    assert all(line["result"]["status"] == "done" for line in lines)
    store.db_stop()
    dags = [trace["dag"] for line in lines for trace in line["traces"] if trace.get("dag")]
    texts = sorted({step["text"] for dag in dags for step in dag["nodes"]})
    started, command = time.perf_counter(), [sys.executable, "-c", _ALONE, DEFAULT_EMBEDDER]
    encoding = float(subprocess.check_output(command, input=json.dumps(texts), text=True))
    embedding = time.perf_counter() - started
    return {
        "file": path.name,
        "texts": len(texts),
        "ingest_s": ingest,
        "embedding_s": embedding,
        "ratio": ingest / embedding,
        "encode_s": encoding,
        "to_encode": ingest / encoding,
    }


def main(argv: Sequence[str] | None = None) -> None:
    parser = file_arguments(__doc__)
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N questions")
    arguments = parser.parse_args(argv)
    rows = []
    for path in arguments.files:
        with scratch_store() as store:
            rows.append(measure(store, path, arguments.limit))
    print_rows(rows, arguments.json)


if __name__ == "__main__":
    main()
