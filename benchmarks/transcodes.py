"""Copies of the Debian tracks in other codecs, for the scan and duplicates benchmarks.

`python -m benchmarks.transcodes` makes them once, under scratch/transcodes/.
"""

from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from benchmarks.datasets import debian
from tunekin.audio.encode import encode

FOLDER = Path("scratch/transcodes")
RATE = 44100
COUNT = 50
# The folder, the extension, and how `encode` is called.
FORMATS = {
    "flac": (".flac", {}),
    "mp3": (".mp3", {"bit_rate": 192_000, "options": {"compression_level": "9"}}),
    "aac": (".m4a", {"bit_rate": 192_000, "options": {"aac_coder": "fast"}}),
}


@dataclass(frozen=True)
class Transcode:
    source: Path
    path: Path
    gain: float  # dB
    offset: float  # seconds of silence put in front; below zero, seconds cut from the start
    settings: dict

    def make(self) -> Path:
        if not self.path.exists():
            samples, rate = stereo(self.source)
            # On a jingle, a few seconds would be an edit and no longer an offset.
            shift = round(self.offset * min(rate, samples.shape[1] / 30))
            samples = np.pad(samples, ((0, 0), (shift, 0))) if shift > 0 else samples[:, -shift:]
            samples = np.clip(samples * np.float32(10 ** (self.gain / 20)), -1, 1)
            partial = FOLDER / f"partial{self.path.suffix}"
            encode(partial, samples, rate, **{"file_rate": RATE, **self.settings})
            self.path.parent.mkdir(parents=True, exist_ok=True)
            partial.replace(self.path)
        return self.path


def stereo(path: Path) -> tuple[np.ndarray, int]:
    """A whole file as (2, n) samples, and their rate."""
    with av.open(str(path)) as container:
        stream = container.streams.audio[0]
        resampler = av.AudioResampler("fltp", "stereo", stream.cctx.sample_rate, frame_size=1 << 18)
        chunks = []
        for frame in container.decode(stream):
            frame.pts = None
            chunks += resampler.resample(frame)
        chunks += resampler.resample(None)
        return np.hstack([chunk.to_ndarray() for chunk in chunks]), stream.cctx.sample_rate


def plan(sources: list[Path], formats: dict, count: int, seed: int = 0) -> list[Transcode]:
    """`count` copies in each format, each of another source. A quarter have no offset."""
    rng = np.random.default_rng(seed)
    shuffled = iter(rng.permutation(np.array(sources)))
    copies = []
    for name, (suffix, settings) in formats.items():
        for _, source in zip(range(count), shuffled, strict=False):
            path = FOLDER / name / f"{source.parent.name}--{source.stem}{suffix}"
            offset = rng.uniform(-2, 4) * (rng.random() > 0.25)
            copies.append(Transcode(source, path, rng.uniform(-12, 2), offset, settings))
    return copies


def transcodes() -> list[Transcode]:
    """The copies, made where they are missing."""
    # Plain PyAV refuses the hr-savino tracks, whose headers come twice.
    sources = [path for path in debian() if not path.name.startswith("hr-savino")]
    copies = plan(sources, FORMATS, COUNT)
    for copy in copies:
        copy.make()
    return copies


if __name__ == "__main__":
    print(f"{len(transcodes())} copies are in {FOLDER}.")
