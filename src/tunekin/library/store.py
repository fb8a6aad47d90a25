"""Reading the library: tracks, their features as arrays, and the current models."""

import io
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from tunekin.errors import TunekinError, check_choice
from tunekin.library import schema
from tunekin.library.database import Database, writing
from tunekin.library.files import expanded
from tunekin.library.owner import Owner
from tunekin.library.records import Floats, IdList, Ids, Kind, Model, Segments, Tag, Track
from tunekin.library.schema import PRESENT
from tunekin.library.snapshot import Setup, Snapshot, columns

StrPath = str | os.PathLike[str]
FIELDS = "id path audio duration start stop artist title album genres moods bpm key year".split()  # noqa: SIM905
_LISTED = "json_each(?) AS listed CROSS JOIN"
_DECODE = {
    "path": lambda value: Path(os.fsdecode(value)),
    "genres": lambda value: tuple(value.splitlines()),
    "moods": lambda value: tuple(value.splitlines()),
}


class Store:
    """A library's folder, opened for any number of threads. It is created if need be.

    Wherever `ids` may be left out, it means every present track, in the order of `ids()`.
    """

    def __init__(self, folder: StrPath | None = None) -> None:
        self.folder = expanded(folder or _default_folder()).absolute()
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
        self.owner = Owner(self.folder / "owner.db")
        remedy = "delete it and scan again, which keeps your labels and answers"
        self.db = Database(self.folder / "computed.db", schema.COMPUTED, remedy)
        self._snapshot: Snapshot | None = None
        self._models: dict[int, Model] = {}

    def close(self) -> None:
        self._snapshot = None
        self.db.close()
        self.owner.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __len__(self) -> int:
        return int(self.db.value(f"SELECT count(*) FROM tracks WHERE state = {PRESENT}"))

    def __bool__(self) -> bool:
        return True

    @property
    def revision(self) -> int:
        """Grows whenever tracks or models change: a key for caches."""
        return int(self.db.value("SELECT revision FROM state"))

    def setup(self) -> Setup:
        return Setup.loads(self.db.value("SELECT setup FROM state"))

    def known_folders(self) -> dict[Path, bool]:
        """Each folder that has been scanned, and whether its tracks are read whole."""
        rows = self.db.execute("SELECT path, whole FROM folders ORDER BY path")
        return {Path(os.fsdecode(path)): bool(whole) for path, whole in rows}

    def snapshot(self) -> Snapshot:
        revision, snapshot = self.revision, self._snapshot
        if snapshot is None or snapshot.revision != revision:
            try:
                snapshot = self._snapshot = Snapshot(self.db, self.folder)
            except (FileNotFoundError, ValueError) as error:
                if self.revision != revision:  # A new model has just replaced the file.
                    return self.snapshot()
                raise TunekinError(
                    f"A file of the library at {self.folder} is gone or damaged; "
                    "run `tunekin scan` to make it again."
                ) from error
        return snapshot

    def filled(self) -> Snapshot:
        """The snapshot, for work that needs at least one scan to have been made."""
        snapshot = self.snapshot()
        if not snapshot.rows:
            raise TunekinError("The library is empty; run `tunekin scan DIR` on your music.")
        return snapshot

    def ids(self) -> Ids:
        """The present tracks' ids, ascending."""
        return self.snapshot().ids

    def track(self, track_id: int) -> Track:
        sql = f"SELECT {', '.join(FIELDS)} FROM tracks WHERE id = ? AND state = {PRESENT}"
        rows = self.db.execute(sql, int(track_id)).fetchall() if 0 < track_id < 2**63 else []
        if not rows:
            raise TunekinError(f"No track has the number {track_id}; it may be missing.")
        return _track(*rows[0])

    def tracks(self, ids: IdList | None = None) -> list[Track]:
        return [_track(*row) for row in self._select(FIELDS, ids)]

    def column(self, name: str, ids: IdList | None = None) -> list[Any]:
        """One field of many tracks (any of `Track`'s but `span`), much faster than `tracks`."""
        check_choice("field", name, FIELDS)
        values = [value for (value,) in self._select([name], ids)]
        return list(map(_DECODE[name], values)) if name in _DECODE else values

    def _select(self, fields: Sequence[str], ids: IdList | None, table: str = "tracks") -> Any:
        listed = (self.ids() if ids is None else np.asarray(ids, np.int64)).tolist()
        names = ", ".join(f"{table}.{name}" for name in fields)
        sql = f"SELECT {names} FROM {_LISTED} {table} ON {table}.rowid = listed.value"
        rows = self.db.execute(sql, json.dumps(listed)).fetchall()
        if len(rows) != len(listed):
            raise TunekinError("A track has just left the library; try again.")
        return rows

    def ids_of(self, audios: Iterable[str]) -> Ids:
        """For each `Track.audio`, the first present track that has it, or 0."""
        sql = (
            "SELECT coalesce((SELECT min(id) FROM tracks INDEXED BY tracks_by_audio "
            f"WHERE audio = listed.value AND state = {PRESENT}), 0) FROM json_each(?) AS listed"
        )
        rows = self.db.execute(sql, json.dumps(list(audios)))
        return np.fromiter((value for (value,) in rows), np.int64)

    def having(self, audios: Iterable[str]) -> dict[int, str]:
        """Every present track that has one of these `Track.audio`, copies included, by id."""
        sql = (
            f"SELECT tracks.id, audio FROM {_LISTED} tracks INDEXED BY tracks_by_audio "
            f"ON audio = listed.value WHERE state = {PRESENT}"
        )
        return dict(self.db.execute(sql, json.dumps(list(audios))))

    def batches(self, ids: IdList | None = None, size: int = 2048) -> Iterator[Ids]:
        """`ids` in pieces, for reading features in flat memory."""
        every = self.ids() if ids is None else np.asarray(ids, np.int64)
        return (every[start : start + size] for start in range(0, len(every), size))

    def blocks(self, name: str, ids: IdList | None = None) -> Floats:
        """One block, (tracks, columns). "scores" is the models' score for each tag in
        `vocabulary()`, without the owner's corrections."""
        snapshot = self.filled()
        rows = snapshot.ids if ids is None else np.asarray(ids, np.int64)
        if name == "scores":
            return np.asarray(snapshot["scores"][rows])
        return snapshot["blocks"][rows, columns(snapshot.setup.blocks, name)].astype(np.float32)

    def segments(self, name: str, ids: IdList | None = None) -> Segments:
        """One of the blocks that are kept for each segment."""
        return unpack_segments(self.filled().setup, name, self.packed_segments(ids))

    def packed_segments(self, ids: IdList | None) -> list[tuple[bytes, bytes]]:
        return list(self._select(["starts", "features"], ids, "segments"))

    def vectors(self, ids: IdList | None = None) -> Floats:
        """Vectors whose Euclidean distance is the current one, default or learned."""
        snapshot = self.filled()
        rows = snapshot.ids if ids is None else np.asarray(ids, np.int64)
        return np.asarray(snapshot["vectors"][rows])

    def vocabulary(self) -> list[Tag]:
        """The starter tags and the owner's. One of the owner's replaces its namesake."""
        return list(self.snapshot().setup.vocabulary)

    def model(self, kind: Kind) -> Model | None:
        """The owner's current tagger or distance, if they have one."""
        return self.numbered_model(self.snapshot().setup.models[kind])

    def numbered_model(self, number: int) -> Model | None:
        if not number:
            return None
        model = self._models.get(number)
        if model is None:
            sql = "SELECT arrays, meta, created, tagger FROM models WHERE number = ?"
            [(arrays, meta, *rest)] = self.db.execute(sql, number)
            with np.load(io.BytesIO(arrays), allow_pickle=False) as archive:
                model = Model(dict(archive), json.loads(meta), number, *rest)
            self._models = dict([*self._models.items(), (number, model)][-3:])
        return model


def unpack_segments(setup: Setup, name: str, packed: Sequence[tuple[bytes, bytes]]) -> Segments:
    width, wanted = sum(setup.segments.values()), columns(setup.segments, name)
    offsets = np.cumsum([0, *(len(starts) // 4 for starts, _ in packed)], dtype=np.int64)
    values = np.empty((offsets[-1], setup.segments[name]), np.float32)
    for (_, features), start, stop in zip(packed, offsets, offsets[1:], strict=False):
        values[start:stop] = np.frombuffer(features, "<f2").reshape(-1, width)[:, wanted]
    return Segments(values, offsets, np.frombuffer(b"".join(row[0] for row in packed), "<f4"))


def _track(id: int, path: bytes, audio: str, duration: float, *rest: Any) -> Track:
    start, stop, artist, title, album, genres, moods, *numbers = rest
    span = None if start is None else (start, stop)
    lists = tuple(genres.splitlines()), tuple(moods.splitlines())
    file = Path(os.fsdecode(path))
    return Track(id, file, audio, duration, span, artist, title, album, *lists, *numbers)


def _default_folder() -> StrPath:
    if folder := os.environ.get("TUNEKIN_LIBRARY"):
        return folder
    import platformdirs

    return platformdirs.user_data_path("tunekin", appauthor=False)
