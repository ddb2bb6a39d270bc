"""The real scans that benchmarks run on, in the folder that ``FALX_TEST_DATA`` names."""

import csv
import os
from pathlib import Path

HELD_OUT_FOLD = "4"


def root() -> Path:
    if "FALX_TEST_DATA" not in os.environ:
        raise SystemExit("Set FALX_TEST_DATA to the folder of real scans.")
    return Path(os.environ["FALX_TEST_DATA"])


def held_out(collection: str) -> list[Path]:
    """Return the cases of patients that no shipped model was trained on."""
    with (root() / collection / "labels.csv").open(newline="") as table:
        rows = [row for row in csv.DictReader(table) if row["fold"] == HELD_OUT_FOLD]
    return [root() / collection / row["case"] for row in rows]
