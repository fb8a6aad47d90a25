"""Entering files in the library and taking them out: new, moved, copied, retagged or gone."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tunekin import __version__
from tunekin.errors import TunekinError
from tunekin.library import metadata, names
from tunekin.library.batch import Batch, Packed
from tunekin.library.database import lock
from tunekin.library.models import change, write_rows
from tunekin.library.owner import Write
from tunekin.library.reading import Reading
from tunekin.library.records import Track
from tunekin.library.schema import MISSING, OUTDATED, PRESENT, REPLACED
from tunekin.library.store import Store, StrPath

_COLUMNS = (
    "state, path, stamp, audio, whole, revision, duration, start, stop, "
    "artist, title, album, genres, moods, bpm, key, year, words"
)
_MARKS = ", ".join("?" for _ in _COLUMNS.split())


class _Row(NamedTuple):
    id: int
    path: bytes
    state: int
    whole: bool
    revision: int


def scan_lock(store: Store) -> AbstractContextManager[None]:
    return lock(store.folder / "scan.lock", "Another scan is working on")


def _rows(store: Store, audio: str) -> list[_Row]:
    sql = "SELECT id, path, state, whole, revision FROM tracks WHERE audio = ?"
    return [_Row(*row) for row in store.db.execute(sql, audio)]


def _serves(row: _Row, whole: bool) -> bool:
    return row.state != OUTDATED and row.whole >= whole


def analysed(store: Store, reading: Reading) -> frozenset[str]:
    """Which of a file's tracks have a stored analysis that will do, under any path."""
    return frozenset(
        track.audio
        for track in reading.tracks
        if any(_serves(row, reading.whole) for row in _rows(store, track.audio))
    )


def _former(rows: list[_Row], path: bytes) -> _Row | None:
    """The row that this track continues: the one at its path, or one that has lost its file."""
    same = (row for row in rows if row.path == path)
    moved = (
        row
        for row in rows
        if row.state == REPLACED
        or not os.path.exists(row.path)  # noqa: PTH110  These are bytes.
        or _spelling(row.path) == _spelling(path)
    )
    return next(same, None) or next(moved, None)


def _spelling(path: bytes) -> object:
    """Equal for two spellings of a file: through a link, or in another case or Unicode form."""
    try:
        stat = os.stat(path)  # noqa: PTH116
    except OSError:
        return path
    return (stat.st_dev, stat.st_ino) if stat.st_ino and stat.st_nlink == 1 else path


def enter(store: Store, readings: Sequence[Reading]) -> Counter[str]:
    """Stores what was read, all or nothing, and counts the tracks "analysed" and "reused"."""
    counts: Counter[str] = Counter()
    fresh: dict[int, Packed] = {}
    with change(store) as setup:
        revision = store.revision + 1
        for reading in readings:
            path = os.fsencode(reading.file.path)
            store.db.execute("DELETE FROM skipped WHERE path = ?", path)
            if reading.problem:
                skip(store, reading.file.path, reading.problem, reading.file.stamp, reading.retry)
            sql = f"UPDATE tracks SET state = ? WHERE path = ? AND +state IN ({PRESENT}, {MISSING})"
            if reading.tracks:
                store.db.execute(sql, REPLACED, path)
            else:
                store.db.execute(f"{sql} AND stamp != ?", MISSING, path, reading.file.stamp)
            for track in reading.tracks:
                _enter_track(store, reading, _as_owned(store, track), revision, fresh)
                counts["analysed" if track.audio in reading.analyses else "reused"] += 1
            store.db.execute(f"DELETE FROM tracks WHERE path = ? AND +state = {OUTDATED}", path)
        if fresh:
            batch = Batch.fresh(setup, list(fresh.values()))
            write_rows(store, setup, np.fromiter(fresh, np.int64), batch)
    return counts


def _enter_track(
    store: Store, reading: Reading, track: Track, revision: int, fresh: dict[int, Packed]
) -> None:
    path, rows = os.fsencode(reading.file.path), _rows(store, track.audio)
    former = _former(rows, path)
    packed, whole = reading.analyses.get(track.audio), reading.whole
    if packed is None and former and _serves(former, whole):
        whole, revision = former.whole, former.revision
    elif packed is None:
        donor = next(row for row in rows if _serves(row, whole))
        packed, whole = fresh.get(donor.id) or _stored(store, donor.id), donor.whole
    values = (
        *(PRESENT, path, reading.file.stamp, track.audio, whole, revision, track.duration),
        *(track.span or (None, None)),
        *(track.artist, track.title, track.album, "\n".join(track.genres), "\n".join(track.moods)),
        *(track.bpm, track.key, track.year, names.words_of(track.path, track.artist, track.title)),
    )
    if former:
        track_id = former.id
        sql = f"UPDATE tracks SET ({_COLUMNS}) = ({_MARKS}) WHERE id = ?"
        store.db.execute(sql, *values, track_id)
    else:
        sql = f"INSERT INTO tracks ({_COLUMNS}) VALUES ({_MARKS})"
        track_id = store.db.execute(sql, *values).lastrowid or 0
    if packed:
        sql = "INSERT OR REPLACE INTO segments VALUES (?, ?, ?)"
        store.db.execute(sql, track_id, packed.starts, packed.segments)
        fresh[track_id] = packed


def _stored(store: Store, track_id: int) -> Packed:
    # A snapshot taken inside this transaction would be cached under the revision before it.
    blocks = store.setup().matrices["blocks"].map(store.folder)[track_id].tobytes()
    return Packed(blocks, *store.packed_segments([track_id])[0])


def _as_owned(store: Store, track: Track) -> Track:
    """The track without the genres and moods that `write-tags` put in its file."""
    for write in store.owner.writes(track.audio.partition("@")[0]):
        genres, moods = (
            tuple(metadata.without(held, _added(write, name)))
            for name, held in (("genre", track.genres), ("mood", track.moods))
        )
        track = replace(track, genres=genres, moods=moods)
    return track


def _added(write: Write, name: str) -> list[str]:
    return metadata.without(write.after.get(name) or (), write.before.get(name) or ())


def judge(store: Store) -> str:
    """The version of Tunekin that finds a file undecodable. Another may do better."""
    return f"{__version__} {store.setup().version}"


def skip(store: Store, path: str, reason: str, stamp: int = 0, retry: bool = True) -> None:
    text = reason.encode(errors="replace").decode()
    row = os.fsencode(path), stamp, text, retry, judge(store)
    store.db.execute("INSERT OR REPLACE INTO skipped VALUES (?, ?, ?, ?, ?)", *row)


def forget(store: Store, paths: Iterable[StrPath]) -> int:
    count = 0
    with scan_lock(store), change(store):
        for path in paths:
            place = next((p for p in names.spellings(path) if _holds(store, p)), None)
            if place is None:
                raise TunekinError(f"Nothing in the library is at {path}; check the path.")
            where, parameters = names.below(place)
            count += store.db.execute(f"DELETE FROM tracks WHERE {where}", *parameters).rowcount
            for table in ("skipped", "folders", "forgotten"):
                store.db.execute(f"DELETE FROM {table} WHERE {where}", *parameters)
            store.db.execute("INSERT INTO forgotten VALUES (?)", os.fsencode(place))
    return count


def _holds(store: Store, path: str) -> bool:
    where, parameters = names.below(path)
    return any(
        store.db.value(f"SELECT 1 FROM {table} WHERE {where} LIMIT 1", *parameters)
        for table in ("tracks", "skipped", "folders", "forgotten")
    )
