"""Which tags go into which fields, and taking them back by the undo log."""

import json
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

import av
import mutagen

from tunekin.audio.file import AudioFile
from tunekin.errors import TunekinError
from tunekin.features.catalog import VOCABULARY
from tunekin.library import scores
from tunekin.library.core import Library, Query
from tunekin.library.database import lock
from tunekin.library.files import remove_drafts
from tunekin.library.owner import Write
from tunekin.library.records import Progress, Track, quiet, tag_key
from tunekin.library.tagwriting.fields import MARKER, Values, open_fields
from tunekin.library.tagwriting.swap import check_replaceable, rewrite

FIELDS = ("genre", "mood", "tags")
_FAULTS = (OSError, ValueError, mutagen.MutagenError, av.FFmpegError, subprocess.SubprocessError)


@dataclass
class Change:
    """One file's changed fields, or the reason why it was left alone."""

    path: Path
    before: Values = field(default_factory=dict)
    after: Values = field(default_factory=dict)
    skipped: str = ""


def write_tags(
    library: Library,
    queries: Sequence[Query] = (),
    *,
    apply: bool = False,
    replace: bool = False,
    progress: Progress = quiet,
) -> list[Change]:
    """Plans, and with `apply` writes, the tags of some tracks or folders, by default of all.

    A field is set if it is empty or holds what Tunekin wrote earlier; with `replace`, always.
    """
    tracks = _chosen(library, queries) if queries else library.tracks(library.filled().ids)
    tracks = list({track.path: track for track in tracks}.values())
    field_of, shown = _field_finder(library), scores.tags(library, tracks, every=False)
    changes = [Change(track.path) for track in tracks]
    with _writing(library, (track.path for track in tracks)) if apply else nullcontext():
        for done, (track, change) in enumerate(zip(tracks, changes, strict=True)):
            progress("Writing tags" if apply else "Reading tags", done, len(tracks))
            wanted: Values = {name: [] for name in FIELDS}
            for tag in next(shown):
                wanted[field_of(tag)].append(tag)
            with _skipping(change):
                _write(library, track, wanted, change, apply=apply, replace=replace)
    return [change for change in changes if change.after or change.skipped]


def undo_tags(
    library: Library, queries: Sequence[Query] = (), *, progress: Progress = quiet
) -> list[Change]:
    """Restores the fields that still hold what Tunekin wrote, newest write first."""
    writes = library.owner.writes()[::-1]
    if queries:
        chosen = _chosen(library, queries)
        audios, paths = {track.audio for track in chosen}, {track.path for track in chosen}
        writes = [
            w for w in writes if w.audio in audios and (w.path in paths or not w.path.exists())
        ]
    changes: dict[Path, Change] = {}
    with _writing(library, (write.path for write in writes)):
        for done, write in enumerate(writes):
            progress("Restoring tags", done, len(writes))
            change = changes.setdefault(write.path, Change(write.path))
            if not change.skipped:  # An older write waits for the newer one to be undone.
                with _skipping(change):
                    _undo(library, write, change)
                    library.owner.remove_write(write.id)
    return [change for change in reversed(changes.values()) if change.after or change.skipped]


def _chosen(library: Library, queries: Sequence[Query]) -> list[Track]:
    found = ([one] if isinstance(one, Track) else library.resolve_all(one) for one in queries)
    return [track for tracks in found for track in tracks]


def _field_finder(library: Library) -> Callable[[str], str]:
    """A tag is a genre or a mood if the owner's files use it as one, or the starter tags do."""
    fields = {tag_key(tag.name): tag.group for tag in VOCABULARY if tag.group in FIELDS}
    tagger = library.model("tags")
    own = set(map(tag_key, tagger.meta["tags"] if tagger else ()))
    for name in ("mood", "genre") if own else ():
        used = {label for labels in library.column(f"{name}s") for label in labels}
        fields |= dict.fromkeys(own.intersection(map(tag_key, used)), name)
    return lambda tag: fields.get(tag_key(tag), "tags")


@contextmanager
def _writing(library: Library, paths: Iterable[Path]) -> Iterator[None]:
    with lock(library.folder / "write-tags.lock", "Another Tunekin is writing the tags of"):
        for folder in {path.resolve().parent for path in paths}:
            with suppress(OSError):
                remove_drafts(folder)
        yield


@contextmanager
def _skipping(change: Change) -> Iterator[None]:
    """A fault in one file is recorded, and does not stop the others."""
    try:
        yield
    except TunekinError as error:
        change.skipped = str(error)
    except _FAULTS as error:
        change.skipped = f"it or its tags cannot be read ({error})"


def _holds(path: Path, audio: str) -> bool:
    with AudioFile(path) as file:
        return file.identity() == audio


def _marked(values: list[str]) -> Values:
    """What a file's marker says that Tunekin wrote."""
    with suppress(ValueError, IndexError, AttributeError):
        marker = json.loads(values[0])
        return {name: marker[name] for name in FIELDS if isinstance(marker.get(name), list)}
    return {}


def _write(
    library: Library, track: Track, wanted: Values, change: Change, *, apply: bool, replace: bool
) -> None:
    if track.span:
        raise TunekinError("it holds several tracks, marked by a cue sheet")
    fields = open_fields(track.path, (*FIELDS, MARKER))
    marked = _marked(fields.get(MARKER))
    after: Values = {}
    for name in FIELDS:
        held, values = fields.get(name), fields.stored(wanted[name])
        ours = held == marked.get(name)
        if held == values or not (values or ours):
            continue
        if replace or ours or not ("".join(held).strip() or name in fields.elsewhere):
            after[name] = values
    if not after:
        return
    before = {name: fields.get(name) for name in after}
    check_replaceable(track.path)
    if any("\ufffd" in text for values in before.values() for text in values):
        raise TunekinError("its tags are not valid UTF-8, so they could not be restored")
    if apply:
        if not _holds(track.path, track.audio):
            raise TunekinError("its audio has changed since the last scan; scan again")
        # The time tells the copies of one recording apart, should they move.
        marker = json.dumps(marked | after | {"time": time.time()})
        copied = {n: v for n, v in fields.copies().items() if n.split()[1] not in after}
        old: Values = before | {name: [] for name in copied} | {MARKER: fields.get(MARKER)}
        new = after | copied | {MARKER: [marker]}
        entry = Write(track.audio, track.path, old, new)
        logged: list[int] = []
        try:
            rewrite(fields, old, new, lambda: logged.append(library.owner.add_write(entry)))
        except TunekinError:  # The swap was not made.
            for entry_id in logged:
                library.owner.remove_write(entry_id)
            raise
    change.before, change.after = before, after


def _undo(library: Library, write: Write, change: Change) -> None:
    fields = open_fields(_find(library, write), write.after)
    held = {name: fields.get(name) for name in write.after}
    after = {name: write.before[name] for name in held if held[name] == write.after[name]}
    # A field that was edited stays, and what remains of our tags in it stays marked as ours.
    left = {
        name: write.after[name]
        for name in FIELDS
        if name in held and held[name] not in (write.before[name], write.after[name])
        if any(tag_key(tag) in tag_key("/".join(held[name])) for tag in write.after[name])
    }
    if left and MARKER in after:
        after[MARKER] = [json.dumps(_marked(after[MARKER]) | left)]
    if after:
        rewrite(fields, {name: held[name] for name in after}, after, lambda: None)
    restored = [name for name in FIELDS if name in after]
    change.path = fields.path
    change.before = {name: held[name] for name in restored} | change.before
    change.after |= {name: after[name] for name in restored}


def _find(library: Library, write: Write) -> Path:
    """The file that was written to, wherever it is now."""
    if write.path.exists() and _holds(write.path, write.audio):
        return write.path
    for path in library.column("path", list(library.having([write.audio]))):
        if path.exists() and open_fields(path, [MARKER]).get(MARKER) == write.after[MARKER]:
            return Path(path)
    raise TunekinError("it is gone; if it was moved, scan its new folder and undo again")
