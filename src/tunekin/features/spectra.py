"""The level and the spectra that every feature block shares."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.fft import rfft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tunekin.audio import SAMPLE_RATE, Floats
from tunekin.features.catalog import N_MFCC, N_PITCHES

FFT_SIZE = 512
HOP = 256
FRAME_RATE = SAMPLE_RATE / HOP
N_MELS = 96
PATCH_FRAMES = 186  # what the starter network hears at once: 3 s
LOWEST_PITCH = 440 * 2 ** (-45 / 12)  # C1
_PITCH_FFT_SIZE = 4096  # 3.9 Hz a bin, which tells semitones apart from C3 up
_PITCH_HOP = 2560
PEAK_LEVEL = 0.6  # where a typical commercial recording already is


def levelled(samples: Floats) -> Floats:
    """Scale each row of (..., samples) to one level, so that a gain changes no feature.

    The level is the 97th percentile of the 16 ms peaks. Unlike the RMS it leaves heavily
    compressed music louder, and unlike the highest peak it ignores clicks and codec overshoot.
    """
    hops = samples[..., : samples.shape[-1] // HOP * HOP].reshape(*samples.shape[:-1], -1, HOP)
    peaks = np.sort(np.abs(hops).max(axis=-1))
    level = np.maximum(peaks[..., int(0.97 * peaks.shape[-1])], 0.1 * peaks[..., -1])
    scaled: Floats = samples * (PEAK_LEVEL / np.maximum(level, 1e-20))[..., None]
    return scaled


@cache
def _hann(size: int) -> Floats:
    return np.hanning(size + 1)[:-1].astype(np.float32)


def power_spectrogram(samples: Floats, size: int = FFT_SIZE, hop: int = HOP) -> Floats:
    """(..., samples) -> (..., frames, size / 2 + 1), with a Hann window and no padding."""
    frames = sliding_window_view(samples, size, axis=-1)[..., ::hop, :] * (size * _hann(size))
    power: Floats = np.abs(rfft(frames, norm="forward"))  # unscaled, NumPy would work in float64
    return np.square(power, out=power)


def _triangles(
    size: int, low: NDArray[np.float64], peak: NDArray[np.float64], high: NDArray[np.float64]
) -> NDArray[np.float64]:
    """(bins, filters) of height 1, from corners in Hz."""
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)[:, None]
    rising, falling = (hertz - low) / (peak - low), (high - hertz) / (high - peak)
    triangles: NDArray[np.float64] = np.minimum(rising, falling).clip(0)
    return triangles


@cache
def mel_filters() -> Floats:
    """(bins, bands): triangles of equal area on Slaney's mel scale, linear below 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, N_MELS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    triangles = _triangles(FFT_SIZE, edges[:-2], edges[1:-1], edges[2:])
    return np.asarray(triangles * 2 / (edges[2:] - edges[:-2]), np.float32)


@cache
def _pitch_filters() -> Floats:
    """(bins up to the highest pitch, pitches): a triangle a semitone, at least a bin wide.

    Scaled so that a sine at a pitch gives about its own power.
    """
    centres = LOWEST_PITCH * 2 ** (np.arange(N_PITCHES) / 12)
    reach = np.maximum(centres * (2 ** (1 / 12) - 1), SAMPLE_RATE / _PITCH_FFT_SIZE)
    triangles = _triangles(_PITCH_FFT_SIZE, centres - reach, centres, centres + reach)
    used = np.flatnonzero(triangles.any(axis=1))[-1] + 1
    return (triangles[:used] * 16 / (3 * _PITCH_FFT_SIZE**2)).astype(np.float32)


@cache
def _mfcc_basis() -> Floats:
    """The first rows of the orthonormal DCT-II."""
    cosines = np.cos(np.outer(range(N_MFCC), np.arange(N_MELS) + 0.5) * np.pi / N_MELS)
    basis: Floats = (cosines / np.linalg.norm(cosines, axis=1, keepdims=True)).astype(np.float32)
    return basis


def log_mel(mel_power: Floats) -> Floats:
    """Bels above a soft floor, which lies far enough up to hide dither and codec noise."""
    return np.log10(1 + 10000 * mel_power)


class Spectra(NamedTuple):
    """Views of a batch of segments. The first axis is the segment, and the last is time."""

    power: Floats  # (n,): mean square of the levelled samples
    mel_power: Floats  # (n, 96, frames)
    mel: Floats  # (n, 96, frames), bels
    rise: Floats  # (n, 96, frames - 1): how far `mel` rose from the frame before
    mfcc: Floats  # (n, 20, frames), of `mel` in decibels
    constant_q: Floats  # (n, 84, long frames), decibels above a soft floor at -70 dB
    chroma: Floats  # (n, 12, long frames), from C; each frame's strongest class is 1


def _measure(segment: Floats) -> tuple[Floats, Floats, Floats]:
    samples = levelled(segment)
    pitch_filters = _pitch_filters()
    fine = power_spectrogram(samples, _PITCH_FFT_SIZE, _PITCH_HOP)[:, : len(pitch_filters)]
    return (
        samples @ samples / np.float32(len(samples)),
        mel_filters().T @ power_spectrogram(samples).T,
        pitch_filters.T @ fine.T,
    )


def spectra(segments: list[Floats]) -> Spectra:
    # One segment at a time, since its transforms then stay in the processor's cache.
    power, mel_power, pitch_power = map(np.stack, zip(*map(_measure, segments), strict=True))
    mel = log_mel(mel_power)
    octaves = np.sqrt(pitch_power).reshape(len(segments), -1, 12, pitch_power.shape[2])
    chroma = octaves[:, 1:].sum(axis=1)  # the lowest octave is too blurred to name its notes
    return Spectra(
        power=power,
        mel_power=mel_power,
        mel=mel,
        rise=np.maximum(np.diff(mel), 0),
        mfcc=10 * (_mfcc_basis() @ mel),
        constant_q=10 * np.log10(1 + 1e7 * pitch_power),
        chroma=chroma / (chroma.max(axis=1, keepdims=True) + 1e-4),
    )


def moments(series: Floats) -> Floats:
    """(n, k, time) -> (n, 2k): the means, then the standard deviations."""
    mean = series.mean(axis=2, keepdims=True)
    centred = series - mean
    return np.hstack([mean[..., 0], np.sqrt(np.vecdot(centred, centred) / series.shape[2])])
