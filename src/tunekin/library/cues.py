"""Cue sheets: where each track of an album lies in the one file that holds it."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from tunekin.audio import EXTENSIONS
from tunekin.errors import TunekinError
from tunekin.library.walking import extension

MAX_BYTES = 1 << 20
_FRAMES_A_SECOND = 75
_LINE = re.compile(r"(?:REM\s+)?([A-Z]+)\s+(.*)", re.IGNORECASE)
_START = re.compile(r"0?1\s+([0-9]{1,5}):([0-9]{1,2}):([0-9]{1,2})")
_FIELDS = {"TITLE": "title", "PERFORMER": "artist", "GENRE": "genre", "DATE": "date"}


@dataclass(frozen=True)
class Entry:
    start: float
    fields: dict[str, str]
    """What the sheet says of it: any of title, artist, album, genre and date."""


def parse(text: str) -> dict[str, list[Entry]]:
    """The audio tracks of each file that the sheet names, in order of time."""
    files: dict[str, dict[float, Entry]] = defaultdict(dict)
    album: dict[str, str] = {}
    fields, file, is_audio = album, "", False
    for line in text.splitlines():
        if not (match := _LINE.fullmatch(line.strip("\ufeff \t"))):
            continue
        command, value = match[1].upper(), match[2]
        if command == "FILE":
            file = _unquoted(value if value.endswith('"') else re.sub(r"\s\S+$", "", value))
        elif command == "TRACK":
            fields = {"album" if name == "title" else name: text for name, text in album.items()}
            is_audio = value.upper().endswith("AUDIO")
        elif command in _FIELDS:
            fields[_FIELDS[command]] = _unquoted(value)
        elif command == "INDEX" and is_audio and (time := _START.fullmatch(value)):
            start = int(time[1]) * 60 + int(time[2]) + int(time[3]) / _FRAMES_A_SECOND
            files[file].setdefault(start, Entry(start, fields))
    return {name: [entries[start] for start in sorted(entries)] for name, entries in files.items()}


def _unquoted(value: str) -> str:
    return value.strip().removeprefix('"').removesuffix('"')


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def entries(path: Path, stamp: int) -> list[Entry]:
    """What the sheets beside a file say of it. `stamp` is theirs, and keys the cache."""
    return _folder(path.parent, stamp).get(path, [])


@lru_cache(maxsize=8)
def _folder(folder: Path, stamp: int) -> dict[Path, list[Entry]]:
    from tunekin.library.tables import open_text

    paths = sorted(folder.iterdir())
    by_name, by_stem = defaultdict(list), defaultdict(list)
    for path in paths:
        if extension(path.name) in EXTENSIONS:
            by_name[_key(path.name)].append(path)
            by_stem[_key(path.stem)].append(path)
    found: dict[Path, list[Entry]] = {}
    for sheet in paths:
        files = {}
        with suppress(TunekinError, OSError):  # Without its sheet, an album is one long track.
            if extension(sheet.name) == ".cue" and sheet.stat().st_size <= MAX_BYTES:
                files = parse(open_text(sheet).read())
        for name, tracks in files.items():
            # The file may have been compressed since, or renamed along with its sheet.
            named = PureWindowsPath(name)
            meant = by_name[_key(named.name)] or by_stem[_key(named.stem)]
            if not meant and len(files) == 1:
                meant = by_name[_key(sheet.stem)] or by_stem[_key(sheet.stem)]
            for path in meant:
                found[path] = max(found.get(path, []), tracks, key=len)
    return found
