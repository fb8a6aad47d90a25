"""The contest's files (tab-separated, no header), and MagnaTagATune's annotations."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tunekin.errors import TunekinError
from tunekin.library.records import Floats
from tunekin.library.tables import Row, iter_table, open_text

MAX_CELLS = 500_000_000


@dataclass(frozen=True)
class TagTable:
    """A value for each clip and tag. Clips are paths, as they were written."""

    clips: list[str]
    tags: list[str]
    values: Floats


def read_list(path: Path) -> list[str]:
    """The distinct clips of a list. Further columns are ignored."""
    return list(dict.fromkeys(cells[0] for _, cells in _lines(path)))


def read_pairs(path: Path, *, bounded: bool = True) -> TagTable:
    """Lines of `path tag [value]`. Without a value a pair is 1, and a pair not listed is 0.

    A clip alone on its line has no tag. If `bounded`, values must lie in [0, 1].
    """
    clips: dict[str, int] = {}
    tags: dict[str, int] = {}
    pairs = {}
    for number, (clip, *rest) in _lines(path):
        row = clips.setdefault(clip, len(clips))
        if not rest:
            continue
        try:
            [value] = map(float, rest[1:] or ["1"])
        except ValueError:
            value = math.nan
        if not rest[0] or not (0 <= value <= 1 if bounded else abs(value) < 1e38):
            raise TunekinError(
                f"{path}, line {number}: write a path, a tab and a tag, and after another tab "
                f"at most one number{' from 0 to 1' if bounded else ''}."
            )
        pairs[row, tags.setdefault(rest[0], len(tags))] = value
    if not pairs:
        raise TunekinError(f"{path} names no tag; put a tab between each path and its tag.")
    if len(clips) * len(tags) > MAX_CELLS:
        raise TunekinError(f"{path} has over {MAX_CELLS:,} clips x tags; leave out the rare tags.")
    values = np.zeros((len(clips), len(tags)), np.float32)
    values[tuple(np.transpose(list(pairs)))] = list(pairs.values())
    return TagTable(list(clips), list(tags), values)


def write_results(scores: TagTable, thresholds: Floats, affinity: Path, binary: Path) -> None:
    """Both files list every pair."""
    for path, values in (affinity, scores.values), (binary, scores.values >= thresholds):
        with path.open("w", encoding="utf-8", newline="\n") as file:
            for clip, row in zip(scores.clips, values.astype(float).tolist(), strict=True):
                pairs = zip(scores.tags, row, strict=True)
                file.writelines(f"{clip}\t{tag}\t{value:.7g}\n" for tag, value in pairs)


def read_results(*paths: Path) -> tuple[NDArray[np.bool_], Floats, NDArray[np.bool_]]:
    """The truth, affinity and binary files as arrays over the clips and tags of the truth.

    A clip that only the affinity file lists has no true tag.
    """
    truth, affinity, binary = (read_pairs(path, bounded=n != 1) for n, path in enumerate(paths))
    if not set(truth.clips) & set(affinity.clips):
        raise TunekinError(f"{paths[0]} and {paths[1]} share no clip; write their paths alike.")
    clips = list(dict.fromkeys(truth.clips + affinity.clips))
    present, scores, shown = (
        _over(table, clips, truth.tags) for table in (truth, affinity, binary)
    )
    return present >= 0.5, scores, shown >= 0.5


def load_magnatagatune(path: str | os.PathLike[str], top: int | None = None) -> TagTable:
    """`annotations_final.csv`, with all its tags or the `top` commonest.

    Each clip is its `mp3_path`, relative to the unpacked audio. Clips without one are left out.
    """
    clips, rows = [], []
    for row in iter_table(Path(path), ("clip_id", "mp3_path")):
        if clip := row["mp3_path"]:
            cells = annotations(row)
            clips.append(clip)
            rows.append(list(cells.values()))
    if not clips:
        raise TunekinError(f"{path} has no clip with an mp3_path; give annotations_final.csv.")
    tags, values = list(cells), np.array(rows, np.float32)
    kept = np.sort(np.argsort(-values.sum(axis=0), kind="stable")[:top])
    return TagTable(clips, [tags[column] for column in kept], values[:, kept])


def annotations(row: Row) -> dict[str, bool]:
    """Whether a row of `annotations_final.csv` has each tag."""
    cells = {tag: cell for tag, cell in row.cells.items() if tag not in ("clip_id", "mp3_path")}
    if wrong := [tag for tag, cell in cells.items() if cell not in ("0", "1")]:
        raise row.error(f"{wrong[0]} is {cells[wrong[0]]!r}; it must be 0 or 1")
    return {tag: cell == "1" for tag, cell in cells.items()}


def _lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    empty = True
    for number, line in enumerate(open_text(path), 1):
        if line.strip():
            empty = False
            yield number, [cell.strip() for cell in line.rstrip().split("\t")]
    if empty:
        raise TunekinError(f"{path} is empty; list one clip a line.")


def _over(table: TagTable, clips: Sequence[str], tags: Sequence[str]) -> Floats:
    """The table's values for these clips and tags; 0 for those it lacks."""
    rows = {clip: row for row, clip in enumerate(table.clips)}
    columns = {tag: column for column, tag in enumerate(table.tags)}
    places = np.ix_([rows.get(clip, -1) for clip in clips], [columns.get(tag, -1) for tag in tags])
    return np.pad(table.values, (0, 1))[places]
