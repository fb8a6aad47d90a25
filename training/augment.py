"""Makes new tracks out of the corpus: other pitches, tempos, mixes, rooms, filters and codecs."""

import av
import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from training.teacher import PATCH_FRAMES
from tunekin.audio import SAMPLE_RATE
from tunekin.features.spectra import (
    FFT_SIZE,
    HOP,
    levelled,
    log_mel,
    mel_filters,
    power_spectrogram,
)

_PAIR_REACH = 30 * SAMPLE_RATE  # a pair's two excerpts start at most this far apart


def _excerpts(track: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """Two excerpts of one track, (2, length)."""
    room = len(track) - length
    origin = rng.integers(max(room - _PAIR_REACH, 1))
    starts = origin + rng.integers(min(room, _PAIR_REACH), size=2)
    return levelled(np.stack([track[s : s + length] for s in starts]).astype(np.float32))


def _response(length: int, rng: np.random.Generator) -> np.ndarray:
    """A random equaliser, sometimes with a narrow bandwidth or a room, over the rfft's bins."""
    hertz = np.fft.rfftfreq(length, 1 / SAMPLE_RATE)
    decibels = rng.normal(0, rng.uniform(0, 5), 9) + rng.normal(0, 3) * np.linspace(-1, 1, 9)
    response = 10 ** (np.interp(hertz, np.geomspace(40, 8000, 9), decibels) / 20)
    if rng.random() < 0.08:
        response /= 1 + (hertz / rng.uniform(3000, 7500)) ** 16
    if rng.random() < 0.12:
        tail = rng.normal(size=length) * np.exp(-np.arange(length) / rng.uniform(500, 5000))
        response = response * (1 + rng.uniform(0.2, 1) * rfft(tail / np.linalg.norm(tail)))
    return response.astype(np.complex64)


def _played(track: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """Two excerpts, resampled to another pitch and filtered."""
    source = next_fast_len(int(length * 2 ** (rng.uniform(-3, 4.5) / 12)), real=True)
    return irfft(rfft(_excerpts(track, source, rng)) * _response(source, rng), length)


def _through_mp3(samples: np.ndarray, bit_rate: int) -> np.ndarray:
    encoder = av.CodecContext.create("libmp3lame", "w")
    encoder.sample_rate, encoder.layout, encoder.format = SAMPLE_RATE, "mono", "fltp"
    encoder.bit_rate = bit_rate
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "fltp", "mono")
    frame.sample_rate = SAMPLE_RATE
    decoder = av.CodecContext.create("mp3float", "r")
    packets = encoder.encode(frame) + encoder.encode(None)
    decoded = np.concatenate([f.to_ndarray()[0] for p in packets for f in decoder.decode(p)])
    return decoded[-samples.size :].reshape(samples.shape)


def _patches(samples: np.ndarray, hop: int) -> np.ndarray:
    return log_mel(power_spectrogram(samples, hop=hop)[:, :PATCH_FRAMES] @ mel_filters())


def _length(hop: int) -> int:
    return next_fast_len((PATCH_FRAMES - 1) * hop + FFT_SIZE, real=True)


def plain_pair(track: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Two log-mel patches of the track as it is, (2, frames, bands)."""
    return _patches(_excerpts(track, _length(HOP), rng), HOP)


def augmented_pair(track: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Two log-mel patches of one new track, made from `track` and sometimes `other`."""
    hop = int(HOP * 2 ** rng.uniform(-0.3, 0.3))  # another hop is another tempo at the same pitch
    samples = levelled(_played(track, _length(hop), rng))
    if rng.random() < 0.25:
        samples += levelled(_played(other, _length(hop), rng)) * rng.uniform(0.2, 1)
    if rng.random() < 0.2:
        samples = np.tanh(samples * rng.uniform(1, 3))
    if rng.random() < 0.05:
        samples = _through_mp3(levelled(samples), int(rng.choice([24000, 32000, 48000])))
    return _patches(levelled(samples) * 10 ** (rng.normal(0, 1) / 20), hop)


def noise_pair(rng: np.random.Generator) -> np.ndarray:
    """Two log-mel patches of steady noise, from violet to brown, sometimes with a hum or tone."""
    length = _length(HOP)
    colour = np.maximum(np.arange(length // 2 + 1), rng.uniform(1, 100)) ** rng.uniform(-1.2, 0.5)
    shaped = rfft(rng.normal(size=(2, length))) * colour * _response(length, rng)
    samples = levelled(irfft(shaped, length))
    if rng.random() < 0.25:
        phase = 2 * np.pi * 2 ** rng.uniform(5.5, 12) * np.arange(length) / SAMPLE_RATE
        samples = samples * 10 ** rng.uniform(-4, 0) + np.sin(phase)
    return _patches(levelled(samples.astype(np.float32)), HOP)
