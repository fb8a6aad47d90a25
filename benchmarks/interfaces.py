"""Every feature through Python, the command line and HTTP: `python -m benchmarks.interfaces`.

Give sizes to time other libraries than those of 1,000 and 100,000 tracks.
"""

import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from benchmarks import synthetic, timing, transcodes
from benchmarks.listeners import judge, random_trios
from benchmarks.report import table
from benchmarks.web import Client, serving
from tunekin import Library, analyze
from tunekin.library.records import Track

TAG = "benchmark"
LONG = 3000  # ms: a job that takes longer is timed once
Job = Callable[[Track], object] | None


class Feature(NamedTuple):
    """Each job is given a track that no earlier one has had."""

    python: Job
    command: Callable[[Track], list] | None
    http: Job = None
    undo: Callable[[], object] = lambda: None


class Bench:
    """A copy of a synthetic library, with 200 answers, a taught tag, and a real album beside it."""

    def __init__(self, library: Library, client: Client, scratch: Path) -> None:
        self.library, self.client, self.scratch = library, client, scratch
        self.rng, self.ids = np.random.default_rng(len(library)), library.ids()
        self.album, self.outside = scratch / "album", scratch / "outside.mp3"
        self.album.mkdir()
        first, *others = [c.path for c in transcodes.transcodes() if c.kind.folder == "mp3"][:11]
        shutil.copy(first, self.outside)
        for path in others:
            shutil.copy(path, self.album)
        trios = random_trios(self.rng, len(self.ids), 200)
        for row in judge(self.rng, library.blocks("scores")[:, :3], trios)[::2]:
            library.answer(*library.tracks(self.ids[row]))
        for found in library.find("jazz", n=10):
            library.confirm(found.track, TAG)

    def track(self) -> Track:
        return self.library.track(self.rng.choice(self.ids))

    def job(self, kind: str) -> None:
        """Starts a job on the server, and waits for it."""
        activity = self.client.send("POST", f"jobs/{kind}")
        while (state := json.loads(activity)["jobs"][kind])["running"]:
            time.sleep(0.02)
            activity = self.client.get("activity")
        assert not state["error"], state

    def asking(self) -> dict[str, Feature]:
        library, get, send, other = self.library, self.client.get, self.client.send, self.track()

        def similar(track: Track) -> object:
            matches = library.similar(track.path, merge_copies=True)
            return library.why(track, [match.track for match in matches])

        return {
            "Status": Feature(
                lambda _: library.status(), lambda _: ["status"], lambda _: get("status")
            ),
            "Search by words": Feature(
                lambda t: library.search(t.title), None, lambda t: get("tracks", q=t.title)
            ),
            "A track's tags": Feature(
                lambda t: library.tags(t.path),
                lambda t: ["tags", t.path],
                lambda t: get(f"tracks/{t.id}"),
            ),
            "Find by tag": Feature(
                lambda _: library.find("rock"),
                lambda _: ["find", "rock"],
                lambda _: get("tracks", tag="rock", n=20),
            ),
            "Ten neighbours, with why": Feature(
                similar,
                lambda t: ["similar", t.path, "--why"],
                lambda t: get(f"tracks/{t.id}/similar"),
            ),
            "Neighbours of an outside file": Feature(
                lambda _: library.similar(self.outside), lambda _: ["similar", self.outside]
            ),
            "A mix of 50": Feature(
                lambda t: library.playlist(t.path, count=50),
                lambda t: ["playlist", t.path, "-n", 50],
                lambda t: send("POST", "playlists", {"seeds": [t.id], "count": 50}),
            ),
            "A path of 50": Feature(
                lambda t: library.playlist(t.path, to=other.path, count=50),
                lambda t: ["playlist", t.path, "-n", 50, "--to", other.path],
                lambda t: send("POST", "playlists", {"seeds": [t.id], "count": 50, "to": other.id}),
            ),
            "Confirm a tag": Feature(
                lambda t: library.confirm(t.path, "other"),
                lambda t: ["confirm", "other", t.path],
                lambda t: send(
                    "PUT", "labels", {"track": t.id, "tag": "other", "verdict": "confirmed"}
                ),
            ),
            "Suggest tracks for a tag": Feature(
                lambda _: library.suggest(TAG), None, lambda _: get("lesson", tag=TAG)
            ),
            "The next question": Feature(
                lambda _: library.question(), None, lambda _: send("POST", "questions", {})
            ),
            "Lay out the map": Feature(
                None, None, lambda _: get("map"), (library.folder / "map.npz").unlink
            ),
        }

    def working(self) -> dict[str, Feature]:
        library, out = self.library, self.scratch / "out"
        return {
            "Features of one file": Feature(
                lambda _: analyze(self.outside),
                lambda _: ["features", self.outside, "-o", self.scratch / "features.npz"],
            ),
            "Rescan, nothing new": Feature(
                lambda _: library.scan(), lambda _: ["scan"], lambda _: self.job("scan")
            ),
            "Scan an album of ten": Feature(
                lambda _: library.scan(self.album),
                lambda _: ["scan", self.album],
                undo=partial(library.forget, self.album),
            ),
            "Duplicates, nothing to decode": Feature(
                lambda _: library.duplicates(),
                lambda _: ["duplicates"],
                undo=(library.folder / "duplicates.db").unlink,
            ),
            "Export": Feature(
                lambda _: library.export(out, force=True), lambda _: ["export", out, "--force"]
            ),
            "Import": Feature(lambda _: library.import_(out), lambda _: ["import", out]),
            "Train tags on the files' genres": Feature(
                lambda _: library.train_tags(),
                lambda _: ["train", "tags"],
                lambda _: self.job("tags"),
            ),
            "Doubts": Feature(lambda _: library.doubts(), lambda _: ["doubts"]),
            "Train similarity on 200 answers": Feature(
                lambda _: library.train_similarity(),
                lambda _: ["train", "similarity"],
                lambda _: self.job("similarity"),
            ),
        }

    def hearing(self) -> dict[str, Feature]:
        """What needs real files in the library."""
        library = self.library
        library.scan(self.album)
        real = library.at(self.album)[0]
        return {
            "A track's timeline": Feature(
                lambda _: library.timeline(real.path),
                lambda _: ["tags", real.path, "--timeline"],
                lambda _: self.client.get(f"tracks/{real.id}/timeline"),
            ),
            "Write an album's tags": Feature(
                lambda _: library.write_tags(self.album, apply=True),
                lambda _: ["write-tags", self.album, "--apply"],
                undo=library.undo_tags,
            ),
        }

    def cell(self, job: Job, undo: Callable) -> str:
        times = []
        while job and len(times) < 3 and max(times, default=0) < LONG:
            self.client.connection.close()  # It may have been idle for longer than it is kept.
            times.append(timing.milliseconds(job, self.track()))
            undo()
        return f"{median(times):,.{int(median(times) < 10)}f}" if job else ""

    def row(self, feature: Feature) -> list[str]:
        command = feature.command and (lambda t: timing.command(self.library, *feature.command(t)))
        return [self.cell(job, feature.undo) for job in (feature.python, command, feature.http)]


def measure(size: int) -> dict[str, list[str]]:
    with synthetic.library(size) as built, tempfile.TemporaryDirectory(dir="scratch") as name:
        scratch = Path(name).resolve()
        derived = shutil.ignore_patterns("map.npz", "duplicates.db")
        folder = shutil.copytree(built.folder, scratch / "library", ignore=derived)
        with Library(folder) as library, serving(folder) as url:
            bench = Bench(library, Client(url, 0, size), scratch)
            return {
                feature: bench.row(jobs)
                for group in (bench.asking, bench.working, bench.hearing)
                for feature, jobs in group().items()
            }


def main(sizes: list[int]) -> None:
    columns = [measure(size) for size in sizes]
    header = [f"{way}, {size:,}" for size in sizes for way in ("Python", "Command", "HTTP")]
    rows = ([name, *(cell for column in columns for cell in column[name])] for name in columns[0])
    table(["ms", *header], rows)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1000, 100_000])
