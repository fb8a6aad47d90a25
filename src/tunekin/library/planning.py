"""Comparing the folders with the library, to find the files that a scan has to read."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tunekin.errors import TunekinError
from tunekin.library import ledger, names
from tunekin.library.models import change
from tunekin.library.reading import Reading
from tunekin.library.records import Progress
from tunekin.library.schema import MISSING, OUTDATED, PRESENT, REPLACED
from tunekin.library.store import Store, StrPath
from tunekin.library.walking import Walker, extension


@dataclass
class Plan:
    todo: list[Reading] = field(default_factory=list)
    unchanged: int = 0
    barred: dict[str, str] = field(default_factory=dict)
    """The reason for each path that could not even be listed."""


def choose_folders(store: Store, given: Iterable[StrPath], whole: bool | None) -> dict[Path, bool]:
    """The folders to scan, and whether whole. Both are remembered.

    A new folder is read as the one above it is, and naming it undoes `forget` within it.
    """
    known, paths = store.known_folders(), []
    for folder in given:
        paths.append(path := names.locate(folder))
        if not os.fspath(folder) or not (path in known or path.exists()):
            raise TunekinError(f"There is no folder {folder}; check the path.")
        if extension(path.name) == ".cue" and path.is_file():
            raise TunekinError(f"{folder} is a cue sheet; scan its folder, and it is read too.")
    if not paths and not known:
        raise TunekinError("The library knows no folder yet; run `tunekin scan DIR` on your music.")
    named = set(paths)
    inner = [folder for folder in known if not named.isdisjoint(folder.parents)]
    chosen = {
        path: next((known[p] for p in (path, *path.parents) if p in known), False)
        if whole is None
        else whole
        for path in paths + inner or known
    }
    with store.db.transaction() as db:
        for path, is_whole in chosen.items():
            if path not in known:
                where, parameters = names.below(path)
                db.execute(f"DELETE FROM forgotten WHERE {where}", parameters)
            if is_whole != known.get(path):
                db.execute("REPLACE INTO folders VALUES (?, ?)", (os.fsencode(path), is_whole))
    return chosen


def plan(store: Store, folders: dict[Path, bool], progress: Progress) -> Plan:
    """Also marks the tracks whose files are gone, and those whose files are back."""
    result = Plan()
    forgotten = {os.fsdecode(path) for (path,) in store.db.execute("SELECT path FROM forgotten")}
    walker = Walker(list(store.known_folders()), forgotten, result.barred.__setitem__)
    stored: dict[bytes, tuple[bytes, int, int, bool]] = {}
    skipped: dict[bytes, int | None] = {}
    for folder in folders:
        where, parameters = names.below(folder)
        sql = f"SELECT path, state, stamp, whole FROM tracks WHERE {where} AND +state != {REPLACED}"
        stored.update((row[0], row) for row in store.db.execute(sql, *parameters))
        sql = f"SELECT path, iif(retry OR version != ?, NULL, stamp) FROM skipped WHERE {where}"
        skipped.update(store.db.execute(sql, ledger.judge(store), *parameters))
    back = []
    for folder in sorted(folders, key=lambda folder: (not folders[folder], folder)):
        whole = folders[folder]
        for count, file in enumerate(walker.walk(folder), 1):
            path = os.fsencode(file.path)
            _, state, stamp, was_whole = stored.pop(path, (path, OUTDATED, 0, False))
            hopeless = skipped.pop(path, None) == file.stamp
            usable = stamp == file.stamp and state != OUTDATED
            if usable and state == MISSING:
                back.append(path)
            if usable and was_whole >= whole:
                result.unchanged += 1
            elif usable or not hopeless:
                result.todo.append(Reading(file, whole))
            if count % 1000 == 0:
                progress("Looking for music", count, 0)
    gone = [path for path, state, _, _ in stored.values() if state == PRESENT]
    if gone or back:
        with change(store), store.db.transaction() as db:
            sql = "UPDATE tracks SET state = ? WHERE path = ? AND +state = ?"
            db.executemany(sql, ((MISSING, path, PRESENT) for path in gone))
            db.executemany(sql, ((PRESENT, path, MISSING) for path in back))
    with store.db.transaction() as db:
        db.executemany("DELETE FROM skipped WHERE path = ?", ((path,) for path in skipped))
        for name, reason in result.barred.items():
            ledger.skip(store, name, reason)
    return result
