"""The server's latency on a large library, alone and under 20 clients during a scan, and the map's
frame time: `python -m benchmarks.web [TRACKS [SECONDS]]`. It works on a copy of the library.
"""

import http.client
import json
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np

from benchmarks import synthetic
from benchmarks.report import table
from benchmarks.screenshot import chromium
from benchmarks.timing import milliseconds
from tunekin import Library

MUSIC = Path("data/debian")
CLIENTS, REPEATS, ANSWERS = 20, 100, 200
TAG = "benchmark"

# Turns the wheel once a frame, in and then out, and returns the times between frames.
ZOOM = """async (surface) => {
  const { x, y, width, height } = surface.getBoundingClientRect(), times = [];
  const middle = { clientX: x + width / 2, clientY: y + height / 2 };
  for (let frame = 0; frame <= 120; frame++) {
    const wheel = { ...middle, deltaY: frame < 60 ? -20 : 20 };
    surface.dispatchEvent(new WheelEvent("wheel", wheel));
    await new Promise(requestAnimationFrame);
    times.push(performance.now());
  }
  return times.slice(1).map((time, frame) => time - times[frame]);
}"""


class Client:
    """One connection, and the requests that the page makes on it."""

    def __init__(self, url: str, seed: int, tracks: int) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)
        self.random, self.tracks = random.Random(seed), tracks
        self.tags = [tag["name"] for tag in json.loads(self.get("tags"))]

    def send(self, method: str, path: str, body: object = None, **headers: str) -> bytes:
        headers["Content-Type"] = "application/json"
        data = None if body is None else json.dumps(body).encode()
        self.connection.request(method, f"/api/{path}", data, headers)
        response = self.connection.getresponse()
        content = response.read()
        if response.status >= 300:
            raise http.client.HTTPException(f"{response.status} {content[:200]!r}")
        return content

    def get(self, path: str, **query: object) -> bytes:
        return self.send("GET", f"{path}?{urlencode(query)}")

    def track(self) -> int:
        return self.random.randint(1, self.tracks)

    def tag(self) -> str:
        return self.random.choice(self.tags)

    def typed(self) -> str:
        """Someone is part of the way through two words, from the first letter to the last."""
        return " ".join(self.random.sample(synthetic.WORDS, 2))[: self.random.randint(1, 9)]

    def answer(self) -> None:
        *alike, odd = self.random.sample(range(1, self.tracks + 1), 3)
        self.send("POST", "answers", {"alike": alike, "odd": odd})

    def question(self) -> None:
        """As in the game, an answer has just been saved."""
        self.answer()
        self.send("POST", "questions", {})

    def suggestions(self) -> None:
        verdict = self.random.choice(["confirmed", "rejected"])
        self.send("PUT", "labels", {"track": self.track(), "tag": TAG, "verdict": verdict})
        self.get("lesson", tag=TAG)

    def requests(self) -> dict[str, Callable[[], object]]:
        return {
            "Search by words": lambda: self.get("tracks", q=self.typed()),
            "Search by tag": lambda: self.get("tracks", tag=self.tag()),
            "Search by words and tag": lambda: self.get("tracks", q=self.typed(), tag=self.tag()),
            "One track": lambda: self.get(f"tracks/{self.track()}"),
            "12 neighbours, with why": lambda: self.get(f"tracks/{self.track()}/similar", n=12),
            "An answer, then the next question": self.question,
            "A label, then new suggestions": self.suggestions,
            "A mix of 25": lambda: self.send("POST", "playlists", {"seeds": [self.track()]}),
            "Scan progress": lambda: self.get("activity"),
        }

    def listen(self, last_id: int) -> None:
        """To a track that the scan has just added: the synthetic ones have no sound."""
        if added := json.loads(self.get("activity"))["tracks"] - self.tracks:
            track = last_id + self.random.randint(1, added)
            kind = self.random.choice(["audio", "audio?decode=true", "excerpt"])
            self.send("GET", f"tracks/{track}/{kind}", Range="bytes=0-262143")


@contextmanager
def serving(library: Path, *music: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "tunekin", "serve", *music, "--port=0", "--library", library]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.send_signal(signal.SIGINT)


def spread(times: list[float]) -> list[str]:
    return [f"{value:.1f}" for value in np.percentile(times, [50, 95])]


def alone(url: str, tracks: int) -> None:
    client = Client(url, 0, tracks)
    for _ in range(ANSWERS):
        client.answer()
    rows = []
    for name, request in client.requests().items():
        first, *times = (milliseconds(request) for _ in range(1 + REPEATS))
        rows.append([name, f"{first:.0f}", *spread(times)])
    first, *times = (milliseconds(lambda: client.get("map")) for _ in range(11))
    rows.append(["The map", f"{first:.0f}", *spread(times)])
    table([f"One client, {tracks:,} tracks", "First, ms", "Median, ms", "95th, ms"], rows)


def frames(url: str) -> None:
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(f"{url}#/map")
        page.locator(".legend > *").first.wait_for(timeout=120_000)
        times = page.locator(".surface").evaluate(ZOOM)
    table(["Map, without a GPU", "Median, ms", "95th, ms"], [["Frame, zooming", *spread(times)]])


def crowd(url: str, tracks: int, last_id: int, seconds: float) -> None:
    watcher = Client(url, 0, tracks)
    times, errors = defaultdict(list), []

    def scanning() -> tuple[bool, int]:
        activity = json.loads(watcher.get("activity"))
        if error := activity["jobs"]["scan"]["error"]:
            sys.exit(error)
        return activity["jobs"]["scan"]["running"], activity["tracks"] - tracks

    def visit(seed: int) -> None:
        client = Client(url, seed, tracks)
        requests = client.requests() | {"Audio or an excerpt": lambda: client.listen(last_id)}
        while time.monotonic() < end:
            name = client.random.choice(list(requests))
            try:
                times[name].append(milliseconds(requests[name]))
            except (http.client.HTTPException, OSError) as error:
                errors.append(f"{name}: {error}")
                client.connection.close()

    while (before := scanning()) == (True, 0):
        time.sleep(0.2)
    watcher.connection.close()  # It would be idle for longer than the server keeps it.
    end = time.monotonic() + seconds
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(visit, range(1, CLIENTS + 1)))
    running, added = scanning()
    every = [one for some in times.values() for one in some]
    scan = f"{added - before[1]} tracks" + ("" if running else ", then it ended")
    table(
        ["Clients", "Seconds", "Scanned meanwhile", "Actions", "Errors", "Median, ms", "95th, ms"],
        [[CLIENTS, f"{seconds:g}", scan, len(every) + len(errors), len(errors), *spread(every)]],
    )
    if errors:
        sys.exit(f"Errors: {Counter(errors).most_common(10)}")


def main(tracks: int = 100_000, seconds: int = 15) -> None:
    with synthetic.library(tracks) as built, tempfile.TemporaryDirectory(dir="scratch") as scratch:
        copy = Path(scratch, "library")
        shutil.copytree(built.folder, copy, ignore=shutil.ignore_patterns("map.npz"))
        with Library(copy) as library:
            library.confirm(library.track(1), TAG)
            # Ids are never used again, and other benchmarks add and forget tracks here.
            last_id = library.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'tracks'")
        with serving(copy) as url:
            alone(url, tracks)
            frames(url)
        with serving(copy, MUSIC) as url:
            crowd(url, tracks, last_id, seconds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
