"""Times playlists and `duplicates` in synthetic libraries: `python -m benchmarks.collection`."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from statistics import median

from benchmarks import synthetic
from benchmarks.report import table
from tunekin import Library


def seconds(work: Callable, times: int = 3) -> str:
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return f"{median(taken):.2f} s"


def measure(library: Library, scratch: str) -> dict[str, str]:
    def command(*words: object) -> Callable:
        line = [sys.executable, "-m", "tunekin", *map(str, words), "--library", library.folder]
        return lambda: subprocess.run(line, check=True, capture_output=True)

    seed, end = (track.path for track in library.tracks(library.ids()[[0, -1]]))
    tag = library.vocabulary()[0].name
    fifty = ("playlist", seed, "-n", 50, "-o", f"{scratch}/a.m3u8")
    steered = ("--tag", tag, "--away", end, "--bpm", "100-140", "--year", "1980-")
    (library.folder / "duplicates.db").unlink(missing_ok=True)
    return {
        "mix of 50, Python": seconds(lambda: library.playlist(seed, count=50)),
        "path of 50, Python": seconds(lambda: library.playlist(seed, to=end, count=50)),
        "mix of 50, command": seconds(command(*fifty)),
        "the same, steered and filtered": seconds(command(*fifty, *steered)),
        "path of 50, command": seconds(command(*fifty, "--to", end)),
        "`duplicates`, command, nothing to decode": seconds(command("duplicates"), 1),
    }


def main(sizes: list[int]) -> None:
    columns = []
    for size in sizes:
        with synthetic.library(size) as library, tempfile.TemporaryDirectory() as scratch:
            columns.append(measure(library, scratch))
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    table(["", *(f"{size:,} tracks" for size in sizes)], rows)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1000, 100_000])
