"""What `duplicates` finds among the Debian tracks and copies of them.

`python -m benchmarks.duplicates` takes about 9 CPU-minutes the first time, 3 after that.
"""

import os
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.report import table
from benchmarks.transcodes import FOLDER, ORDINARY, Kind, transcodes
from tunekin import Library
from tunekin.audio.composer import compose
from tunekin.library import copies
from tunekin.library.duplicates.candidates import candidates
from tunekin.library.duplicates.verdicts import RELATIONS


def cut(samples: np.ndarray, rate: int) -> np.ndarray:
    """Without the quarter that follows the first third."""
    length = samples.shape[1]
    return np.delete(samples, np.s_[length // 3 : length // 3 + length // 4], axis=1)


def overdub(samples: np.ndarray, rate: int) -> np.ndarray:
    """With ten seconds of another instrument, 6 dB down, over the middle."""
    part = samples[:, samples.shape[1] // 2 :][:, : 10 * rate]
    voice = compose("classical", 0, 10, rate=rate).samples[: part.shape[1]]
    part += voice * (0.5 * part.std() / voice.std())
    return samples


_OPUS = {"bit_rate": 64_000, "file_rate": 48_000, "options": {"compression_level": "2"}}
KINDS = (
    *ORDINARY,
    Kind("opus-64k", ".opus", 10, _OPUS),
    Kind("mp3-48k-mono", ".mp3", 10, {"bit_rate": 48_000, "channels": 1, "file_rate": 22_050}),
    Kind("cut", ".flac", 12, edit=cut),
    Kind("overdubbed", ".flac", 12, edit=overdub),
)


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def main() -> None:
    made = transcodes(KINDS)
    source = {path.resolve(): path for path in datasets.debian()}
    source |= {copy.path.resolve(): copy.source for copy in made}
    with Library("scratch/libraries/duplicates") as library:
        library.scan(datasets.DATA / "debian", *(FOLDER / kind.folder for kind in KINDS))
        (library.folder / "duplicates.db").unlink(missing_ok=True)
        start = cpu_seconds()
        groups = library.duplicates().groups
        seconds, pairs = cpu_seconds() - start, len(candidates(library))
        tracks = library.tracks()
        firsts = copies.firsts(tracks, library.blocks(copies.BLOCK))
    first = {track.path: index for track, index in zip(tracks, firsts, strict=True)}
    links = {frozenset((c.track.path, c.of.path)): c for group in groups for c in group if c.of}

    rows = []
    for kind in KINDS:
        ends = [(c.path.resolve(), c.source.resolve()) for c in made if c.kind is kind]
        said = Counter(link and link.relation for link in map(links.get, map(frozenset, ends)))
        unheard = sum(first[a] == first[b] for a, b in ends)
        counts = (said[relation] for relation in (*RELATIONS[1:], None))
        rows.append([kind.folder, len(ends), *counts, unheard])
    table(["Copy", "Pairs", *RELATIONS[1:], "not found", "merged without listening"], rows)

    def across(paths: list[Path]) -> tuple[str, ...] | None:
        names = sorted({f"{source[path].parent.name}/{source[path].name}" for path in paths})
        return tuple(names) if len(names) > 1 else None

    print(f"{len(tracks)} tracks, {pairs} candidate pairs, {seconds:.0f} CPU-seconds.\n")
    others = {across(paths): link for paths, link in links.items() if across(paths)}
    rows = [[*names, link.relation, link.differs] for names, link in sorted(others.items())]
    table(["Debian track", "linked to", "as", "Seconds that differ"], rows)
    merged = {across([a, b]) for a, b in combinations(first, 2) if first[a] == first[b]} - {None}
    table(["Debian track", "merged without listening with"], sorted(merged))


if __name__ == "__main__":
    main()
