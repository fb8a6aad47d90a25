"""Playlists as M3U8."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from tunekin.errors import TunekinError
from tunekin.library.core import Library
from tunekin.library.files import replacing
from tunekin.library.names import locate
from tunekin.library.records import Track

# What would end a line for some reader, and the bytes of a name that is not UTF-8.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f\x85\u2028\u2029\ud800-\udfff]")


def m3u8(
    library: Library,
    tracks: Sequence[Track],
    *,
    name: str = "",
    relative_to: Path | None = None,
    prefix: str | None = None,
) -> str:
    """The playlist's text. Paths are absolute, or relative to a folder, or have `prefix` in place
    of the scanned folder that holds them."""
    lines = ["#EXTM3U", *([f"#PLAYLIST:{_UNWRITABLE.sub(' ', name)}"] if name else [])]
    for track in tracks:
        lines.append(f"#EXTINF:{round(track.duration)},{_UNWRITABLE.sub(' ', track.name)}")
        for option, seconds in zip(("start-time", "stop-time"), track.span or (), strict=False):
            if seconds is not None:
                lines.append(f"#EXTVLCOPT:{option}={seconds:.3f}")
        entry = str(track.path)
        if prefix is not None:
            entry = _prefixed(library, track.path, prefix)
        elif relative_to is not None:
            with suppress(ValueError):  # Nothing leads from one Windows drive to another.
                entry = Path(os.path.relpath(track.path, relative_to)).as_posix()
        if _UNWRITABLE.search(entry):
            entry = track.path.as_uri()
        lines.append(f"./{entry}" if re.match(r"[#\s]", entry) else entry)
    return "\n".join(lines) + "\n"


def save(
    library: Library,
    tracks: Sequence[Track],
    path: Path,
    *,
    relative: bool = False,
    prefix: str | None = None,
) -> None:
    """Writes the playlist, named after its file. `relative` paths start at the file's folder."""
    if path.suffix.lower() not in (".m3u8", ".m3u"):
        raise TunekinError(f"{path} is not a playlist's name; end it with .m3u8.")
    folder = locate(path).parent if relative else None
    text = m3u8(library, tracks, name=path.stem, relative_to=folder, prefix=prefix)
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def _prefixed(library: Library, path: Path, prefix: str) -> str:
    folders = library.known_folders()
    holders = [folder for folder in path.parents if folder in folders]
    if not holders:
        raise TunekinError(f"{path} is in no scanned folder, so it takes no prefix; scan it first.")
    parts = path.relative_to(holders[-1]).parts
    if "://" in prefix:
        parts = tuple(quote(os.fsencode(part)) for part in parts)
    separator = "\\" if "\\" in prefix or prefix.endswith(":") else "/"
    return separator.join([prefix.rstrip("/\\"), *parts] if prefix else parts)
