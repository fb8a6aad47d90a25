"""Takes labels from a table, from folder names or from a playlist, and keeps them as the owner's.

Reading a source again replaces what it gave before.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tunekin.errors import TunekinError
from tunekin.library.core import Library
from tunekin.library.matching import PathMatcher
from tunekin.library.names import locate
from tunekin.library.owner import Label
from tunekin.library.records import tag_key
from tunekin.library.store import StrPath
from tunekin.library.tables import open_text, read_labels

TABLE, FOLDERS, PLAYLIST = "table:", "folders:", "playlist:"
"""How `Label.source` begins. The path follows."""


@dataclass(frozen=True)
class Source:
    """Labels that have been read, and a sentence about each row that matched no track."""

    name: str
    labels: list[Label]
    unmatched: list[str] = field(default_factory=list)


def read_table(library: Library, path: StrPath) -> Source:
    """A `path,tags` table."""
    path = locate(path)
    table = read_labels(path, _audios_by_path(library))
    pairs = ((audio, tag) for audios, tags in table.rows for audio in audios for tag in tags)
    return _source(TABLE, path, pairs, table.unmatched)


def read_folders(library: Library, path: StrPath) -> Source:
    """Each folder directly inside `path` names a tag for all the tracks under it."""
    path = locate(path)
    below = ((track.audio, track.path.parts[len(path.parts) :]) for track in library.at(path))
    pairs = [(audio, _text(parts[0])) for audio, parts in below if len(parts) > 1]
    if not pairs:
        raise TunekinError(
            f"No scanned track lies in a folder inside {path}; scan it first, or name the folder "
            "that holds one folder for each tag."
        )
    return _source(FOLDERS, path, pairs, [])


def read_playlist(library: Library, path: StrPath) -> Source:
    """The tracks of an M3U playlist are examples of a tag named like its file."""
    path = locate(path)
    matcher = PathMatcher(_audios_by_path(library), path.parent)
    audios, unmatched = [], []
    for number, line in enumerate(open_text(path), 1):
        if (entry := line.strip()) and not entry.startswith("#"):
            if found := matcher.find(entry):
                audios += found
            else:
                unmatched.append(f"line {number}: {matcher.explain(entry)}")
    if not audios:
        raise TunekinError(
            f"No line of {path} matches the library ({(unmatched or ['it is empty'])[0]}); "
            "give an M3U playlist of scanned tracks."
        )
    return _source(PLAYLIST, path, ((audio, _text(path.stem)) for audio in audios), unmatched)


def keep(library: Library, sources: Iterable[Source]) -> None:
    """Stores the sources' labels for this and every later training, all or none.

    Labels of tracks that are out of reach now (an unplugged drive) could not be matched, so
    those stay.
    """
    with library.owner.db.transaction():
        stored = library.owner.labels()
        present = set(library.column("audio"))
        for source in sources:
            away = [one for one in stored if one.source == source.name and one.audio not in present]
            library.owner.add_labels([*away, *source.labels], replacing=source.name)


def drop(library: Library, path: StrPath) -> None:
    """Forgets the labels that a table, folder or playlist gave. Its file may be gone."""
    stored = {label.source for label in library.owner.labels() if label.verdict == "given"}
    named = stored & {kind + _text(locate(path)) for kind in (TABLE, FOLDERS, PLAYLIST)}
    if not named:
        known = ", ".join(sorted(name.partition(":")[2] or name for name in stored))
        raise TunekinError(f"No labels came from {path}; the sources are: {known or 'none'}.")
    for name in named:
        library.owner.add_labels([], replacing=name)


def _audios_by_path(library: Library) -> dict[Path, list[str]]:
    """A file with a cue sheet holds several tracks."""
    library.filled()
    ids = library.ids()
    audios: dict[Path, list[str]] = {}
    for path, audio in zip(library.column("path", ids), library.column("audio", ids), strict=True):
        audios.setdefault(path, []).append(audio)
    return audios


def _source(
    kind: str, path: Path, pairs: Iterable[tuple[str, str]], unmatched: list[str]
) -> Source:
    name = kind + _text(path)
    labels = [Label(audio, tag, "given", name) for audio, tag in pairs if tag_key(tag)]
    if not labels:
        raise TunekinError(f"{path} names no tag; give its tracks some.")
    return Source(name, labels, unmatched)


def _text(path: StrPath) -> str:
    """A file's name may hold bytes that are not text."""
    return str(path).encode(errors="backslashreplace").decode()
