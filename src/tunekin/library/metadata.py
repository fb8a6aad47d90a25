"""What a file's own tags say: artist, title, album, genres, moods, BPM, key and year."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tunekin.library.records import tag_key

Fields = dict[str, list[str]]
MAX_CHARACTERS = 1000

# Each field's names in ID3, Vorbis comments, MP4, APE and WMA, the most trusted first.
_NAMES = {
    "artist": "tpe1 artist ©art author tpe2 albumartist aart",
    "title": "tit2 title ©nam",
    "album": "talb album ©alb wm/albumtitle",
    "genre": "tcon genre ©gen wm/genre",
    "mood": "tmoo mood wm/mood",
    "bpm": "tbpm bpm tmpo wm/beatsperminute",
    "key": "tkey initialkey key wm/initialkey",
    "date": "tdrc date year ©day wm/year",
    "cuesheet": "cuesheet",
    "tunekin": "tunekin",
}
_WANTED = frozenset(" ".join(_NAMES.values()).split())
# mutagen reads none of these containers' own tags, such as a WAV file's INFO list.
_READ_BY_FFMPEG = {".wav", ".w64", ".aif", ".aiff", ".aifc", ".au", ".caf", ".mka", ".webm"}


def read(path: Path) -> Fields:
    """The fields that have a value. Damaged tags give none: the music may still play."""
    found: Fields = {}
    with suppress(Exception):
        found = _wanted(_mutagen_tags(path))
    if "title" not in found and path.suffix.lower() in _READ_BY_FFMPEG:
        with suppress(Exception):
            found = _wanted(_ffmpeg_tags(path)) | found
    fields = {
        field: next((found[name] for name in names.split() if name in found), [])
        for field, names in _NAMES.items()
    }
    with suppress(ValueError, TypeError, AttributeError, IndexError):
        written = json.loads(fields["tunekin"][0])
        fields |= {name: without(fields[name], written.get(name, ())) for name in ("genre", "mood")}
    return {field: values for field, values in fields.items() if values}


def _mutagen_tags(path: Path) -> Iterator[tuple[str, Any]]:
    import mutagen

    file = mutagen.File(path)
    for name, value in file.tags.items():
        yield name, getattr(value, "genres", None) or getattr(value, "text", value)


def _ffmpeg_tags(path: Path) -> Iterator[tuple[str, Any]]:
    import av

    with av.open(path) as container:
        yield from container.metadata.items()


def _wanted(tags: Iterable[tuple[str, Any]]) -> Fields:
    found = {}
    for full_name, value in tags:
        name = full_name.lower().removeprefix("txxx:").removeprefix("----:com.apple.itunes:")
        if name in _WANTED:
            values = value if isinstance(value, list) else [value]
            texts = [v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values]
            if parts := [part.strip() for part in "\0".join(texts).split("\0") if part.strip()]:
                found[name] = parts
    return found


def split(values: Iterable[str]) -> list[str]:
    """Genres or moods one by one, however they were joined, each once."""
    names: dict[str, str] = {}
    for part in re.split(r"[;/,]", ";".join(values)[:MAX_CHARACTERS]):
        if tag_key(part):
            names.setdefault(tag_key(part), " ".join(part.split()))
    return list(names.values())


def without(values: Iterable[str], unwanted: Iterable[str]) -> list[str]:
    keys = set(map(tag_key, split(unwanted)))
    return [name for name in split(values) if tag_key(name) not in keys]


def track_fields(fields: Mapping[str, list[str]]) -> dict[str, Any]:
    """The fields as `Track` has them."""

    def text(name: str) -> str:
        joined = "; ".join(dict.fromkeys(fields.get(name, [])))[:MAX_CHARACTERS]
        return joined.encode(errors="replace").decode()

    bpm = re.match(r"[0-9]{1,3}([.,][0-9]+)?(?![0-9])", text("bpm"))
    year = re.search(r"[12][0-9]{3}", text("date"))
    return {name: text(name) for name in ("artist", "title", "album", "key")} | {
        "genres": tuple(split([text("genre")])),
        "moods": tuple(split([text("mood")])),
        "bpm": (bpm and float(bpm[0].replace(",", "."))) or None,
        "year": year and int(year[0]),
    }
