"""The 466 values a segment of Bertin-Mahieux et al. (2008), section 2.1."""

import numpy as np
from numpy.fft import irfft, rfft

from tunekin.audio import Floats
from tunekin.features.catalog import N_LAGS
from tunekin.features.spectra import Spectra, moments

# The slope and the curvature of the parabola that best fits nine frames.
_SLOPE = (np.arange(-4, 5) / 60).astype(np.float32)
_CURVATURE = ((3 * np.arange(-4, 5) ** 2 - 20) / 462).astype(np.float32)


def onset_autocorrelation(spectra: Spectra) -> Floats:
    """(n, lags): the onset envelope's autocorrelation, 1 at lag 0. A lag is 16 ms."""
    envelope = spectra.rise.mean(axis=1)
    envelope -= envelope.mean(axis=1, keepdims=True)
    lags = irfft(np.abs(rfft(envelope, 640)) ** 2)[:, : envelope.shape[1]]
    return (lags / (lags[:, :1] + 1e-6)).astype(np.float32)


def _derivative(series: Floats, kernel: Floats) -> Floats:
    """Along the last axis, without the frames at either end that the kernel overhangs."""
    flat = np.correlate(series.ravel(), kernel, "full")[len(kernel) - 1 :]
    return flat.reshape(series.shape)[..., : 1 - len(kernel)]


def aggregate(spectra: Spectra, autocorrelation: Floats) -> Floats:
    """(n, 466): constant-Q, autocorrelation, then MFCC and its two derivatives."""
    return np.hstack(
        [
            moments(spectra.constant_q),
            autocorrelation[:, 1 : N_LAGS + 1],
            moments(spectra.mfcc),
            moments(_derivative(spectra.mfcc, _SLOPE)),
            moments(_derivative(spectra.mfcc, _CURVATURE)),
        ]
    )
