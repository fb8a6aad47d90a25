"""Feature blocks of files, written for other programs."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np

from tunekin.errors import TunekinError, check_choice
from tunekin.features.catalog import BLOCKS, VERSION
from tunekin.library.files import replacing
from tunekin.library.reading import patience
from tunekin.library.records import Floats, Progress, quiet
from tunekin.library.status import Skipped
from tunekin.library.tables import write_csv
from tunekin.library.walking import Walker
from tunekin.library.workers import Pool

Arrays = dict[str, Floats]


def extract(
    sources: Sequence[Path],
    output: Path,
    blocks: Sequence[str] = (),
    *,
    whole: bool = False,
    jobs: int | None = None,
    progress: Progress = quiet,
) -> tuple[int, list[Skipped]]:
    """Writes a row for each file. Returns the number of rows, and the files that were skipped."""
    kind, names = output.suffix.lower(), list(dict.fromkeys(blocks or BLOCKS))
    if kind not in _WRITERS:
        raise TunekinError(f"Cannot tell the format of {output}; end it in .npz, .csv or .json.")
    if not output.parent.is_dir():
        raise TunekinError(f"There is no folder {output.parent} to write in; check the path.")
    for name in names:
        check_choice("block", name, BLOCKS)
    skipped: list[Skipped] = []
    rows: list[tuple[Path, Arrays]] = []
    paths = list(_files(sources, skipped))
    with Pool(jobs) as pool:

        def submit(path: Path) -> Future[Arrays]:
            seconds = patience(path.stat().st_size, whole)
            return pool.submit(_arrays, path, names, whole, kind == ".npz", seconds=seconds)

        for done, (path, future) in enumerate([(path, submit(path)) for path in paths]):
            progress("Listening", done, len(paths))
            try:
                rows.append((path, future.result()))
            except TunekinError as error:
                skipped.append(Skipped(path, str(error)))
    if not rows:
        why = f"{skipped[0].path}: {skipped[0].reason}" if skipped else "no music was found"
        raise TunekinError(f"Nothing could be analysed ({why}); check the files.")
    _WRITERS[kind](output, rows, names)
    return len(rows), skipped


def _files(sources: Sequence[Path], skipped: list[Skipped]) -> Iterator[Path]:
    for source in sources:
        if source.is_dir():
            walker = Walker(
                [source.resolve()], (), lambda path, why: skipped.append(Skipped(Path(path), why))
            )
            yield from (Path(file.path) for file in walker.walk(source.resolve()))
        elif source.is_file():
            yield source
        else:
            raise TunekinError(f"There is no file {source}; check the path.")


def _arrays(path: Path, names: Sequence[str], whole: bool, segments: bool) -> Arrays:
    from tunekin.features.analysis import analyze

    analysis = analyze(path, whole=whole)
    arrays = {name: analysis.blocks[name] for name in names}
    if segments:
        arrays["segment_start"] = analysis.starts
        arrays |= {f"segment_{n}": analysis.segments[n] for n in names if n in analysis.segments}
    return arrays


def _write_npz(output: Path, rows: list[tuple[Path, Arrays]], names: list[str]) -> None:
    counts = [len(arrays["segment_start"]) for _, arrays in rows]
    saved: dict[str, Any] = {
        "version": VERSION,
        "path": [str(path) for path, _ in rows],
        "segment_row": np.repeat(np.arange(len(rows)), counts),
    } | {f"{name}_columns": BLOCKS[name] for name in names}
    for name in rows[0][1]:
        parts = [arrays[name] for _, arrays in rows]
        saved[name] = np.stack(parts) if name in names else np.concatenate(parts)
    with replacing(output) as draft, draft.open("wb") as file:
        np.savez(file, **saved)


def _decimals(values: Floats) -> list[float]:
    """The shortest decimals that give these float32 back."""
    return [float(text) for text in values.astype(str)]


def _write_csv(output: Path, rows: list[tuple[Path, Arrays]], names: list[str]) -> None:
    header = ["path", *(f"{name}.{column}" for name in names for column in BLOCKS[name])]
    lines = ([path, *_decimals(np.hstack([row[name] for name in names]))] for path, row in rows)
    write_csv(output, header, lines)


def _write_json(output: Path, rows: list[tuple[Path, Arrays]], names: list[str]) -> None:
    """A record at a time: as objects, one file's values take 200 KB."""
    with replacing(output) as draft, draft.open("w", encoding="ascii") as file:
        for number, (path, arrays) in enumerate(rows):
            blocks = {n: dict(zip(BLOCKS[n], _decimals(arrays[n]), strict=True)) for n in names}
            file.write((",\n" if number else "[") + json.dumps({"path": str(path)} | blocks))
        file.write("]\n")


_WRITERS = {".npz": _write_npz, ".csv": _write_csv, ".json": _write_json}
