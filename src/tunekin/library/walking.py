"""Finding the music files under folders, each once, with a stamp that changes when it does."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from tunekin.audio import EXTENSIONS

# Not every name with a leading dot: "...And Justice for All" is an album.
_SYSTEM_FOLDERS = frozenset(
    {
        *(".AppleDouble", ".Spotlight-V100", ".Trash", ".Trashes", ".fseventsd", "__MACOSX"),
        *("$RECYCLE.BIN", "System Volume Information", "lost+found"),
        *("#recycle", "#snapshot", "@eaDir", ".snapshots", ".stversions", ".git"),
    }
)
_MASK = 2**63 - 1


class File(NamedTuple):
    path: str
    stamp: int
    cues: int
    """The stamp of the cue sheets in its folder, which is part of its own; 0 if there are none."""
    size: int


def stamp(stat: os.stat_result) -> int:
    """The change time is in it because tag editors can keep the size and the modified time."""
    return (stat.st_size * 0x9E3779B97F4A7C15 + stat.st_mtime_ns * 1021 + stat.st_ctime_ns) & _MASK


def extension(name: str) -> str:
    """In lower case. macOS's "._" companions have none, as they are not what they are named."""
    return "" if name.startswith("._") else name[name.rfind(".") :].lower()


def _file(path: str, status: os.stat_result, cues: int) -> File:
    return File(path, (stamp(status) + cues) & _MASK, cues, status.st_size)


def _cue_stamp(entry: "os.DirEntry[str] | Path") -> int:
    if extension(entry.name) == ".cue":
        with suppress(OSError):
            return stamp(entry.stat())
    return 0


def _is_system(name: str) -> bool:
    return name in _SYSTEM_FOLDERS or name.startswith(".Trash-")


class Walker:
    """Follows a link only to what is not reached otherwise, so no loop or link doubles a file."""

    def __init__(
        self, roots: Sequence[Path], left_out: Collection[str], failed: Callable[[str, str], None]
    ) -> None:
        """`roots` are all the library's folders; `failed` is told of each path that is barred."""
        self._reached = set(roots)
        self._visited: set[str] = set()
        self._cues: dict[Path, int] = {}
        self._left_out, self._failed = left_out, failed

    def walk(self, root: Path) -> Iterator[File]:
        """A folder's files, or the one file that `root` is. Nothing, if it is gone."""
        try:
            status = root.stat()
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            self._failed(str(root), f"cannot be read: {error.strerror}")
            return
        if S_ISREG(status.st_mode):
            if not self._visited.intersection((str(root), str(root.parent))):
                self._visited.add(str(root))
                if root.parent not in self._cues:
                    self._cues[root.parent] = sum(map(_cue_stamp, root.parent.glob("*")))
                yield _file(str(root), status, self._cues[root.parent])
            return
        folders = [(str(root), str(root))]
        while folders:
            folder, real = folders.pop()
            if real not in self._visited:
                self._visited.add(real)
                yield from self._list(folder, real, folders)

    def _list(self, folder: str, real: str, folders: list[tuple[str, str]]) -> list[File]:
        """One folder's music. Its folders are added to `folders`, each with its real path."""
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            self._failed(folder, f"the folder cannot be read: {error.strerror}")
            return []
        music, inner, cues, prefix = [], [], 0, real.removesuffix(os.sep) + os.sep
        for entry in entries:
            kind, target = extension(entry.name), prefix + entry.name
            if entry.path in self._left_out or target in self._visited:
                continue
            try:
                if entry.is_dir():
                    if not _is_system(entry.name):
                        inner.append((entry, target))
                elif kind in EXTENSIONS:
                    status = entry.stat()
                    if entry.is_file() and (not entry.is_symlink() or self._follow(target)):
                        music.append((entry.path, status))
                else:
                    cues += _cue_stamp(entry)
            except OSError as error:
                if kind in EXTENSIONS:
                    self._failed(entry.path, f"cannot be read: {error.strerror}")
        for entry, target in reversed(inner):
            if target := self._follow(target) if entry.is_symlink() else target:
                folders.append((entry.path, target))
        return [_file(path, status, cues) for path, status in music]

    def _follow(self, link: str) -> str:
        """A link's target, or "" if that encloses the link or is reached by another way."""
        target = Path(os.path.realpath(link))
        if Path(link).is_relative_to(target):
            return ""
        if target.is_dir() or extension(target.name) in EXTENSIONS:
            for place in (target, *target.parents):
                if place in self._reached:
                    return ""
                if _is_system(place.name):
                    break
        self._reached.add(target)
        if not target.is_dir():
            self._visited.add(str(target))
        return str(target)
