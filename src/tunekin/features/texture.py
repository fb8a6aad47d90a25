"""Statistics of how a segment's sound moves, in eight bands of twelve mel filters each."""

import numpy as np
from numpy.fft import rfft

from tunekin.audio import Floats
from tunekin.features.catalog import MODULATION_EDGES, N_BANDS, PERCENTILES
from tunekin.features.spectra import FRAME_RATE, Spectra, log_mel, moments

_MODULATION_SIZE = 320
_RATES = np.fft.rfftfreq(_MODULATION_SIZE, 1 / FRAME_RATE)
_RATE_BANDS = np.digitize(_RATES, MODULATION_EDGES)[:, None] == np.arange(1, len(MODULATION_EDGES))


def _by_band(mels: Floats) -> Floats:
    """(n, 96, time) -> (n, 8, 12, time)."""
    return mels.reshape(len(mels), N_BANDS, -1, mels.shape[2])


def _modulation(level: Floats) -> Floats:
    """How strongly each band's level swings at each of nine rates."""
    swings = np.abs(rfft(level - level.mean(axis=2, keepdims=True), _MODULATION_SIZE)) ** 2
    strength: Floats = np.log10(swings @ _RATE_BANDS.astype(np.float32) + 1)
    return strength


def _shape(spectra: Spectra, level: Floats) -> list[Floats]:
    """Flatness, crest, peakiness and flux of each band's spectrum."""
    mel = _by_band(spectra.mel)
    mean = mel.mean(axis=2)
    return [
        moments(mean - level),
        moments(mel.max(axis=2) - mean),
        moments(np.abs(np.diff(mel, axis=2)).mean(axis=2)),
        moments(_by_band(spectra.rise).mean(axis=2)),
    ]


def _harmony(spectra: Spectra) -> list[Floats]:
    """The chroma's Fourier magnitudes, which transposing leaves alone, and how far notes stand
    out from their neighbours in each octave."""
    share = spectra.chroma / (spectra.chroma.sum(axis=1, keepdims=True) + 1e-6)
    intervals = rfft(share, axis=1)[:, 1:]
    octaves = spectra.constant_q.reshape(len(share), -1, 12, share.shape[2])
    return [
        moments(np.abs(intervals)),
        np.abs(intervals.mean(axis=2)),
        np.abs(np.diff(octaves, axis=2)).mean(axis=(2, 3)),
    ]


def _onsets(level: Floats) -> list[Floats]:
    """How sharp, how lopsided and how frequent each band's changes are, and which go together."""
    change = level[..., 2:] - level[..., :-2]
    change /= change.std(axis=2, keepdims=True) + 1e-2
    squared = change * change
    first, second = np.triu_indices(N_BANDS, 1)
    return [
        np.log1p((squared * squared).mean(axis=2)),
        np.arcsinh((squared * change).mean(axis=2)),
        ((change[..., 1:] > 1) & (change[..., :-1] <= 1)).mean(axis=2, dtype=np.float32)
        * FRAME_RATE,
        (change @ change.mT)[:, first, second] / change.shape[2],
    ]


def texture(spectra: Spectra) -> Floats:
    """(n, columns), in the catalog's order."""
    level = log_mel(_by_band(spectra.mel_power).mean(axis=2))
    ranks = np.array(PERCENTILES) * level.shape[2] // 100
    parts = [
        _modulation(level),
        *_shape(spectra, level),
        *_harmony(spectra),
        *_onsets(level),
        np.sort(level)[..., ranks],
    ]
    return np.hstack([part.reshape(len(level), -1) for part in parts])


def covariance_logarithm(spectra: Spectra) -> Floats:
    """(n, 210): the matrix logarithm of the MFCCs' covariance, in which distance is Euclidean."""
    centred = spectra.mfcc - spectra.mfcc.mean(axis=2, keepdims=True)
    values, vectors = np.linalg.eigh(centred @ centred.mT / centred.shape[2])
    logarithm: Floats = (vectors * np.log(values.clip(0) + 0.5)[:, None]) @ vectors.mT
    return logarithm[:, *np.triu_indices(centred.shape[1])]
