"""The training tracks as a default scan measures them, cached so that fitting can be repeated."""

import tempfile
import zlib
from pathlib import Path

import numpy as np

from training.corpus import WORK, Clip, save
from tunekin.audio import SEGMENT_SAMPLES
from tunekin.audio.encode import encode
from tunekin.audio.file import AudioFile, read_samples
from tunekin.audio.segments import sampled_segments
from tunekin.features.analysis import statistics
from tunekin.features.spectra import spectra

# Ways to store a track that must not move it: (suffix, sample rate, bit rate).
STORAGES = (
    (".mp3", 16000, 24000),
    (".mp3", 22050, 48000),
    (".m4a", 22050, 32000),
    (".opus", 48000, 24000),
    (".ogg", 44100, None),
    (".wma", 44100, 64000),
    (".wav", 44100, None),
    (".wav", 11025, None),
    (".wav", 8000, None),
)
STORED_SEGMENTS = 2


def _segments(clip: Clip) -> list[np.ndarray]:
    with AudioFile(clip.path) as audio:
        return [segment.samples for segment in sampled_segments(audio, (0, None), audio.duration)]


def _stored_segments(clip: Clip) -> list[np.ndarray]:
    suffix, rate, bit_rate = STORAGES[zlib.crc32(clip.key.encode()) % len(STORAGES)]
    samples = np.concatenate(_segments(clip)[:STORED_SEGMENTS])
    with tempfile.TemporaryDirectory() as folder:
        file = encode(Path(folder, f"a{suffix}"), samples * 0.7, file_rate=rate, bit_rate=bit_rate)
        return list(np.resize(read_samples(file), len(samples)).reshape(-1, SEGMENT_SAMPLES))


def measured(clip: Clip, stored: bool = False) -> dict[str, np.ndarray]:
    """A row a segment: the statistics, and `mel`, the network's input.

    With `stored`, of its first segments after a trip through one of `STORAGES`.
    """
    cached = WORK / ("stored" if stored else "tracks") / f"{clip.key}.npz"
    if not cached.exists():
        shared = spectra(_stored_segments(clip) if stored else _segments(clip))
        mel = shared.mel[..., :-1].mT.astype(np.float16)
        save(cached, np.savez, mel=mel, **statistics(shared))
    with np.load(cached) as arrays:
        return dict(arrays)
