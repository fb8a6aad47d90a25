"""Changing a model, and keeping the scores and vectors that are derived from it in step.

New matrices are built beside the ones in use, while queries and scans go on. One transaction then
catches up with the scan and switches to the new model and its matrices together.
"""

import io
import json
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from numpy.typing import NDArray

from tunekin.errors import TunekinError, check_choice
from tunekin.library import index
from tunekin.library.batch import DISTANCE, Batch, fresh_setup, vocabulary
from tunekin.library.database import lock, writing
from tunekin.library.matrix import Matrix
from tunekin.library.records import Ids, Kind, Model, Progress
from tunekin.library.schema import OUTDATED
from tunekin.library.snapshot import Setup
from tunekin.library.store import Store

if TYPE_CHECKING:
    from tunekin.library.core import Library


def adopt(library: "Library", kind: Kind, model: Model | None, progress: Progress) -> None:
    check_choice("kind of model", kind, get_args(Kind))
    with _alone(library):
        _switch(library, kind, model and replace(model, number=0), progress)
        _refit(library, progress)


def go_back(library: "Library", kind: Kind, progress: Progress) -> None:
    check_choice("kind of model", kind, get_args(Kind))
    with _alone(library):
        previous = library.setup().previous
        if kind not in previous:
            raise TunekinError(f"There is nothing to go back to; run `tunekin train {kind}` first.")
        _switch(library, kind, library.numbered_model(previous[kind]), progress)
        _refit(library, progress)


def _alone(store: Store) -> AbstractContextManager[None]:
    return lock(store.folder / "models.lock", "Another training is changing", wait=600)


def _refit(library: "Library", progress: Progress) -> None:
    """Until this has run, a distance goes on using the tagger that it was built on."""
    distance = library.model("similarity")
    tagger = library.setup().models["tags"]
    if distance and distance.tagger != tagger:
        refitted = import_module(DISTANCE).refit(library, distance)
        if refitted is not distance:
            _switch(library, "similarity", refitted, progress, remember=False)


def _switch(
    store: Store, kind: Kind, model: Model | None, progress: Progress, *, remember: bool = True
) -> None:
    before = store.filled()
    if model and not model.number:
        model = replace(model, tagger=before.setup.models["tags"])
    matrices: dict[str, Matrix] = {}

    def derive(revised_after: int) -> None:
        sql = f"SELECT group_concat(id) FROM tracks WHERE state != {OUTDATED}"
        if revised_after:
            sql += f" AND revision > {revised_after}"
        ids = np.sort(np.fromstring(store.db.value(sql) or "", np.int64, sep=","))
        done = 0
        for part in store.batches(ids, 1024):
            for name, rows in _derived(store, kind, model, part).items():
                if name not in matrices:
                    matrices[name] = Matrix.like(store.folder, name, rows)
                matrices[name].write(store.folder, part, rows, sync=part[-1] == ids[-1])
            done += len(part)
            progress("Applying the model", done, len(ids))

    try:
        with writing(store.folder):
            derive(0)
        if not matrices:
            raise TunekinError("The library is empty; run `tunekin scan DIR` on your music.")
        with change(store) as setup:
            if store.revision > before.revision:
                derive(before.revision)
            number = _save(store, model)
            if remember and number != setup.models[kind]:
                setup.previous[kind] = setup.models[kind]
            setup.models[kind] = number
            setup.matrices |= matrices
            if kind == "tags":
                setup.vocabulary = vocabulary(model)
    finally:
        _sweep(store)


def _derived(store: Store, kind: Kind, model: Model | None, part: Ids) -> dict[str, NDArray[Any]]:
    batch = Batch.stored(store, part)
    if kind == "tags":
        rows = {"scores": batch.scores(model)}
    elif model and model.tagger != batch.setup.models["tags"]:
        tagger = model.tagger
        rows = index.rows(batch.vectors(model, lambda: batch.scores(store.numbered_model(tagger))))
    else:
        rows = index.rows(batch.vectors(model, lambda: store.blocks("scores", part)))
    if not all(np.isfinite(values).all() for values in rows.values()):
        raise TunekinError("The new model gives values that are not numbers, so it was not kept.")
    return rows


def _save(store: Store, model: Model | None) -> int:
    if model is None or model.number:
        return model.number if model else 0
    arrays = io.BytesIO()
    np.savez(arrays, allow_pickle=False, **model.arrays)
    row = time.time(), model.tagger, json.dumps(model.meta), arrays.getvalue()
    return store.db.execute("INSERT INTO models VALUES (NULL, ?, ?, ?, ?)", *row).lastrowid or 0


def _sweep(store: Store) -> None:
    """Deletes the models and matrices that are no longer used, or that a kill left behind."""
    setup = store.setup()
    used = {matrix.file for matrix in setup.matrices.values()}
    for path in store.folder.glob(f"*-{'[0-9a-f]' * 8}.matrix"):
        if path.name not in used:
            with suppress(OSError):  # Windows keeps a file that is mapped; it goes next time.
                path.unlink()
    distances = setup.models["similarity"], setup.previous.get("similarity", 0)
    with store.db.transaction() as db:
        db.execute(
            "DELETE FROM models WHERE number NOT IN (?, ?, ?3, ?4) "
            "AND number NOT IN (SELECT tagger FROM models WHERE number IN (?3, ?4))",
            (setup.models["tags"], setup.previous.get("tags", 0), *distances),
        )


@contextmanager
def change(store: Store) -> Iterator[Setup]:
    """A transaction that makes a new revision, and saves the setup as its body leaves it."""
    with store.db.transaction() as db:
        setup = store.setup()
        yield setup
        db.execute("UPDATE state SET revision = revision + 1, setup = ?", (setup.dumps(),))


def write_rows(store: Store, setup: Setup, ids: Ids, batch: Batch) -> None:
    """Gives new tracks their rows in every matrix, from the current models."""
    rows = {"blocks": batch.rows(), "scores": batch.current_scores(store)}
    for name, values in (rows | index.rows(batch.current_vectors(store))).items():
        setup.matrices[name].write(store.folder, ids, values)


def prepare(store: Store) -> list[str]:
    """Sets the library up for this version's features, unless it is already.

    Analyses and models of another version, or whose files are damaged, are dropped: their tracks
    are analysed again, and the owner's labels and answers can train the models again.
    Returns the kinds of the models that were dropped.
    """
    fresh = fresh_setup()
    sql = f"SELECT id FROM tracks WHERE state != {OUTDATED} ORDER BY id DESC LIMIT 1"
    with suppress(TunekinError):
        snapshot, last = store.snapshot(), store.db.value(sql) or 0
        if snapshot.setup.version == fresh.version and snapshot.rows > last:
            return []
    with _alone(store):
        empty = {
            "blocks": np.empty((0, sum(fresh.blocks.values())), "<f2"),
            "scores": np.empty((0, fresh.blocks["tags"]), "<f4"),
        } | index.rows(np.empty((0, fresh.blocks["default"]), "<f4"))
        with change(store) as setup:
            dropped = [kind for kind, number in setup.models.items() if number]
            store.db.execute(f"UPDATE tracks SET state = {OUTDATED}")
            store.db.execute("DELETE FROM segments")
            fresh.matrices = {name: Matrix.like(store.folder, name, empty[name]) for name in empty}
            vars(setup).update(vars(fresh))
        _sweep(store)
    return dropped
