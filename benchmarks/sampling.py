"""What sampling and storage cost in quality, on the full-length Debian tracks."""

import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks import datasets, ranking
from benchmarks.report import table
from benchmarks.transcodes import stereo
from tunekin.audio import SEGMENT_SECONDS
from tunekin.audio.encode import encode
from tunekin.audio.file import AudioFile
from tunekin.audio.segments import DEFAULT_SEGMENTS, sampled_segments
from tunekin.features.analysis import analyze, summarise
from tunekin.features.catalog import VERSION
from tunekin.library.workers import parallel_map

COUNTS = (2, 4, 6, DEFAULT_SEGMENTS)
STORAGES = {
    "MP3, 128 kbit/s": (".mp3", {"file_rate": 44100, "options": {"compression_level": "9"}}),
    "AAC, 64 kbit/s": (".m4a", {"bit_rate": 64_000, "options": {"aac_coder": "fast"}}),
    "WAV, 96 kHz": (".wav", {"file_rate": 96000}),
    "WAV, 22 kHz mono": (".wav", {"file_rate": 22050, "channels": 1}),
    "WAV, 8 kHz mono": (".wav", {"file_rate": 8000, "channels": 1}),
}


def vectors(path: Path) -> list[np.ndarray]:
    """From each of `COUNTS` segments, then from the whole track."""
    with AudioFile(path) as audio:
        samples = [sampled_segments(audio, (0, None), audio.duration, count) for count in COUNTS]
        analyses = [*(summarise(s, audio.duration) for s in samples), analyze(audio, whole=True)]
    return [analysis.blocks["default"] for analysis in analyses]


def stored_vectors(path: Path) -> list[np.ndarray]:
    """Of a copy in each of `STORAGES`, 9 dB quieter."""
    samples, rate = stereo(path)
    with tempfile.TemporaryDirectory() as folder:
        copies = (
            encode(Path(folder, f"a{suffix}"), samples * 0.35, rate, **settings)
            for suffix, settings in STORAGES.values()
        )
        return [analyze(copy).blocks["default"] for copy in copies]


def _for_each(function, paths: list[Path]) -> np.ndarray:
    """(settings, paths, dimensions)."""
    found = datasets.cached(
        f"{function.__name__}-{VERSION}", lambda: dict(parallel_map(function, paths))
    )
    return np.stack([found[path] for path in paths], axis=1)


def main() -> None:
    from benchmarks import sampling  # workers find functions by their module's name

    paths = datasets.debian()
    packages, every = [path.parent.name for path in paths], range(len(paths))
    spaces = _for_each(sampling.vectors, paths)
    *sampled, whole = (ranking.precision_at_5(cdist(v, v), packages, every) for v in spaces)
    rows = []
    for count, scores in zip(COUNTS, sampled, strict=True):
        lead = scores - whole
        draws = ranking.resampled(every, lambda picked, lead=lead: lead[picked].mean())
        seconds = f"{count} segments, {count * SEGMENT_SECONDS} s"
        rows.append([seconds, f"{scores.mean():.3f}", ranking.interval(lead.mean(), draws)])
    header = ["Audio read", "Same-package P@5", "Against the whole track"]
    table(header, [*rows, ["all of it", f"{whole.mean():.3f}", ""]])

    library, picked = spaces[COUNTS.index(DEFAULT_SEGMENTS)], np.arange(0, len(paths), 10)
    neighbour = np.median(np.sort(cdist(library, library))[:, 1])
    rows = []
    stored = _for_each(sampling.stored_vectors, [paths[i] for i in picked])
    for storage, copies in zip(STORAGES, stored, strict=True):
        distances = cdist(copies, library)
        moved = np.median(distances[range(len(picked)), picked])
        found = f"{(distances.argmin(axis=1) == picked).sum()} of {len(picked)}"
        rows.append([storage, found, f"{moved / neighbour:.2f}"])
    table(
        ["Copy", "Nearest is its original", "Distance to it, against a typical neighbour's"], rows
    )


if __name__ == "__main__":
    main()
