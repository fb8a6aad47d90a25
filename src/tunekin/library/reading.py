"""A worker's job: from one file to its tracks and their analyses. It knows no database."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tunekin.errors import TunekinError, UndecodableError, UnreadableError
from tunekin.library import cues, metadata
from tunekin.library.batch import Packed, pack
from tunekin.library.records import Track
from tunekin.library.walking import File

if TYPE_CHECKING:
    from tunekin.audio.file import AudioFile


class Reading(NamedTuple):
    """All that is known of a file so far."""

    file: File
    whole: bool
    tracks: Sequence[Track] = ()
    analyses: Mapping[str, Packed] = {}
    """By `Track.audio`."""
    problem: str = ""
    retry: bool = False
    """Whether the problem may pass by itself."""


def patience(size: int, whole: bool) -> float:
    """The seconds that a file of this many bytes may take before its worker counts as hung."""
    return 60 + size / 1e6 * (10 if whole else 1)


def read(reading: Reading, version: str, known: frozenset[str] | None) -> Reading:
    """Finds the file's tracks, and analyses those whose audio is not `known` (None: none)."""
    from tunekin.audio.file import AudioFile

    if known is not None:
        from tunekin.features import analysis, catalog

        if version != catalog.VERSION:
            raise TunekinError("A worker runs another version of Tunekin; install the same on all.")
    path, analyses, problems, kept = Path(reading.file.path), {}, [], []
    try:
        with AudioFile(path) as audio:
            for track in reading.tracks or _tracks(path, audio, reading.file.cues):
                try:
                    if known is not None and track.audio not in known:
                        result = analysis.analyze(audio, whole=reading.whole, span=track.span)
                        analyses[track.audio] = pack(result)
                    kept.append(track)
                except UndecodableError as error:
                    problems.append(f"{track.title}: {error}" if track.span else str(error))
    except Exception as error:  # Whatever one file does, the scan goes on.
        problem = str(error) if isinstance(error, TunekinError) else f"it failed with {error!r}"
        retry = isinstance(error, UnreadableError | OSError | MemoryError)
        return Reading(reading.file, reading.whole, problem=problem, retry=retry)
    return reading._replace(tracks=kept, analyses=analyses, problem="; ".join(problems))


def describe(path: Path) -> Track:
    """A file outside the library, as one track."""
    from tunekin.audio.file import AudioFile

    with naming(path), AudioFile(path) as audio:
        fields = metadata.track_fields(metadata.read(path))
        return Track(0, path, audio.identity(), audio.duration, **fields)


def _tracks(path: Path, audio: "AudioFile", cue_stamp: int) -> list[Track]:
    identity, duration, fields = audio.identity(), audio.duration, metadata.read(path)
    entries = cues.entries(path, cue_stamp) if cue_stamp else []
    if not entries:
        embedded = cues.parse("\n".join(fields.get("cuesheet", [])))
        entries = embedded.popitem()[1] if len(embedded) == 1 else []
    if entries and entries[-1].start > duration + 2:
        entries = []  # The album has been split, and this is the song that it is named after.
    entries = [entry for entry in entries if entry.start < duration]
    said = [{name: [text] for name, text in entry.fields.items() if text} for entry in entries]
    if len(entries) < 2:
        merged = (said[0] if said else {}) | fields
        return [Track(0, path, identity, duration, **metadata.track_fields(merged))]
    # The file's title names the album, and its BPM and key fit one track at most.
    shared = {name: fields[name] for name in fields.keys() - {"title", "bpm", "key"}}
    starts = [entry.start for entry in entries]
    tracks = []
    for number, (start, stop) in enumerate(zip(starts, [*starts[1:], None], strict=True)):
        merged = {"title": [f"{path.stem} {number + 1:02}"]} | shared | said[number]
        key, length = f"{identity}@{start:.2f}-{stop or duration:.2f}", (stop or duration) - start
        tracks.append(Track(0, path, key, length, (start, stop), **metadata.track_fields(merged)))
    return tracks


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Makes a sentence of the bare reason that the decoder gives."""
    try:
        yield
    except (UndecodableError, UnreadableError) as error:
        raise type(error)(f"Cannot analyse {path}: {error}; check that it plays.") from error
