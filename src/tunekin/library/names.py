"""From what a person types, a path or some words, to tracks."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tunekin.audio import EXTENSIONS
from tunekin.errors import TunekinError
from tunekin.library.files import expanded
from tunekin.library.records import Ids, Track
from tunekin.library.schema import PRESENT
from tunekin.library.store import Store, StrPath
from tunekin.library.walking import extension, stamp

_CANDIDATES, _LISTED_CANDIDATES = 1000, 10
# Unicode does not take these letters apart.
_PLAIN = str.maketrans(dict(zip("øłđðıæœþ", [*"olddi", "ae", "oe", "th"], strict=True)))


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation: "Björk's" gives "bjorks"."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    if letters.isascii():
        return " ".join(re.findall("[a-z0-9]+", letters.replace("'", "")))
    kept = (
        char if unicodedata.category(char)[0] in "LMN" else " "
        for char in letters
        if char not in "'\u2019" and not "\u0300" <= char <= "\u036f"
    )
    return " ".join("".join(kept).translate(_PLAIN).split())


def words_of(path: Path, artist: str, title: str) -> str:
    """What a track can be found by. Without a title, its file's name stands in."""
    return f" {fold(f'{artist} {title or path.stem}')} "


def locate(path: StrPath) -> Path:
    """The path as the library stores it: absolute, with links to folders resolved."""
    path = expanded(path)
    if os.path.isdir(path):  # noqa: PTH112  Path's own raises on words too long for a name.
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent), path.name)


def below(path: StrPath) -> tuple[str, tuple[bytes, ...]]:
    """An SQL condition, with its parameters, for a path and everything under it."""
    name, separator = os.fsencode(path), os.fsencode(os.sep)
    stem = name.removesuffix(separator)
    after = stem + bytes([separator[0] + 1])
    return "(path = ? OR (path > ? AND path < ?))", (name, stem + separator, after)


def spellings(path: StrPath) -> Iterator[str]:
    """The stored paths that a typed one may mean: either Unicode form, or a link's target."""
    typed = os.path.abspath(expanded(path))  # noqa: PTH100
    yield typed
    places = [typed, str(locate(path)), os.path.realpath(typed)]
    places += [unicodedata.normalize("NFC", place) for place in places]
    places += [unicodedata.normalize("NFD", place) for place in places]
    yield from list(dict.fromkeys(places))[1:]


def at(store: Store, path: StrPath) -> list[Track]:
    """The present tracks of a file, or of all files under a folder, in order of path."""
    for spelling in spellings(path):
        where, parameters = below(spelling)
        sql = f"SELECT id FROM tracks WHERE {where} AND +state = {PRESENT} ORDER BY path, start"
        if ids := [row[0] for row in store.db.execute(sql, *parameters)]:
            return store.tracks(ids)
    return []


def matching(store: Store, text: str, limit: int = -1, *, whole_words: bool = False) -> Ids:
    """The tracks whose artist and title hold all the words, in alphabetical order."""
    words = fold(text).split()[:32]
    if not words and text.strip():
        return np.empty(0, np.int64)
    where = "".join(" AND instr(words, ?)" for _ in words)
    sql = f"SELECT id FROM tracks WHERE state = {PRESENT}{where} ORDER BY words, id LIMIT ?"
    patterns = [f" {word} " if whole_words else word for word in words]
    return np.fromiter((row[0] for row in store.db.execute(sql, *patterns, limit)), np.int64)


def search(store: Store, text: str, limit: int, *, whole_words: bool = False) -> list[Track]:
    return store.tracks(matching(store, text, limit, whole_words=whole_words))


def resolve(store: Store, query: StrPath) -> Track:
    """The one track that a path or some words mean. A file outside the library has id 0."""
    text = os.fspath(query)
    path = expanded(text)
    if not text.strip():
        raise TunekinError("No track was named; give a path, or words from artist and title.")
    is_file = os.path.isfile(path)  # noqa: PTH113
    if is_file or extension(text) in EXTENSIONS:
        tracks = at(store, query)
        if len(tracks) > 1:
            raise _ambiguous(f"{text} holds several tracks; name one by its title", tracks)
        if tracks and (not is_file or _unchanged(store, tracks[0], path)):
            return tracks[0]
        if is_file:
            return _by_audio(store, locate(path))
        raise TunekinError(f"There is no file {text}; check the path.")
    tracks = (
        _titled(store, fold(text))
        or search(store, text, _CANDIDATES, whole_words=True)
        or search(store, text, _CANDIDATES)
    )
    if not tracks:
        store.filled()
        raise TunekinError(f'No file or track matches "{text}"; try fewer words, or a path.')
    if len({track.audio for track in tracks}) > 1:
        raise _ambiguous(f'"{text}" matches several tracks; add words, or give a path', tracks)
    return tracks[0]


def _titled(store: Store, words: str) -> list[Track]:
    """The tracks whose title, alone or after the artist, is just these folded words."""
    sql = f"SELECT id FROM tracks WHERE state = {PRESENT} AND words GLOB ? ORDER BY words, id"
    ending = store.tracks([row[0] for row in store.db.execute(sql, f"* {words[:1000]} ")])
    return [t for t in ending if words and words in (fold(t.title or t.path.stem), fold(t.name))]


def resolve_all(store: Store, query: StrPath) -> list[Track]:
    if os.fspath(query):
        tracks, is_folder = at(store, query), os.path.isdir(expanded(query))  # noqa: PTH112
        if is_folder and not tracks:
            raise TunekinError(f"No scanned track is in the folder {query}; scan it first.")
        if is_folder or len(tracks) > 1:
            return tracks
    return [resolve(store, query)]


def _unchanged(store: Store, track: Track, path: Path) -> bool:
    stored = store.db.value("SELECT stamp FROM tracks WHERE id = ?", track.id)
    return bool(stored == stamp(path.stat()))


def _by_audio(store: Store, path: Path) -> Track:
    """The stored track that this file is (moved, retagged or linked to), else an outside one."""
    from tunekin.library.reading import describe

    outside = describe(path)
    for track in store.tracks(list(store.having([outside.audio]))):
        if not track.path.exists():
            return replace(track, path=path)
        if track.path.samefile(path):
            return track
    return outside


def _ambiguous(message: str, tracks: list[Track]) -> TunekinError:
    shown = (f"{track.name}  ({track.path})" for track in tracks[:_LISTED_CANDIDATES])
    lines = ["  " + line.replace("\n", " ") for line in shown]
    more = ["  and more"] if len(tracks) > _LISTED_CANDIDATES else []
    return TunekinError("\n".join([f"{message}:", *lines, *more]))
