"""Copies of the Debian tracks in other codecs, for the scan and duplicates benchmarks.

`python -m benchmarks.transcodes` makes them once, under scratch/transcodes/.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import av
import numpy as np

from benchmarks.datasets import debian
from tunekin.audio.encode import encode

FOLDER = Path("scratch/transcodes")
RATE = 44100


@dataclass(frozen=True)
class Kind:
    """A way to copy a track. `settings` go to `encode`; `edit` changes samples at a rate."""

    folder: str
    suffix: str
    count: int
    settings: dict = field(default_factory=dict)
    edit: Callable = lambda samples, rate: samples


ORDINARY = (
    Kind("flac", ".flac", 50),
    Kind("mp3", ".mp3", 50, {"bit_rate": 192_000, "options": {"compression_level": "9"}}),
    Kind("aac", ".m4a", 50, {"bit_rate": 192_000, "options": {"aac_coder": "fast"}}),
)


@dataclass(frozen=True)
class Transcode:
    source: Path
    kind: Kind
    gain: float  # dB
    offset: float  # seconds of silence put in front; below zero, seconds cut from the start

    @property
    def path(self) -> Path:
        name = f"{self.source.parent.name}--{self.source.stem}{self.kind.suffix}"
        return FOLDER / self.kind.folder / name

    def make(self) -> None:
        samples, rate = stereo(self.source)
        samples = self.kind.edit(samples, rate)
        # On a jingle, a few seconds would be an edit and no longer an offset.
        shift = round(self.offset * min(rate, samples.shape[1] / 30))
        samples = np.pad(samples, ((0, 0), (shift, 0))) if shift > 0 else samples[:, -shift:]
        samples = np.clip(samples * np.float32(10 ** (self.gain / 20)), -1, 1)
        partial = FOLDER / f"partial{self.kind.suffix}"
        encode(partial, samples, rate, **{"file_rate": RATE, **self.kind.settings})
        self.path.parent.mkdir(exist_ok=True)
        partial.replace(self.path)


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


def transcodes(kinds: Sequence[Kind] = ORDINARY) -> list[Transcode]:
    """The copies, each of another track, made where they are missing. A quarter have no offset."""
    # Plain PyAV refuses the hr-savino tracks, whose headers come twice.
    sources = [path for path in debian() if not path.name.startswith("hr-savino")]
    rng = np.random.default_rng(0)
    shuffled = iter(rng.permutation(np.array(sources)))
    copies = []
    for kind in kinds:
        for source in islice(shuffled, kind.count):
            offset = rng.uniform(-2, 4) * (rng.random() > 0.25)
            copies.append(Transcode(source, kind, rng.uniform(-12, 2), offset))
    for copy in copies:
        if not copy.path.exists():
            copy.make()
    return copies


if __name__ == "__main__":
    print(f"{len(transcodes())} copies are in {FOLDER}.")
