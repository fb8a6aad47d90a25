"""The training tracks as a default scan measures them, cached so that fitting can be repeated."""

import numpy as np

from training.corpus import WORK, Clip, save
from tunekin.audio.file import AudioFile
from tunekin.audio.segments import sampled_segments
from tunekin.features.analysis import statistics
from tunekin.features.spectra import spectra


def measured(clip: Clip) -> dict[str, np.ndarray]:
    """A row a segment: the statistics, and `mel`, the network's input."""
    cached = WORK / "tracks" / f"{clip.key}.npz"
    if not cached.exists():
        with AudioFile(clip.path) as audio:
            segments = sampled_segments(audio, (0, None), audio.duration)
        shared = spectra([segment.samples for segment in segments])
        mel = shared.mel[..., :-1].mT.astype(np.float16)
        save(cached, np.savez, mel=mel, **statistics(shared))
    with np.load(cached) as arrays:
        return dict(arrays)
