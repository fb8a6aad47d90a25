"""MagnaTagATune's files as people download them (Law and von Ahn, 2009)."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from tunekin.errors import TunekinError
from tunekin.experiments.tagging.files import annotations
from tunekin.learn.triplets import Indices, Reals
from tunekin.library.records import Floats, Progress
from tunekin.library.tables import Row, iter_table, read_table
from tunekin.library.workers import parallel_map

COMPARISONS, ANNOTATIONS = "comparisons_final.csv", "annotations_final.csv"
_IDS, _VOTES, _PATHS = (
    [f"clip{place}_{field}" for place in (1, 2, 3)] for field in ("id", "numvotes", "mp3_path")
)


def comparisons(folder: Path) -> tuple[Indices, Reals, dict[int, str]]:
    """Trios of clip ids, the votes for each as the odd one out, and each clip's path, or ""."""
    trios, votes, paths = [], [], dict[int, str]()
    for row in read_table(folder / COMPARISONS, _IDS + _VOTES, _PATHS):
        trios.append([_whole(row, column) for column in _IDS])
        votes.append([_whole(row, column) for column in _VOTES])
        for clip, column in zip(trios[-1], _PATHS, strict=True):
            paths[clip] = row[column] or paths.get(clip, "")
    return np.array(trios), np.array(votes, float), paths


def tags(folder: Path, clips: Sequence[int]) -> Reals:
    """(clips, tags) of 0 or 1, for the tags that any has, by name. An unlisted clip has none."""
    found: dict[int, list[bool]] = {}
    wanted = set(clips)
    for row in iter_table(folder / ANNOTATIONS, ["clip_id"], ["mp3_path"]):
        if (clip := _whole(row, "clip_id")) in wanted:
            found[clip] = [given for _, given in sorted(annotations(row).items())]
    if not any(map(any, found.values())):
        raise TunekinError(f"{folder / ANNOTATIONS} tags no compared clip; download it again.")
    none = [False] * len(next(iter(found.values())))
    matrix = np.array([found.get(clip, none) for clip in clips])
    return matrix[:, matrix.any(axis=0)].astype(float)


def descriptors(
    folder: Path, paths: Mapping[int, str], jobs: int | None, progress: Progress
) -> dict[int, Floats]:
    """Those of each clip that has audio, in the folders 0 to f here or under mp3/."""
    files = {
        clip: root / path
        for root in (folder / "mp3", folder)
        for clip, path in paths.items()
        if (root / path).is_file()
    }
    described = {}
    distinct = set(files.values())
    for file, values in parallel_map(_describe, distinct, jobs=jobs):
        described[file] = values
        progress("Analysing clips", len(described), len(distinct))
    return {clip: row for clip, file in files.items() if (row := described[file]) is not None}


def _describe(file: Path) -> Floats | None:
    from tunekin.features.analysis import analyze

    try:
        return analyze(file).blocks["descriptors"]
    except TunekinError:  # The download holds three empty files.
        return None


def _whole(row: Row, column: str) -> int:
    if (value := row.number(column)) % 1 or not 0 <= value < 2**31:
        raise row.error(f"{column} {row[column]!r} is not a count; download the file again")
    return int(value)
