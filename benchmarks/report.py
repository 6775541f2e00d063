"""What the benchmarks share: the count behind an F1, their arguments and their table."""

import argparse
import json
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

Row = Mapping[str, str | float]


@dataclass
class Tally:
    right: int = 0
    predicted: int = 0
    labelled: int = 0

    def add(self, predicted: Set[object], labelled: Set[object]) -> None:
        self.right += len(predicted & labelled)
        self.predicted += len(predicted)
        self.labelled += len(labelled)

    def scores(self) -> dict[str, float]:
        return {
            "precision": self.right / max(1, self.predicted),
            "recall": self.right / max(1, self.labelled),
            "f1": 2 * self.right / max(1, self.predicted + self.labelled),
        }


def file_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    return parser


def print_rows(rows: Sequence[Row], as_json: bool) -> None:
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    print("".join(f"{heading:>15}" for heading in rows[0]))
    for row in rows:
        print("".join(f"{v:>#15.3g}" if isinstance(v, float) else f"{v:>15}" for v in row.values()))
