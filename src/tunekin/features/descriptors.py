"""The clip descriptors of Tran et al. (2014), section 5.1, which took them from The Echo Nest."""

import numpy as np

from tunekin.audio import Floats
from tunekin.features.spectra import FRAME_RATE, PEAK_LEVEL

# How well listeners rated each degree of the scale to fit (Krumhansl and Kessler, 1982).
_MINOR = (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17)
_MAJOR = (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88)
_KEYS = np.array([np.roll(profile, tonic) for profile in (_MINOR, _MAJOR) for tonic in range(12)])
_KEYS = (_KEYS - _KEYS.mean(axis=1, keepdims=True)) / _KEYS.std(axis=1, keepdims=True)
_TEMPOS = np.arange(55, 210, 0.25)


def _rhythm(autocorrelation: Floats) -> tuple[float, float, int]:
    """Tempo in beats a minute, the strength of that pulse, and beats a bar (3 or 4)."""
    lags = np.arange(len(autocorrelation))
    # Smoothed, so that a period between two lags counts as much as one on a lag.
    smooth = np.convolve(autocorrelation, [0.25, 0.5, 0.25], "same")
    periods = 60 * FRAME_RATE / _TEMPOS
    beats = np.interp(np.outer([1, 2, 3, 4], periods), lags, smooth)
    pulse = beats.mean(axis=0)
    # Half and double tempo fit about as well: listeners tap the one nearer 120.
    best = np.argmax(pulse * np.exp(-0.5 * np.log2(_TEMPOS / 120) ** 2))
    overlap = 1 - np.arange(1, 5) * periods[best] / len(lags)  # long lags have fewer terms
    _, two, three, four = beats[:, best] / np.maximum(overlap, 0.3)
    return _TEMPOS[best], max(pulse[best], 0), 3 if three > max(two, four) + 0.02 else 4


def _key(chroma: Floats) -> tuple[int, float, int]:
    """Tonic (0 is C), its correlation with the chroma, and mode (1 is major)."""
    fits = _KEYS @ (chroma - chroma.mean()) / (12 * chroma.std() + 1e-9)
    mode, tonic = divmod(int(fits.argmax()), 12)
    return tonic, fits.max(), mode


def _pooled(segment_moments: Floats) -> tuple[Floats, Floats]:
    """Each segment's means and standard deviations -> the track's means and variances."""
    means, deviations = np.hsplit(segment_moments, 2)
    return means.mean(axis=0), means.var(axis=0) + np.square(deviations).mean(axis=0)


def descriptors(chroma: Floats, timbre: Floats, autocorrelation: Floats, power: Floats) -> Floats:
    """One row for a track, from rows for its segments. `chroma` and `timbre` are `moments`.

    Loudness is the RMS in decibels below the peak level, so that a gain leaves it alone.
    """
    chroma_mean, chroma_variance = _pooled(chroma)
    return np.concatenate(
        [
            chroma_mean,
            chroma_variance,
            *_pooled(timbre),
            _rhythm(autocorrelation.mean(axis=0)),
            _key(chroma_mean),
            [10 * np.log10(power.mean() / PEAK_LEVEL**2 + 1e-10)],
        ],
        dtype=np.float32,
    )
