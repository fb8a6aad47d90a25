"""Export to open formats, and import of what the owner gave into another library."""

import os
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TypeVar, cast, get_args

import numpy as np

from tunekin.errors import TunekinError
from tunekin.library.core import Library
from tunekin.library.files import expanded, replacing
from tunekin.library.given import as_text
from tunekin.library.matching import PathMatcher
from tunekin.library.names import locate
from tunekin.library.owner import Answer, Label, Triplet, Verdict
from tunekin.library.records import Progress, quiet, tag_key
from tunekin.library.store import StrPath
from tunekin.library.tables import NoHeaderError, Row, iter_table, weight, write_csv
from tunekin.library.tagging.sources import IMPORT

T = TypeVar("T")

# Each table's columns that name a track, and its other ones. Beside each of the first stands a
# column NAME_audio, with the key that finds the track wherever it has moved.
_TABLES = {
    "labels": (("path",), ("tag", "verdict", "source", "time")),
    "answers": (("first", "second", "odd"), ("time",)),
    "triplets": (("anchor", "closer", "farther"), ("weight", "source")),
}
_COMPUTED = ("tracks.csv", "tags.csv", "vectors.npy")


@dataclass
class Imported:
    """What was new to the library."""

    labels: int = 0
    answers: int = 0
    triplets: int = 0
    waiting: int = 0
    """Tracks that the library lacks. What was said about them is kept until they are scanned."""
    unmatched: list[str] = field(default_factory=list)


def export(
    library: Library, folder: StrPath, *, force: bool = False, progress: Progress = quiet
) -> dict[str, int]:
    """Writes the tables and the vectors, and returns the number of rows in each file."""
    folder = expanded(folder)
    for name in (*(f"{table}.csv" for table in _TABLES), *_COMPUTED):
        if (folder / name).exists() and not force:
            raise TunekinError(f"{folder / name} exists; name a new folder, or add --force.")
    if folder.is_file():
        raise TunekinError(f"{folder} is a file; name a folder to export to.")
    folder.mkdir(parents=True, exist_ok=True)
    known = library.db.execute("SELECT audio, path FROM tracks ORDER BY state DESC, id DESC")
    paths = {audio: os.fsdecode(path) for audio, path in known}
    owner = library.owner
    given: dict[str, Sequence[tuple[object, ...]]] = {
        "labels": [(x.audio, x.tag, x.verdict, x.source, x.time) for x in owner.labels()],
        "answers": [(x.first, x.second, x.odd, x.time) for x in owner.answers()],
        "triplets": owner.triplets(),
    }
    counts = {}
    for table, (tracks, others) in _TABLES.items():
        n = len(tracks)
        rows = ([*(paths.get(str(a), "") for a in r[:n]), *r[n:], *r[:n]] for r in given[table])
        write_csv(folder / f"{table}.csv", [*tracks, *others, *_keys(tracks)], rows)
        counts[f"{table}.csv"] = len(given[table])
    if len(library):
        counts |= dict.fromkeys(_COMPUTED, _export_computed(library, folder, progress))
    return counts


def _keys(columns: Iterable[str]) -> list[str]:
    return [f"{column}_audio" for column in columns]


def _export_computed(library: Library, folder: Path, progress: Progress) -> int:
    """Row i of each file is the same track."""
    snapshot = library.filled()
    ids = snapshot.ids
    columns = ("path", "audio", "artist", "title", "album", "duration", "start", "stop")
    listed = [library.column(name, ids) for name in columns]
    paths = listed[0] = list(map(str, listed[0]))

    def scores() -> Iterator[list[object]]:
        for done, (path, track_id) in enumerate(zip(paths, ids, strict=True)):
            progress("Exporting", done, len(ids))
            yield [path, *snapshot["scores"][track_id].astype(float).round(4).tolist()]

    tracks_file, tags_file, vectors_file = (folder / name for name in _COMPUTED)
    write_csv(tracks_file, columns, zip(*listed, strict=True))
    write_csv(tags_file, ["path", *(tag.name for tag in snapshot.setup.vocabulary)], scores())
    with replacing(vectors_file) as draft, draft.open("wb") as file:
        np.save(file, snapshot["vectors"][ids])
    return len(ids)


def import_(library: Library, source: StrPath) -> Imported:
    """Adds the labels, answers and triplets of an exported folder, or of one of its tables, all
    or nothing. What the library already holds is not added again."""
    source = expanded(source)
    files = [source]
    if source.is_dir():
        files = [file for table in _TABLES if (file := source / f"{table}.csv").exists()]
        if not files:
            raise TunekinError(f"{source} has no labels.csv, answers.csv or triplets.csv.")
    reader = _Reader(library, files[0].parent)
    for file in files:
        reader.read(file)
    owner, result = library.owner, reader.result
    if result.unmatched and not (reader.labels or reader.answers or reader.triplets):
        raise TunekinError(f"No row matches the library ({result.unmatched[0]}); scan first.")
    with owner.db.transaction():
        before = owner.labels()
        owner.add_labels(reader.labels)
        result.labels = len(_added(owner.labels(), before, lambda x: (x.audio, x.tag, x.verdict)))
        # A spreadsheet rounds the times, so they are compared by the second.
        answers = _added(
            reader.answers, owner.answers(), lambda x: (x.first, x.second, x.odd, round(x.time))
        )
        for answer in answers:
            owner.add_answer(answer)
        triplets = _added(reader.triplets, owner.triplets(), lambda x: x[:4])
        owner.add_triplets(triplets)
    result.answers, result.triplets = len(answers), len(triplets)
    result.waiting = len(reader.waiting)
    return result


def _added(new: Iterable[T], old: Iterable[T], key: Callable[[T], Hashable]) -> list[T]:
    """The items of `new` beyond those of `old`. Repeats count."""
    spare, added = Counter(map(key, old)), []
    for item in new:
        spare[key(item)] -= 1
        if spare[key(item)] < 0:
            added.append(item)
    return added


class _Reader:
    def __init__(self, library: Library, folder: Path) -> None:
        self.labels: list[Label] = []
        self.answers: list[Answer] = []
        self.triplets: list[Triplet] = []
        self.waiting: set[str] = set()
        self.result = Imported()
        self._library, self._folder = library, folder
        self._ids = library.ids()
        self._audios = library.column("audio", self._ids)
        self._present = set(self._audios)

    @cached_property
    def _whole_files(self) -> dict[str, str]:
        paths, starts = (self._library.column(name, self._ids) for name in ("path", "start"))
        tracks = zip(paths, self._audios, starts, strict=True)
        return {str(path): audio for path, audio, start in tracks if start is None}

    @cached_property
    def _matcher(self) -> PathMatcher[str]:
        return PathMatcher(self._whole_files, self._folder)

    def read(self, file: Path) -> None:
        table, rows = _recognise(file)
        name = as_text(locate(file))
        for row in rows:
            columns = _TABLES[table][0]
            audios = list(takewhile(bool, (self._audio(file, row, one) for one in columns)))
            if len(audios) < len(columns):
                continue
            if table == "labels":
                self.labels.append(_label(row, audios[0], IMPORT + name))
                continue
            a, b, c = audios
            if table == "answers":
                # Without a time, the row's number keeps repeated answers apart, and in order.
                self.answers.append(Answer(a, b, c, row.number("time", row.index)))
            else:
                source = row["source"] if row["anchor_audio"] else name
                self.triplets.append(Triplet(a, b, c, weight(row), source))

    def _audio(self, file: Path, row: Row, column: str) -> str:
        """The track by its key; else by its path. Where the key says that it is other audio, only
        the very same path will do, as when it was ripped again."""
        key, path = row[f"{column}_audio"], row[column]
        if key in self._present:
            return key
        if found := self._whole_files.get(path) if key else self._matcher.find(path):
            return found
        if key:
            self.waiting.add(key)
        elif path:
            reason = self._matcher.explain(path)
            self.result.unmatched.append(f"{file.name}, row {row.index}: {reason}")
        else:
            raise row.error(f"{column} is empty; fill it in or delete the row")
        return key


def _recognise(file: Path) -> tuple[str, list[Row]]:
    """Which of the tables a file is, by its header, and its rows."""
    for table, (tracks, others) in _TABLES.items():
        required = (*tracks, "tag") if table == "labels" else tracks
        with suppress(NoHeaderError):
            return table, list(iter_table(file, required, (*others, *_keys(tracks))))
    raise TunekinError(
        f"{file} has no header with path,tag or first,second,odd or anchor,closer,farther; "
        "a table of path,tags goes to `tunekin train tags --labels`."
    )


def _label(row: Row, audio: str, table: str) -> Label:
    verdict = row["verdict"].lower() or "given"
    if verdict not in get_args(Verdict):
        raise row.error(f"the verdict {verdict!r} is none of {', '.join(get_args(Verdict))}")
    if not tag_key(row["tag"]):
        raise row.error("tag is empty; fill it in or delete the row")
    # Only corrections have no source. A given label without one would take a correction's place.
    source = (row["source"] or table) if verdict == "given" else ""
    return Label(audio, row["tag"], cast(Verdict, verdict), source, row.number("time", time.time()))
