"""Results go to stdout, as a table or JSON; messages and progress go to stderr."""

import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tunekin.library.records import Progress, Track

# Control characters, line separators, direction overrides, and bytes of a name that is not UTF-8.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def safe(text: object) -> str:
    """Text that a terminal shows, and cannot take for a command."""
    shown = str(text)
    return shown if shown.isprintable() else re.sub(_UNSAFE, "\ufffd", shown)


def say(message: object) -> None:
    """A message for the person, on stderr."""
    print("\n".join(map(safe, str(message).split("\n"))), file=sys.stderr)


def say_some(heading: str, lines: Sequence[str], most: int = 10) -> None:
    """A heading, and the first few lines under it."""
    more = [f"and {len(lines) - most:,} more"] if len(lines) > most else []
    say("\n  ".join([f"{heading}:", *lines[:most], *more]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def track_row(track: "Track") -> dict[str, Any]:
    """The fields by which every result names a track."""
    row: dict[str, Any] = {"path": track.path, "artist": track.artist, "title": track.title}
    if track.span:
        row["start"], row["end"] = track.span
    return row


def show(rows: Sequence[Mapping[str, Any]], as_json: bool, columns: Sequence[str] = ()) -> None:
    """Prints rows as JSON, or as a table of `columns` (default: all) without the empty ones."""
    if as_json:
        print_json(rows)
    elif rows:
        names = [n for n in columns or rows[0] if any(_cell(row.get(n)) for row in rows)]
        print_table(names, [[row.get(name) for name in names] for row in rows])


def print_json(value: object) -> None:
    """Dataclasses, paths and NumPy values are welcome. The output is ASCII."""
    print(json.dumps(value, indent=2, default=_plain))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """One line a row, never cut short, so that paths can be copied and lines piped."""
    cells = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    numeric = [any(isinstance(row[i], int | float) for row in rows) for i in range(len(header))]
    for number, line in enumerate(cells):
        gaps = [" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)]
        parts = zip(line, gaps, numeric, strict=True)
        text = "  ".join(gap + cell if right else cell + gap for cell, gap, right in parts).rstrip()
        print(f"\x1b[1m{text}\x1b[0m" if number == 0 and sys.stdout.isatty() else text)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    return "" if value is None else safe(value)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _plain(value: Any) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return str(value) if isinstance(value, PurePath) else value.tolist()


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """A `progress` callback that draws a bar with the time left, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield lambda task, done, total: None
        return
    from rich import console, progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    current: dict[str, progress.TaskID] = {}

    def update(task: str, done: int, total: int) -> None:
        if task not in current:
            if current:
                bar.remove_task(current.popitem()[1])
            current[task] = bar.add_task(safe(task), total=total or None)
        bar.update(current[task], completed=done, total=total or None)

    with bar:
        yield update
