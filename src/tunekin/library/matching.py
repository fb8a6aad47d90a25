"""Matches paths as they stand in a table or a playlist, maybe from another machine, to tracks."""

import copy
import operator
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any, Generic, Self, TypeVar
from urllib.parse import unquote

T = TypeVar("T")
_Parts = tuple[str, ...]

_ENOUGH_PARTS = 3  # artist, album and file name
_DISC = re.compile(r"(cd|dis[ck])[\W_]*\d+")


class PathMatcher(Generic[T]):
    """Finds what `tracks` maps a written path to. Relative paths start at `folder`.

    A path that is not a track's own matches the one track whose path ends most like it, whatever
    the case, Unicode form and slashes. The shared ending must be all that was written, or all of
    the track's path below the tracks' common folder, or three parts long without a disc's folder:
    another album's `01 Intro.mp3` is not ours.
    """

    def __init__(self, tracks: Mapping[Any, T], folder: Path) -> None:
        self._tracks = {os.fspath(path): track for path, track in tracks.items()}
        self._folder = folder
        self._entries = [(_parts(path), track) for path, track in self._tracks.items()]
        folders = [parts[:-1] for parts, _ in self._entries] or [()]
        self._common = sum(takewhile(bool, map(operator.eq, min(folders), max(folders))))
        self._endings: dict[int, dict[_Parts, list[tuple[_Parts, T]]]] = {}
        self._found: dict[str, list[T]] = {}

    def starting_at(self, folder: Path) -> Self:
        """A matcher for another file's relative paths. It shares this one's index."""
        other = copy.copy(self)
        other._folder, other._found = folder, {}
        return other

    def find(self, text: str) -> T | None:
        found = self._candidates(text)
        return found[0] if len(found) == 1 else None

    def explain(self, text: str) -> str:
        """Why `find` gave None."""
        if self._candidates(text):
            return f"{text!r} fits several tracks; give more of its path"
        return f"{text!r} is not in the library"

    def _candidates(self, text: str) -> list[T]:
        if text not in self._found:
            self._found[text] = self._search(text)
        return self._found[text]

    def _search(self, text: str) -> list[T]:
        if text.startswith("file://"):
            text = unquote(text.removeprefix("file://"), errors="surrogateescape")
        local = os.path.abspath(self._folder / text.replace("\\", "/"))  # noqa: PTH100
        for path in (text, local):
            if path in self._tracks:
                return [self._tracks[path]]
        # A file that is there is the one meant, so its folders count as written too.
        if os.path.isfile(local):  # noqa: PTH113  Path's own raises on text too long for a name.
            text = os.path.realpath(local)
        written = _parts(text)
        shared, best = 0, []
        while shared < len(written) and (group := self._ending(written[-shared - 1 :])):
            shared, best = shared + 1, group
        discs = sum(bool(_DISC.fullmatch(part)) for part in written[-2:-1])
        if shared >= min(len(written), _ENOUGH_PARTS + discs):
            return [track for _, track in best[:2]]
        return [track for parts, track in best if shared >= len(parts) - self._common]

    def _ending(self, ending: _Parts) -> list[tuple[_Parts, T]]:
        length = len(ending)
        if length not in self._endings:
            self._endings[length] = defaultdict(list)
            for entry in self._entries:
                self._endings[length][entry[0][-length:]].append(entry)
        return self._endings[length].get(ending, [])


def _parts(path: str) -> _Parts:
    names = re.split(r"[\\/]", unicodedata.normalize("NFC", path).casefold())
    return tuple(name for name in names if name not in ("", ".", "..", "~"))
