"""Reads and sets a few fields in each tag format, and leaves the rest as it is."""

# mutagen has few annotations.
# mypy: allow-untyped-calls

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import av
import mutagen
from mutagen import aiff, apev2, flac, id3, mp3, mp4, oggflac, oggopus, oggvorbis, wave

from tunekin.errors import TunekinError

Values = dict[str, list[str]]
"""Each field's values. An absent field has none."""

MARKER = "tunekin"
"""The field that says, as JSON, what Tunekin wrote."""
_FREE = "----:com.apple.iTunes:"
_RAW_BYTES = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


class _Place(NamedTuple):
    id3: tuple[str, ...]  # in version 2.4, then in 2.3 where that differs
    vorbis: str = ""
    mp4: str = ""


_PLACES = {
    "genre": _Place(("TCON",), "GENRE", "©gen"),
    "mood": _Place(("TMOO", "TXXX:mood"), "MOOD", _FREE + "MOOD"),
    "tags": _Place(("TXXX:TAGS",), "TAGS", _FREE + "TAGS"),
    MARKER: _Place(("TXXX:TUNEKIN",), "TUNEKIN", _FREE + "TUNEKIN"),
    "copied title": _Place(("TIT2",)),
    "copied artist": _Place(("TPE1",)),
    "copied album": _Place(("TALB",)),
    "copied date": _Place(("TDRC",)),
    "copied track": _Place(("TRCK",)),
    "copied genre": _Place(("TCON",)),
    "copied comment": _Place(("COMM:",)),
}


class Fields:
    """The tags of one file, opened to read and set the fields in `names`. As Vorbis comments."""

    def __init__(self, path: Path, kind: Any, names: Iterable[str]) -> None:
        self.path, self.kind, self.names = path, kind, tuple(names)
        self._file = self._load()
        self._new = self._file.tags is None
        if self._new:
            self._file.add_tags()
        self._tags = self._file.tags

    def _load(self) -> Any:
        return self.kind(self.path)

    def get(self, name: str) -> list[str]:
        return list(self._tags.get(_PLACES[name].vorbis, []))

    def set(self, name: str, values: list[str]) -> None:
        self._tags[_PLACES[name].vorbis] = values

    def stored(self, values: list[str]) -> list[str]:
        """The values as they would stand in this file."""
        return values

    @cached_property
    def elsewhere(self) -> dict[str, str]:
        """What the file says in other tags than the one that we write."""
        return {}

    def copies(self) -> Values:
        """Fields to write along with ours, so that a new tag does not hide an older kind."""
        return {}

    def save(self) -> None:
        self._file.save(self.path)

    def rest(self) -> list[str]:
        """Everything in the tag but our fields, for comparing. It takes those out."""
        for name in self.names:
            self.set(name, [])
        return sorted(repr(item) for item in self._tags.items())


class _Mp4(Fields):
    def _keys(self, name: str) -> list[str]:
        return [key for key in self._tags if key.lower() == _PLACES[name].mp4.lower()]

    def get(self, name: str) -> list[str]:
        values = [value for key in self._keys(name) for value in self._tags[key]]
        return [text if isinstance(text, str) else text.decode(errors="replace") for text in values]

    def set(self, name: str, values: list[str]) -> None:
        keys = self._keys(name)
        for key in keys:
            del self._tags[key]
        if values:
            key = keys[0] if keys else _PLACES[name].mp4
            self._tags[key] = [text.encode() for text in values] if _FREE in key else values


class _Id3(Fields):
    def _load(self) -> Any:
        # mutagen writes back byte for byte the frames that it is told not to know. Those that it
        # parses, it may merge, upgrade or drop.
        ours = {key[:4] for name in self.names for key in _PLACES[name].id3}
        known = {frame: id3.Frames[frame] for frame in ours}
        file = self.kind(self.path, known_frames=known, translate=False, load_v1=False)
        self._version = 4 if file.tags is None else file.tags.version[1]
        if self._version == 2:
            raise TunekinError("its ID3v2.2 tag cannot be written; convert it in a tag editor")
        return file

    def _frames(self, name: str) -> list[Any]:
        wanted = [key.lower() for key in _PLACES[name].id3]
        return [
            frame
            for frame in self._tags.values()
            if (frame.FrameID + (f":{frame.desc}" if hasattr(frame, "desc") else "")).lower()
            in wanted
        ]

    def get(self, name: str) -> list[str]:
        return [str(text) for frame in self._frames(name) for text in frame.text]

    def set(self, name: str, values: list[str]) -> None:
        frames = self._frames(name)
        for frame in frames:
            del self._tags[frame.HashKey]
        if values:
            frame_id, _, desc = _PLACES[name].id3[0 if self._version == 4 else -1].partition(":")
            frame = frames[0] if frames else id3.Frames[frame_id](desc=desc, lang="XXX")
            latin = max("".join(values), default="") <= "\xff"
            frame.encoding = id3.Encoding.LATIN1 if latin else id3.Encoding.UTF16
            frame.text = values
            self._tags.add(frame)

    def stored(self, values: list[str]) -> list[str]:
        return ["/".join(values)] if values and self._version == 3 else values

    @cached_property
    def elsewhere(self) -> dict[str, str]:
        """ID3v1, APEv2, RIFF INFO and AIFF text chunks."""
        with av.open(self.path, "r") as container:
            found = played_fields(container.metadata)
        if self.kind is mp3.MP3:
            with suppress(mutagen.MutagenError):
                found["genre"] = str(id3.ID3(self.path).get("TCON", ""))
            with suppress(mutagen.MutagenError):
                ape = apev2.APEv2(self.path).items()
                found |= {key.lower().replace("year", "date"): str(text) for key, text in ape}
        return {key: text.strip() for key, text in found.items() if text.strip()}

    def copies(self) -> Values:
        found = dict(self.elsewhere) if self._new else {}
        if "date" in found and str(id3.ID3TimeStamp(found["date"])) != found["date"]:
            del found["date"]  # ID3 takes only its own form of date.
        copies = {f"copied {key}": [text] for key, text in found.items()}
        return {name: values for name, values in copies.items() if name in _PLACES}

    def save(self) -> None:
        # mutagen rebuilds an ID3v1 tag that it finds at the end, so we hide the end from it.
        cover = 256 if self.kind is mp3.MP3 else 0
        with self.path.open("ab") as file:
            file.write(bytes(cover))
        if self._tags or self._tags.unknown_frames:
            self._file.save(self.path, v2_version=self._version, v23_sep=None)
        else:
            self._file.delete(self.path)
        with self.path.open("r+b") as file:
            file.truncate(file.seek(-cover, 2))

    def rest(self) -> list[str]:
        """Parses every frame, so as to notice one whose raw bytes now read differently."""
        self._tags = self.kind(self.path, translate=False, load_v1=False).tags or id3.ID3()
        return super().rest() + sorted(map(repr, self._tags.unknown_frames))


_KINDS: dict[type, type[Fields]] = {
    **dict.fromkeys((flac.FLAC, oggflac.OggFLAC, oggopus.OggOpus, oggvorbis.OggVorbis), Fields),
    **dict.fromkeys((mp3.MP3, aiff.AIFF, wave.WAVE), _Id3),
    mp4.MP4: _Mp4,
}


def open_fields(path: Path, names: Iterable[str], kind: type | None = None) -> Fields:
    """`kind` is mutagen's class for the file, for a copy whose name does not tell."""
    kind = kind or type(mutagen.File(path))
    if kind not in _KINDS:
        raise TunekinError("tags are written only to MP3, FLAC, Ogg, Opus, MP4, AIFF and WAV")
    return _KINDS[kind](path, kind, names)


def played_fields(metadata: Mapping[str, str]) -> dict[str, str]:
    """Fields as FFmpeg, and so most players, read them. Bytes that are not UTF-8, as in most
    ID3v1 tags, become the Latin-1 characters that ID3v2 stores as those same bytes."""
    return {key.lower(): text.translate(_RAW_BYTES).strip() for key, text in metadata.items()}
