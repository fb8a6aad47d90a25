"""The training audio: which files, which of them are held out, and their decoded samples."""

import csv
import os
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tunekin.audio.file import read_samples

DATA = Path("data")
WORK = Path("scratch/training")
TEACHERS_PYTHON = WORK / "teachers" / ("Scripts" if os.name == "nt" else "bin") / "python"

# Each source's share of the training patches. Songs with vocals are weighted up.
SHARES = {"4q": 0.58, "emotify": 0.2, "songs": 0.07, "nhs": 0.02, "instrumental": 0.13}
_EXTRA_SOURCES = {"jamendolyrics": "songs", "ultrastar": "songs", "nhs": "nhs"}


@dataclass(frozen=True)
class Clip:
    path: Path
    source: str
    artist: str = ""
    label: str = ""

    @property
    def held_out(self) -> bool:
        """A sixth of the train split's artists form the development part."""
        return bool(self.artist) and zlib.crc32(self.artist.encode()) % 6 == 0

    @property
    def key(self) -> str:
        return f"{zlib.crc32(bytes(self.path)):08x}-{self.path.stem}"

    def samples(self) -> np.ndarray:
        """16 kHz mono, int16, decoded once and mapped from disk."""
        cached = WORK / "audio" / f"{self.key}.npy"
        if not cached.exists():
            samples = np.round(np.clip(read_samples(self.path), -1, 1) * 32767)
            save(cached, np.save, samples.astype(np.int16))
        return np.load(cached, mmap_mode="r")


def save(path: Path, write, *args, **kwargs) -> None:
    """Call `write(file, ...)`, so that an interrupted run leaves no half-written `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        write(file, *args, **kwargs)
    partial.replace(path)


def clips() -> list[Clip]:
    """The train split of 4Q and Emotify, and the unlabelled music. No validation clip."""
    found = []
    for source, label in (("4q", "quadrant"), ("emotify", "genre")):
        with (DATA / f"{source}.csv").open(encoding="utf-8") as table:
            rows = [row for row in csv.DictReader(table) if row["split"] == "train"]
        found += [Clip(DATA / source / r["path"], source, r["artist"], r[label]) for r in rows]
    for folder in sorted((DATA / "extra").iterdir()):
        source = _EXTRA_SOURCES.get(folder.name, "instrumental")
        found += [Clip(path, source) for path in sorted(folder.rglob("*")) if path.is_file()]
    return found
