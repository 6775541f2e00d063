"""Time the ingest of recorded traces against embedding their distinct step texts alone.

The files go into one new store in turn, so the first meets a server that Java has yet to compile.
"""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.report import Row, file_arguments, print_rows
from benchmarks.scratch import scratch_store, start_command
from benchmarks.timing import seconds
from reasoning_consensus import Consensus
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER


def measure(store: Consensus, path: Path, limit: int | None) -> Row:
    """The command's time includes loading the model, and the baseline's does not."""
    from sentence_transformers import SentenceTransformer

    arguments = ["ingest", str(path), f"--collection={path.stem}"]
    arguments += [f"--limit={limit}"] * bool(limit)
    ingest = seconds(lambda: start_command(store, *arguments).wait())
    lines = list(store.export(collection=path.stem))
    assert all(line["result"]["status"] == "done" for line in lines)
    dags = [trace["dag"] for line in lines for trace in line["traces"] if trace.get("dag")]
    texts = sorted({step["text"] for dag in dags for step in dag["nodes"]})
    model = SentenceTransformer(DEFAULT_EMBEDDER, local_files_only=True)
    model.encode(texts[:64])
    embedding = seconds(lambda: model.encode(texts))
    return {
        "file": path.name,
        "questions": len(lines),
        "texts": len(texts),
        "ingest_s": ingest,
        "embedding_s": embedding,
        "ratio": ingest / embedding,
    }


def main(argv: Sequence[str] | None = None) -> None:
    parser = file_arguments(__doc__)
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N questions")
    arguments = parser.parse_args(argv)
    with scratch_store() as store:
        store.demo()
        rows = [measure(store, path, arguments.limit) for path in arguments.files]
    print_rows(rows, arguments.json)


if __name__ == "__main__":
    main()
