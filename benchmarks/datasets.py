"""The labelled clips under data/ (see docs/benchmarks/README.md), and their cached analyses."""

import csv
import pickle
from collections.abc import Callable
from pathlib import Path

from tunekin.features.analysis import Analysis, analyze
from tunekin.features.catalog import VERSION

DATA = Path("data")
CACHE = Path("scratch/benchmarks")
EMOTIONS = (
    "amazement solemnity tenderness nostalgia calmness power joyful_activation tension sadness"
)


def cached(name: str, compute: Callable):
    path = CACHE / f"{name}.pickle"
    if not path.exists():
        result = pickle.dumps(compute())
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(result)
    return pickle.loads(path.read_bytes())


def rows(name: str, split: str = "") -> list[dict]:
    """The table of "4q" or "emotify", with `path` as a path that can be opened."""
    with (DATA / f"{name}.csv").open(encoding="utf-8") as table:
        chosen = [row for row in csv.DictReader(table) if split in ("", row["split"])]
    return [row | {"path": DATA / name / row["path"]} for row in chosen]


def analyses(name: str) -> list[Analysis]:
    """A default analysis of each of `rows(name)`."""
    return cached(f"{name}-{VERSION}", lambda: [analyze(row["path"]) for row in rows(name)])


def debian() -> list[Path]:
    """The full-length tracks. Each one's folder is named after its package."""
    return sorted((DATA / "debian").glob("*/*"))
