"""What the library holds."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from tunekin.library.schema import MISSING, OUTDATED, PRESENT
from tunekin.library.store import Store


@dataclass(frozen=True)
class Skipped:
    path: Path
    reason: str


@dataclass(frozen=True)
class ModelStatus:
    created: float
    summary: str


@dataclass(frozen=True)
class Status:
    library: Path
    folders: list[Path]
    tracks: int
    missing: int
    outdated: int
    """Tracks that wait for a scan, because the features have changed."""
    labels: int
    answers: int
    triplets: int
    features: str
    """The version of the features."""
    models: dict[str, ModelStatus | None]
    """By kind; None where the library uses what Tunekin ships."""
    skipped: list[Skipped]


def skipped(store: Store) -> list[Skipped]:
    rows = store.db.execute("SELECT path, reason FROM skipped ORDER BY path")
    return [Skipped(Path(os.fsdecode(path)), reason) for path, reason in rows]


def status(store: Store) -> Status:
    def count(state: int) -> int:
        return int(store.db.value("SELECT count(*) FROM tracks WHERE state = ?", state))

    def model(number: int) -> ModelStatus | None:
        sql = "SELECT created, meta FROM models WHERE number = ?"
        for created, meta in store.db.execute(sql, number).fetchall():
            return ModelStatus(created, json.loads(meta).get("summary", ""))
        return None

    setup, given = store.setup(), store.owner.counts()
    return Status(
        library=store.folder,
        folders=list(store.known_folders()),
        tracks=count(PRESENT),
        missing=count(MISSING),
        outdated=count(OUTDATED),
        labels=given["labels"],
        answers=given["answers"],
        triplets=given["triplets"],
        features=setup.version,
        models={kind: model(number) for kind, number in setup.models.items()},
        skipped=skipped(store),
    )
