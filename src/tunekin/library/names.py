"""From what a person types, a path or some words, to tracks."""

import os
import unicodedata
from pathlib import Path

from tunekin.audio import EXTENSIONS
from tunekin.errors import TunekinError
from tunekin.library.records import Track
from tunekin.library.schema import PRESENT
from tunekin.library.store import Store, StrPath

_LISTED_CANDIDATES = 10


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation: "Björk's" gives "bjorks"."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    if not letters.isascii():
        letters = "".join(char for char in letters if not "\u0300" <= char <= "\u036f")
    kept = (
        char if unicodedata.category(char)[0] in "LMN" else " "
        for char in letters
        if char not in "'\u2019"
    )
    return " ".join("".join(kept).split())


def words_of(path: Path, artist: str, title: str) -> str:
    """What a track can be found by. Without a title, its file's name stands in."""
    return f" {fold(f'{artist} {title or path.stem}')} "


def locate(path: StrPath) -> Path:
    """The path as the library stores it: absolute, with links to folders resolved."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111  Path's own raises on "~nobody".
    if os.path.isdir(path):  # noqa: PTH112  Path's own raises on words too long for a name.
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent), path.name)


def below(path: Path) -> tuple[str, tuple[bytes, ...]]:
    """An SQL condition, with its parameters, for a path and everything under it."""
    name, separator = os.fsencode(path), os.fsencode(os.sep)
    stem = name.removesuffix(separator)
    after = stem + bytes([separator[0] + 1])
    return "(path = ? OR (path > ? AND path < ?))", (name, stem + separator, after)


def spellings(path: StrPath) -> list[Path]:
    """The stored paths that a typed one may mean: either Unicode form, or a link's target."""
    here = locate(path)
    forms = [Path(unicodedata.normalize(form, str(here))) for form in ("NFC", "NFD")]  # type: ignore[arg-type]
    return list(dict.fromkeys([here, *forms, Path(os.path.realpath(here))]))


def at(store: Store, path: StrPath) -> list[Track]:
    """The present tracks of a file, or of all files under a folder, in order of path."""
    for spelling in spellings(path):
        where, parameters = below(spelling)
        sql = f"SELECT id FROM tracks WHERE {where} AND +state = {PRESENT} ORDER BY path, start"
        if ids := [row[0] for row in store.db.execute(sql, *parameters)]:
            return store.tracks(ids)
    return []


def search(store: Store, text: str, limit: int, *, whole_words: bool = False) -> list[Track]:
    """Tracks whose artist and title hold all the words, in alphabetical order."""
    words = fold(text).split()[:32]
    if not words and text.strip():
        return []
    where = "".join(" AND instr(words, ?)" for _ in words)
    sql = f"SELECT id FROM tracks WHERE state = {PRESENT}{where} ORDER BY words, id LIMIT ?"
    patterns = [f" {word} " if whole_words else word for word in words]
    return store.tracks([row[0] for row in store.db.execute(sql, *patterns, limit)])


def resolve(store: Store, query: StrPath) -> Track:
    """The one track that a path or some words mean. A file outside the library has id 0."""
    text, path = os.fspath(query), locate(query)
    if not text.strip():
        raise TunekinError("No track was named; give a path, or words from artist and title.")
    is_file = os.path.isfile(path)  # noqa: PTH113
    if is_file or path.suffix.lower() in EXTENSIONS:
        tracks = at(store, path)
        if len(tracks) > 1:
            raise _ambiguous(f"{text} holds several tracks; name one by its title", tracks)
        if tracks and (not is_file or _unchanged(store, tracks[0])):
            return tracks[0]
        if is_file:
            from tunekin.library.reading import describe

            return describe(path)
        raise TunekinError(f"There is no file {text}; check the path.")
    tracks = search(store, text, 1000, whole_words=True) or search(store, text, 1000)
    if not tracks:
        store.filled()
        raise TunekinError(f'No file or track matches "{text}"; try fewer words, or a path.')
    wanted = fold(text)
    exact = [t for t in tracks if wanted in (fold(t.title or t.path.stem), fold(t.name))]
    tracks = exact or tracks
    if len({track.audio for track in tracks}) > 1:
        raise _ambiguous(f'"{text}" matches several tracks; add words, or give a path', tracks)
    return tracks[0]


def _unchanged(store: Store, track: Track) -> bool:
    from tunekin.library.walking import stamp

    stored = store.db.value("SELECT stamp FROM tracks WHERE id = ?", track.id)
    return track.span is not None or stored == stamp(track.path.stat())


def _ambiguous(message: str, tracks: list[Track]) -> TunekinError:
    shown = (f"{track.name}  ({track.path})" for track in tracks[:_LISTED_CANDIDATES])
    lines = ["  " + line.replace("\n", " ") for line in shown]
    more = ["  and more"] if len(tracks) > _LISTED_CANDIDATES else []
    return TunekinError("\n".join([f"{message}:", *lines, *more]))
