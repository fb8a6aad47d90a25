"""Takes labels from a table, from folder names or from a playlist, and keeps them as the owner's.

Reading a source again replaces what it gave before.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tunekin.errors import TunekinError
from tunekin.library.core import Library
from tunekin.library.given import as_text, audios_by_path
from tunekin.library.matching import PathMatcher
from tunekin.library.names import locate
from tunekin.library.owner import Label
from tunekin.library.records import tag_key
from tunekin.library.store import StrPath
from tunekin.library.tables import open_text, read_labels

TABLE, FOLDERS, PLAYLIST, IMPORT = _KINDS = "table:", "folders:", "playlist:", "import:"
"""How `Label.source` begins. The path follows."""


@dataclass(frozen=True)
class Source:
    """Labels that have been read, and a sentence about each row that matched no track."""

    name: str
    labels: list[Label]
    unmatched: list[str]


def read_table(by_path: dict[Path, list[str]], path: StrPath) -> Source:
    """A `path,tags` table."""
    path = locate(path)
    table = read_labels(path, by_path)
    pairs = ((audio, tag) for audios, tags in table.rows for audio in audios for tag in tags)
    return _source(TABLE, path, pairs, table.unmatched)


def read_folders(library: Library, path: StrPath) -> Source:
    """Each folder directly inside `path` names a tag for all the tracks under it."""
    path = locate(path)
    below = ((track.audio, track.path.parts[len(path.parts) :]) for track in library.at(path))
    pairs = [(audio, as_text(parts[0])) for audio, parts in below if len(parts) > 1]
    if not pairs:
        raise TunekinError(
            f"No scanned track lies in a folder inside {path}; scan it first, or name the folder "
            "that holds one folder for each tag."
        )
    return _source(FOLDERS, path, pairs, [])


def read_playlist(library: Library, matcher: PathMatcher[list[str]], path: StrPath) -> Source:
    """The tracks of an M3U playlist are examples of a tag named like its file."""
    path = locate(path)
    matcher = matcher.starting_at(path.parent)
    audios: list[str] = []
    unmatched, start = [], None
    for number, line in enumerate(open_text(path), 1):
        entry = line.strip()
        if option := re.fullmatch(r"#EXTVLCOPT:start-time=(\d+(\.\d*)?)", entry):
            start = float(option[1])
        elif entry and not entry.startswith("#"):
            if found := matcher.find(entry):
                audios += found if start is None else [_playing_at(library, found, start)]
            else:
                unmatched.append(f"line {number}: {matcher.explain(entry)}")
            start = None
    if not audios:
        raise TunekinError(
            f"No line of {path} matches the library ({(unmatched or ['it is empty'])[0]}); "
            "give an M3U playlist of scanned tracks."
        )
    return _source(PLAYLIST, path, ((audio, as_text(path.stem)) for audio in audios), unmatched)


def add(
    library: Library,
    tables: Sequence[StrPath],
    folders: Sequence[StrPath],
    playlists: Sequence[StrPath],
) -> list[str]:
    """Stores the sources' labels, all or none, and says which of their rows matched no track.

    Such a row may be about a track that was renamed or is on an unplugged drive. So where there
    are any, the tracks that the source no longer names keep their labels.
    """
    if not (tables or folders or playlists):
        return []
    by_path = audios_by_path(library) if tables or playlists else {}
    sources = [read_table(by_path, path) for path in tables]
    sources += [read_folders(library, path) for path in folders]
    if playlists:
        matcher = PathMatcher(by_path, Path())
        sources += [read_playlist(library, matcher, path) for path in playlists]
    with library.owner.db.transaction():
        stored = library.owner.labels()
        present = set(library.column("audio"))
        for source in sources:
            reached = {one.audio for one in source.labels} if source.unmatched else present
            away = [one for one in stored if one.source == source.name and one.audio not in reached]
            library.owner.add_labels([*away, *source.labels], replacing=source.name)
    return [row for source in sources for row in source.unmatched]


def drop(library: Library, path: StrPath) -> None:
    """Forgets the labels that a table, folder or playlist gave. Its file may be gone."""
    stored = {label.source for label in library.owner.labels() if label.verdict == "given"}
    named = stored & {kind + as_text(locate(path)) for kind in _KINDS}
    if not named:
        known = ", ".join(sorted(name.partition(":")[2] or name for name in stored))
        raise TunekinError(f"No labels came from {path}; the sources are: {known or 'none'}.")
    for name in named:
        library.owner.add_labels([], replacing=name)


def _playing_at(library: Library, audios: list[str], seconds: float) -> str:
    """Of one file's tracks, the one that starts nearest to this time."""
    tracks = library.tracks(library.ids_of(audios))
    return min(tracks, key=lambda track: abs((track.span or (0,))[0] - seconds)).audio


def _source(
    kind: str, path: Path, pairs: Iterable[tuple[str, str]], unmatched: list[str]
) -> Source:
    name = kind + as_text(path)
    labels = [Label(audio, tag, "given", name) for audio, tag in pairs if tag_key(tag)]
    if not labels:
        raise TunekinError(f"{path} names no tag; give its tracks some.")
    return Source(name, labels, [f"{as_text(path.name)}, {row}" for row in unmatched])
