"""Pretraining at the paper's scale, on generated features: `... [SONGS [SEGMENTS]]`. Linux only."""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.report import table
from tunekin.experiments.tagging.contest import pretrain
from tunekin.learn import DenoisingAutoencoder

COLUMNS, CAUSES = 466, 40


def songs(count: int, segments: int):
    """Each song has its own hidden causes, and its segments vary about them."""
    rng = np.random.default_rng(0)
    mixing = rng.standard_normal((CAUSES, COLUMNS), np.float32)
    variation = rng.standard_normal((10_000, CAUSES), np.float32) @ mixing
    variation += 3 * rng.standard_normal(variation.shape, np.float32)
    for _ in range(count):
        centre = 2 * rng.standard_normal(CAUSES, np.float32) @ mixing
        yield (centre + variation[rng.integers(len(variation), size=segments)]).astype(np.float16)


def main(count: int = 120_000, segments: int = 24) -> None:
    Path("scratch").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir="scratch") as folder:
        files = [Path(folder, f"{number}.npz") for number in range(count)]
        source = songs(count + 100, segments)
        for file in files:
            np.savez(file, segments=next(source))
        stored = sum(file.stat().st_size for file in files)
        start = time.process_time()
        trained = pretrain(files, random_state=0)
        seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    unseen = np.concatenate(list(source))
    untrained = DenoisingAutoencoder(epochs=0, random_state=0).fit(unseen)
    row = {
        "Songs": f"{count:,}",
        "Segments": f"{count * segments:,}",
        "On disk": f"{stored / 1e9:.2f} GB",
        "Peak memory": f"{peak / 1e9:.2f} GB",
        "CPU time": f"{seconds:.0f} s",
        "Error before": f"{-untrained.score(unseen):.3f}",
        "Error after": f"{-trained.score(unseen):.3f}",
    }
    table(list(row), [list(row.values())])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
