"""The level and the spectra that every feature block shares."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from tunekin.audio import SAMPLE_RATE, Floats

FFT_SIZE = 512
HOP = 256
FRAME_RATE = SAMPLE_RATE / HOP
N_MELS = 96
PATCH_FRAMES = 186  # what the starter network hears at once: 3 s
_PEAK_LEVEL = 0.6  # where a typical commercial recording already is


def levelled(samples: Floats) -> Floats:
    """Scale each row of (..., samples) to one level, so that a gain changes no feature.

    The level is the 97th percentile of the 16 ms peaks. Unlike the RMS it leaves heavily
    compressed music louder, and unlike the highest peak it ignores clicks and codec overshoot.
    """
    hops = samples[..., : samples.shape[-1] // HOP * HOP].reshape(*samples.shape[:-1], -1, HOP)
    peaks = np.sort(np.abs(hops).max(axis=-1))
    level = np.maximum(peaks[..., int(0.97 * peaks.shape[-1])], 0.1 * peaks[..., -1])
    scaled: Floats = samples * (_PEAK_LEVEL / np.maximum(level, 1e-20))[..., None]
    return scaled


@cache
def _hann(size: int) -> Floats:
    return np.hanning(size + 1)[:-1].astype(np.float32)


def power_spectrogram(samples: Floats, size: int = FFT_SIZE, hop: int = HOP) -> Floats:
    """(..., samples) -> (..., frames, size / 2 + 1), with a Hann window and no padding."""
    frames = sliding_window_view(samples, size, axis=-1)[..., ::hop, :] * _hann(size)
    power: Floats = np.abs(rfft(frames))
    return np.square(power, out=power)


@cache
def mel_filters() -> Floats:
    """(bins, bands): triangles of equal area on Slaney's mel scale, linear below 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, N_MELS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
    triangles = [np.interp(hertz, edges[i : i + 3], [0, 1, 0]) for i in range(N_MELS)]
    return np.asarray(np.transpose(triangles) * 2 / (edges[2:] - edges[:-2]), np.float32, "C")


def log_mel(mel_power: Floats) -> Floats:
    """Bels above a soft floor, which lies far enough up to hide dither and codec noise."""
    return np.log10(1 + 10000 * mel_power)
