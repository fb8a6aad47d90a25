"""Edits a copy of a music file, verifies the copy, and swaps it in."""

import hashlib
import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import av

from tunekin.errors import TunekinError
from tunekin.library.files import replacing, sync
from tunekin.library.tagwriting.fields import Fields, Values, open_fields, played_fields

_OURS = {"genre", "mood", "tmoo", "tags", "tunekin"}  # as FFmpeg names the fields


def check_replaceable(path: Path) -> None:
    status = path.stat()
    if status.st_nlink > 1:
        raise TunekinError("it has other hard links, so it may be being shared")
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise TunekinError("it is read-only")


def rewrite(fields: Fields, before: Values, after: Values, log: Callable[[], object]) -> None:
    """Sets fields that hold `before` to `after`. `log` is called just before the swap."""
    path = fields.path
    check_replaceable(path)
    status = path.stat()
    with replacing(path) as draft:
        _copy(path, draft)
        edited = open_fields(draft, after, fields.kind)
        found = {name: edited.get(name) for name in after}
        for name, values in after.items():
            edited.set(name, values)
        edited.save()
        _verify(
            open_fields(path, after, fields.kind), open_fields(draft, after, fields.kind), after
        )
        _restore_attributes(path, draft, status)
        sync(draft)  # The slow part goes first, so that the last check is just before the swap.
        log()
        if found != before or _stamp(path.stat()) != _stamp(status):
            raise TunekinError("another program changed it meanwhile")


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _copy(source: Path, draft: Path) -> None:
    draft.touch(0o600, exist_ok=False)
    if sys.platform == "darwin":  # Python's own copy loses extended attributes and ACLs there.
        subprocess.run(["/bin/cp", "-p", source, draft], check=True, capture_output=True)
    else:
        shutil.copy2(source, draft)


def _restore_attributes(source: Path, draft: Path, status: os.stat_result) -> None:
    """Owner, permissions and extended attributes. The time is new, so that players notice."""
    made = draft.stat()
    if sys.platform != "win32" and (made.st_uid, made.st_gid) != (status.st_uid, status.st_gid):
        try:
            os.chown(draft, status.st_uid, status.st_gid)
        except PermissionError:
            raise TunekinError("its owner could not be kept; run this as that user") from None
        draft.chmod(stat.S_IMODE(status.st_mode))
    if _attributes(source) != _attributes(draft):
        raise TunekinError("its extended attributes could not be kept")


def _attributes(path: Path) -> dict[str, bytes] | None:
    if sys.platform == "linux":
        try:
            return {name: os.getxattr(path, name) for name in os.listxattr(path)}
        except OSError:  # The file system has none.
            return None
    return None


def _verify(old: Fields, new: Fields, after: Values) -> None:
    """Two readers, mutagen and FFmpeg, must find the new values and nothing else changed."""
    if {name: new.get(name) for name in after} != after:
        raise TunekinError("the new tags did not read back")
    (old_audio, old_view), (new_audio, new_view) = _played(old.path), _played(new.path)
    if old_audio != new_audio:
        raise TunekinError("writing would change its audio or cover art")
    undone = {name.removeprefix("copied ") for name, values in after.items() if not values}
    lost = {key for key, _ in old_view - new_view} - _OURS - undone
    if lost or old.rest() != new.rest():
        names = f" ({', '.join(sorted(lost))})" if lost else ""
        raise TunekinError(f"writing would change other fields{names}; mend it in a tag editor")


def _played(path: Path) -> tuple[list[bytes], set[tuple[str, str]]]:
    """A hash of each stream's packets, pictures included, and every field."""
    with av.open(path, "r") as container:
        hashes = [hashlib.sha1(usedforsecurity=False) for _ in container.streams]
        view = {
            (key, text)
            for holder in (container, *container.streams)
            for key, text in played_fields(holder.metadata).items()
            if text
        }
        for packet in container.demux():
            hashes[packet.stream_index].update(packet)
    return sorted(stream.digest() for stream in hashes), view
