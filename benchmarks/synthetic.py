"""Synthetic libraries of any size, for timing: `python -m benchmarks.synthetic 100000`.

A track's features are those of a real clip, moved by part of the difference between two others, so
they vary as real ones do. Its names are made up and its file is empty: there is nothing to play.
"""

import shutil
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks import datasets
from tunekin import Library
from tunekin.audio.composer import NOTES
from tunekin.features.catalog import VERSION
from tunekin.library import models, planning
from tunekin.library.batch import Packed, fresh_setup, pack
from tunekin.library.reading import Reading
from tunekin.library.records import Track, quiet
from tunekin.library.scanning import take_in
from tunekin.library.snapshot import columns
from tunekin.library.walking import File, stamp

LIBRARIES = Path("scratch/libraries")
ALBUM, ALBUMS_AN_ARTIST = 10, 3
WORDS = ["".join(word).title() for word in product("bdfgklmnprstvz", "aeiou", "lmnrs", "aeiou")]


def readings(music: Path, count: int, real: list[Packed], genres: list[str]) -> Iterator[Reading]:
    """What workers would send for `count` files, which are made on the way. One segment each."""
    rng, setup = np.random.default_rng(0), fresh_setup()
    blocks = np.stack([np.frombuffer(one.blocks, "<f2") for one in real]).astype(np.float32)
    tags, segment_bytes = columns(setup.blocks, "tags"), 2 * sum(setup.segments.values())
    for album in range(count // ALBUM):
        if album % ALBUMS_AN_ARTIST == 0:
            clip = rng.integers(len(real))
            artist = f"{WORDS[rng.integers(len(WORDS))]} {album // ALBUMS_AN_ARTIST}"
        plus, minus = blocks[rng.integers(len(real), size=(2, ALBUM))]
        rows = blocks[clip] + rng.uniform(0.2, 0.5, (ALBUM, 1)).astype(np.float32) * (plus - minus)
        rows[:, tags] = rows[:, tags].clip(0, 1)
        folder = music / artist / f"Album {album}"
        folder.mkdir(parents=True)
        draws = rng.integers(1 << 30, size=(ALBUM, 6)).tolist()
        for number, row in enumerate(rows.astype("<f2")):
            first, second, length, bpm, key, year = draws[number]
            title = f"{WORDS[first % len(WORDS)]} {WORDS[second % len(WORDS)]}"
            path = folder / f"{number + 1:02} {title}.mp3"
            path.touch(exist_ok=False)
            track = Track(
                *(0, path, rng.bytes(16).hex(), 120 + length % 30_000 / 100, None),
                *(artist, title, folder.name, (genres[clip],), ()),
                *(70.0 + bpm % 100, NOTES[key % 12] + "m" * (key % 24 // 12), 1960 + year % 60),
            )
            packed = Packed(row.tobytes(), bytes(4), real[clip].segments[:segment_bytes])
            file = File(str(path), stamp(path.stat()), 0, 0)
            yield Reading(file, False, [track], {track.audio: packed})


def build(folder: Path, count: int, real: list[Packed], genres: list[str]) -> None:
    """A library in `folder`, with its files in `folder`-music."""
    music = folder.with_name(f"{folder.name}-music")
    for old in (folder, music):
        shutil.rmtree(old, ignore_errors=True)
    music.mkdir(parents=True)
    with Library(folder) as library:
        planning.choose_folders(library, [music], whole=False)
        models.prepare(library)
        take_in(library, readings(music, count, real, genres), count, quiet)


def clips() -> tuple[list[Packed], list[str]]:
    """The analyses and genres of the 4Q and Emotify clips."""
    sets = ("4q", "emotify")
    rows = [row for name in sets for row in datasets.rows(name)]
    genres = [(row.get("genre") or row["genres"]).split(";")[0] or "other" for row in rows]
    return [pack(analysis) for name in sets for analysis in datasets.analyses(name)], genres


def library(count: int) -> Library:
    """The synthetic library of this size. It is built unless these features have built it."""
    folder = (LIBRARIES / f"synthetic-{count}").resolve()
    with Library(folder) as built:
        current = len(built) == count and built.setup().version == VERSION
    if not current:
        build(folder, count, *clips())
    return Library(folder)


if __name__ == "__main__":
    for size in sys.argv[1:]:
        print(library(int(size)).folder)
