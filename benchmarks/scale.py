"""Queries and rescans on synthetic libraries: `python -m benchmarks.scale [SIZE...]`.

The libraries are built on first use and kept; a million tracks take 8 GB.
"""

import compileall
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import faiss
import numpy as np

import tunekin
from benchmarks import synthetic
from benchmarks.report import table
from benchmarks.timing import command, milliseconds, python
from tunekin import Library
from tunekin.audio.composer import write_collection
from tunekin.library.owner import Triplet

QUERIES = 30


def timed(function: Callable, arguments: Sequence) -> tuple[float, list]:
    """The median milliseconds of a call with each argument, and the results."""
    results = []
    times = [milliseconds(lambda one: results.append(function(one)), one) for one in arguments]
    return median(times), results


def search_row(library: Library, distance: str) -> tuple:
    ids = library.ids()
    tracks = library.tracks(np.random.default_rng(0).choice(ids, QUERIES))
    queries = library.vectors([track.id for track in tracks])
    flat = faiss.IndexFlatL2(queries.shape[1])
    flat.add(library.snapshot()["vectors"][ids[0] : ids[-1] + 1])
    exact, found = timed(lambda query: flat.search(query[None], 11)[1][0], queries)
    nearest, _ = timed(lambda query: library.nearest(query, 11), queries)
    similar, matches = timed(library.similar, [track.path for track in tracks])
    recall = np.mean(
        [
            np.isin([match.track.id for match in ours], ids[theirs]).mean()
            for ours, theirs in zip(matches, found, strict=True)
        ]
    )
    times = (f"{ms:.3g} ({exact / ms:.2g}x)" for ms in (nearest, similar))
    return f"{len(ids):,}", distance, queries.shape[1], f"{exact:.3g}", *times, f"{recall:.3f}"


def learn_distance(library: Library) -> None:
    """From 200 triplets of a listener who goes by texture."""
    trios = np.random.default_rng(0).choice(library.ids(), (200, 3), replace=False)
    triplets = []
    for trio in trios:
        anchor, *others = library.blocks("texture", trio)
        if np.linalg.norm(others[0] - anchor) > np.linalg.norm(others[1] - anchor):
            trio = trio[[0, 2, 1]]
        triplets.append(Triplet(*library.column("audio", trio), source="benchmark"))
    library.owner.add_triplets(triplets, replacing="benchmark")
    library.train_similarity(force=True)


def search_rows(library: Library) -> list[tuple]:
    rows = [search_row(library, "default")]
    try:
        learn_distance(library)
        return [*rows, search_row(library, "learned")]
    finally:
        library.adopt("similarity", None)
        library.owner.add_triplets([], replacing="benchmark")


def process_row(library: Library) -> tuple:
    name, tag = library.track(len(library) // 2).name, library.vocabulary()[0].name
    floor = milliseconds(python, "-c", "import numpy", runs=5)
    commands = (["similar", name], ["find", tag], ["tags", name], ["status"])
    times = (milliseconds(command, library, *words, runs=5) for words in commands)
    return f"{len(library):,}", f"{floor:.0f}", *(f"{ms:.0f} ({ms / floor:.1f}x)" for ms in times)


def walk_and_stat(music: Path) -> None:
    for folder, _, names in os.walk(music):
        for name in names:
            os.stat(os.path.join(folder, name))  # noqa: PTH116, PTH118  Path would be slower.


def rescan_row(library: Library) -> tuple:
    [music], runs = library.status().folders, 1 if len(library) > 100_000 else 3
    walk = milliseconds(walk_and_stat, music, runs=3)
    rescans = [
        milliseconds(*job, runs=runs) for job in ([library.scan], [command, library, "scan"])
    ]
    album = music / "A new album"
    write_collection(album, count=10, seconds=45)

    def add(to: Library) -> float:
        seconds = to.scan(album).seconds
        to.forget(album)
        return 1000 * seconds

    with Library(library.folder.with_name("one-album")) as empty:
        alone, added = add(empty), add(library)
    for folder in (album, empty.folder):
        shutil.rmtree(folder)
    times = (f"{ms:.0f} ({ms / walk:.1f}x)" for ms in rescans)
    return f"{len(library):,}", f"{walk:.0f}", *times, f"{added:.0f} ({added / alone:.1f}x)"


def main(sizes: Sequence[int]) -> None:
    compileall.compile_dir(Path(tunekin.__file__).parent, quiet=1)  # as installing it does
    libraries = [synthetic.library(size) for size in sizes]
    table(
        ("Tracks", "`import numpy`", "`similar`", "`find`", "`tags`", "`status`"),
        map(process_row, libraries),
    )
    table(
        ("Tracks", "Walk and stat", "`Library.scan`", "`tunekin scan`", "Adding an album"),
        map(rescan_row, libraries),
    )
    table(
        ("Tracks", "Distance", "Columns", "faiss", "`nearest`", "`similar`", "Recall@10"),
        (row for library in libraries for row in search_rows(library)),
    )


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1000, 100_000, 1_000_000])
