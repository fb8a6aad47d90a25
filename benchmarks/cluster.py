"""How many tracks a second a cluster scan's coordinator takes in: `python -m benchmarks.cluster`.

A real scan runs on a real Dask scheduler and worker on loopback, but each file's analysis is
answered at once with a real track's, so that only the coordinator and the scheduler are measured.
"""

import pickle
import sys
import tempfile
import time
import tracemalloc
from functools import cache
from hashlib import md5
from pathlib import Path

from benchmarks.report import table
from tunekin import Library
from tunekin.library import planning, scanning
from tunekin.library.batch import Packed, pack
from tunekin.library.reading import Reading
from tunekin.library.records import Track, quiet

ANALYSIS = 0.1
"""The seconds of one core that the sums allow for a track."""


@cache
def analysis() -> Packed:
    from tunekin import analyze
    from tunekin.audio.composer import compose
    from tunekin.audio.encode import encode

    with tempfile.TemporaryDirectory() as folder:
        return pack(analyze(encode(Path(folder, "a.wav"), compose(seconds=60).samples)))


def read_at_once(reading: Reading, version: str, known: frozenset[str] | None) -> Reading:
    path, audio = Path(reading.file.path), md5(reading.file.path.encode()).hexdigest()
    track = Track(0, path, audio, 200.0, None, path.parent.name, path.stem, "An album", ("rock",))
    return reading._replace(tracks=[track], analyses={} if known is None else {audio: analysis()})


def make_files(music: Path, count: int) -> Path:
    for number in range(count):
        path = music / f"Artist {number // 10}" / f"{number % 10:02} The title of a track.mp3"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return music


def plan_bytes(library: Library, music: Path) -> int:
    tracemalloc.start()
    planning.plan(library, {music: False}, quiet)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main(count: int, folder: Path) -> None:
    from distributed import LocalCluster

    from benchmarks import cluster  # Workers cannot import a function from `__main__`.

    scanning.read = cluster.read_at_once
    rates = {}
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as dask,
        Library(folder / "library") as library,
    ):
        for name in ("an empty library", "a library in use"):
            music = make_files(folder / name, count)
            memory = plan_bytes(library, music)
            # The scheduler runs on a thread of this process, so its time is in the process's.
            began = time.process_time(), time.perf_counter()
            report = library.scan(music, cluster=dask.scheduler_address)
            busy, wall = time.process_time() - began[0], time.perf_counter() - began[1]
            assert report.analysed == count
            rates[name] = count / busy, count / wall
    header = "Into", "Tracks a CPU second", "Tracks a second, with the worker on the same machine"
    table(header, ((name, f"{cpu:,.0f}", f"{wall:,.0f}") for name, (cpu, wall) in rates.items()))
    stored = sum(path.stat().st_size for path in library.folder.iterdir()) / 2 / count
    on_paper(rates["an empty library"][0], memory / count, stored)


def on_paper(rate: float, memory: float, stored: float) -> None:
    tracks, sent = 10_000_000, len(pickle.dumps(analysis()))
    table(
        ("Ten million tracks need", "A track", "In all"),
        [
            ("analysis", f"{ANALYSIS * 1000:.0f} ms", f"{tracks * ANALYSIS / 3600:.0f} core-hours"),
            ("the coordinator", f"{1000 / rate:.2f} ms", f"{tracks / rate / 3600:.1f} hours"),
            ("cores, to keep it busy", "", f"{rate * ANALYSIS:.0f}"),
            ("its network", f"{sent / 1000:.1f} KB", f"{rate * sent / 1e6:.0f} MB/s"),
            ("its memory", f"{memory:.0f} bytes", f"{tracks * memory / 1e9:.1f} GB"),
            ("its disk", f"{stored / 1000:.1f} KB", f"{tracks * stored / 1e9:.0f} GB"),
        ],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 10_000, Path(scratch).resolve())
