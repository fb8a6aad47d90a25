"""Scanning speed, as whole processes on all cores, beside the peers. Linux or macOS.

Give the names of tables (headline, peers, shapes) to print only those.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import psutil

from benchmarks import datasets, transcodes
from benchmarks.report import table
from tunekin.audio.encode import encode
from tunekin.audio.file import AudioFile

FOLDER = Path("scratch/scan")
TRACKS = 200
FORMATS = {"MP3": "mp3", "FLAC": "flac", "AAC": "aac", "Vorbis": None}
# The slower a peer, the fewer tracks it is timed on.
PEERS = {
    "Musly, one 30 s excerpt": ("musly", 200),
    "sonara": ("sonara", 24),
    "librosa, the 2008 paper's features": ("librosa_features", 24),
    "musicnn": ("musicnn", 4),
    "Essentia's MusicExtractor": ("essentia", 4),
}


def _shortened(source: Path, target: Path, seconds: float) -> None:
    """A copy without its first seconds, which is other audio to a scan."""
    if source.suffix == ".flac":  # its header holds a checksum, so it is encoded anew
        samples, rate = transcodes.stereo(source)
        encode(target, samples[:, int(seconds * rate) :], rate)
        return
    with av.open(source) as old, av.open(target, "w") as new:
        stream = new.add_stream_from_template(old.streams.audio[0])
        for packet in old.demux(audio=0):
            if packet.size and packet.pts * packet.time_base >= seconds:
                packet.pts = packet.dts = packet.pts - int(seconds / packet.time_base)
                packet.stream = stream
                new.mux(packet)


def tracks(name: str) -> list[Path]:
    """`TRACKS` full-length files: Debian's own for Vorbis, else four cuts of each transcode."""
    if not FORMATS[name]:
        vorbis = [p for p in datasets.debian() if p.suffix == ".ogg" and "savino" not in p.name]
        return list(np.random.default_rng(0).permutation(vorbis)[:TRACKS])
    sources = [c.path for c in transcodes.transcodes() if c.kind.folder == FORMATS[name]]
    paths = list(sources)
    for number in range(len(sources), TRACKS):
        cut, source = number // len(sources), sources[number % len(sources)]
        paths.append(FOLDER / f"{cut}-{source.name}")
        if not paths[-1].exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            _shortened(source, partial := FOLDER / f"partial{source.suffix}", cut)
            partial.replace(paths[-1])
    return paths


def _run(paths: list[Path], peer: str = "", *options: str) -> tuple[float, float]:
    """Milliseconds a track by the clock, and the most memory that any one process held, in MB."""
    with tempfile.TemporaryDirectory(dir="scratch") as home:
        (music := Path(home, "music")).mkdir()
        for number, path in enumerate(paths):
            (music / f"{number}{path.suffix}").hardlink_to(path)
            path.read_bytes()  # nobody waits for the disk
        ours = ["tunekin", "scan", music, "--library", Path(home, "library"), *options]
        command = [sys.executable, "-m", *(["benchmarks.peers", peer, music] if peer else ours)]
        # Each peer runs one process a core, and BLAS threads would only slow those down.
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} if peer else {}
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=os.environ | threads
        )
        while True:
            try:
                assert process.wait(0.25) == 0, command
                break
            except psutil.TimeoutExpired:
                with suppress(psutil.Error):
                    peak = max(peak, *(p.memory_info().rss for p in [process, *process.children()]))
        seconds = time.perf_counter() - start
        assert peer or f"Analysed {len(paths)} track".encode() in process.stdout.read()
        return 1000 * seconds / len(paths), peak / 1e6


def _mean_length(paths: list[Path]) -> float:
    def length(path: Path) -> float:
        with AudioFile(path) as audio:
            return audio.duration

    return np.mean(list(map(length, paths)))


def headline() -> None:
    columns = []
    for name in FORMATS:
        paths = tracks(name)
        before, (bliss, _), after = _run(paths)[0], _run(paths, "bliss"), _run(paths)[0]
        ours, whole = (before + after) / 2, _run(paths, "", "--whole")[0]
        columns.append(
            {
                "Mean length of a track, s": f"{_mean_length(paths):.0f}",
                "bliss, which reads all of a track": f"{bliss:.0f}",
                "Tunekin, which samples it (two runs)": f"{before:.1f}, {after:.1f}",
                "**Times as fast as bliss**": f"**{bliss / ours:.1f}**",
                "The floor: decoding the sample alone": f"{_run(paths, 'floor')[0]:.1f}",
                "Tunekin `--whole`": f"{whole:.0f}",
                "`--whole`, times as fast as bliss": f"{bliss / whole:.2f}",
            }
        )
    table(["ms a track", *FORMATS], ([row, *(c[row] for c in columns)] for row in columns[0]))


def peers() -> None:
    paths = tracks("MP3")
    rows = [["Tunekin", len(paths), (ours := _run(paths)[0])]]
    rows += [[name, n, _run(paths[:n], peer)[0]] for name, (peer, n) in PEERS.items()]
    lines = ([name, n, f"{ms:,.0f}", f"{ms / ours:.1f}"] for name, n, ms in rows)
    table(["MP3", "Tracks", "ms a track", "Times Tunekin's"], lines)


def _three_hours() -> Path:
    path = FOLDER / "three-hours.mp3"
    if not path.exists():
        packets = []
        for source in tracks("MP3"):
            with av.open(source) as container:
                packets += [bytes(packet) for packet in container.demux(audio=0)]
        path.write_bytes(b"".join(packets[: 3 * 3600 * transcodes.RATE // 1152]))
    return path


def shapes() -> None:
    full, mix = tracks("MP3"), [_three_hours()]
    clips = [row["path"] for row in datasets.rows("4q")[:400]]
    runs = {
        "200 MP3 tracks, one core": _run(full, "", "--jobs", "1"),
        "200 MP3 tracks, all cores": _run(full),
        "400 clips of 30 s": _run(clips),
        "400 clips of 30 s, bliss": _run(clips, "bliss"),
        "One track": _run(full[:1]),
        "One track, bliss": _run(full[:1], "bliss"),
        "A three-hour MP3": _run(mix),
        "A three-hour MP3, `--whole`": _run(mix, "", "--whole"),
        "A three-hour MP3, bliss": _run(mix, "bliss"),
    }
    lines = ([name, f"{ms:,.1f}", f"{memory:,.0f}"] for name, (ms, memory) in runs.items())
    table(["", "ms a track", "Largest process, MB"], lines)


if __name__ == "__main__":
    for chosen in sys.argv[1:] or ("headline", "peers", "shapes"):
        globals()[chosen]()
