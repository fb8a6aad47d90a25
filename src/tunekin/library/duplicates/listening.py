"""Compares two tracks' waveforms, half a second at a time.

Codecs keep the waveform below 4 kHz, while another take or mix does not. So once two copies are
aligned, their spectra are coherent in each band, whatever the gain, polarity or equalisation.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal

from tunekin.audio import Floats
from tunekin.library.copies import slack
from tunekin.library.duplicates.verdicts import Heard
from tunekin.library.records import Ids

RATE = 8000
_WINDOW = RATE // 2
_BAND, _BANDS, _LOWEST = 100, 17, 20  # in bins of 2 Hz: bands of 200 Hz, from 40 to 3440 Hz
_COARSE = 4  # alignment runs at 2 kHz
_LOW_PASS = signal.firwin(4 * _COARSE + 1, 0.8 / _COARSE).astype(np.float32)
_TAPER = signal.get_window(("tukey", 0.25), _WINDOW).astype(np.float32)
_QUIET = 10 ** (-35 / 20)  # of a track's loud level
_COHERENT = 0.75
_LEAST_LOSS, _MOST_LOSS = 0.04, 0.12  # of coherence, that a codec is allowed
_FEWEST_FAINT = 4  # windows
_MOST_PIECES = 4  # into which an edit may have cut a recording
_AT_ONCE = 512  # windows


class Sound:
    """A track's samples at `RATE`, scaled so that its loud passages have a level of 1."""

    def __init__(self, samples: Floats) -> None:
        levels = _levels(samples)
        loud = float(np.quantile(levels, 0.95) or levels.max()) if levels.any() else 1.0
        self.samples = samples / np.float32(loud)
        self.sounding = levels > _QUIET * loud

    @cached_property
    def coarse(self) -> Floats:
        return np.asarray(signal.resample_poly(self.samples, 1, _COARSE, window=_LOW_PASS), "f4")


def compare(reference: Sound, track: Sound) -> Heard | None:
    """How a track stands to a reference; None unless they share half of the shorter one."""
    fewest = min(track.sounding.sum(), reference.sounding.sum())
    if not fewest:
        return None
    lag = _lag(reference.coarse, track.coarse)
    windows, theirs = np.flatnonzero(track.sounding), np.flatnonzero(reference.sounding)
    coherence = _coherence(reference, track, lag, windows)
    if np.sum(coherence >= _COHERENT) < fewest / 8:
        return None
    new = windows[_differing(coherence)]
    lacking = theirs[_coherence(track, reference, -lag, theirs) < _COHERENT]
    changed = _inside(reference, lag, new).any() or _inside(track, -lag, lacking).any()
    differs = max(len(new), len(lacking)) * _WINDOW / RATE
    if not changed and differs <= slack(len(reference.samples) / RATE):
        return Heard("same recording", -lag / RATE, differs)

    # An edit joins pieces of the reference: align what is left, again and again.
    pieces = 1
    while (left := _differing(coherence)).any() and pieces < _MOST_PIECES:
        wanted = np.zeros(len(track.coarse) * _COARSE // _WINDOW + 1, np.float32)
        wanted[windows[left]] = 1
        rest = track.coarse * np.repeat(wanted, _WINDOW // _COARSE)[: len(track.coarse)]
        moved = _coherence(reference, track, _lag(reference.coarse, rest), windows)
        if left.sum() - _differing(np.maximum(coherence, moved)).sum() < 4:
            break
        coherence, pieces = np.maximum(coherence, moved), pieces + 1
    if np.sum(coherence >= 1 - _MOST_LOSS) < fewest / 2:  # Shared drums and bass fall short.
        return None
    shorter = len(reference.sounding) - len(track.sounding)  # A muted passage is not a cut.
    cut = min(len(theirs) - len(windows), shorter) * _WINDOW / RATE
    if cut >= 1 and left.sum() <= 2 * pieces - 1:  # A window across a join matches neither side.
        return Heard("shortened", -lag / RATE, cut)
    return Heard("altered", -lag / RATE, differs)


def _differing(coherence: Floats) -> NDArray[np.bool_]:
    """Which windows hold other music, or something laid over the same music.

    A codec costs every window about the same coherence. An added voice costs some far more.
    """
    loss, matched = 1 - coherence, coherence >= _COHERENT
    faint = matched & (loss > min(_LEAST_LOSS + 3 * float(np.median(loss[matched])), _MOST_LOSS))
    return np.asarray(~matched | (faint & (faint.sum() >= _FEWEST_FAINT)))


def _levels(samples: Floats) -> Floats:
    """The root mean square of each whole window."""
    windows = samples[: len(samples) // _WINDOW * _WINDOW].reshape(-1, _WINDOW)
    return np.asarray(windows.std(axis=1))


def _lag(reference: Floats, track: Floats) -> int:
    """Where, in samples at `RATE`, the track starts in the reference.

    Partly whitening the cross-spectrum keeps a bass note or a drone from ruling it.
    """
    size = fft.next_fast_len(len(reference) + len(track), real=True)
    cross = fft.rfft(reference, size) * fft.rfft(track, size).conj()
    cross /= np.sqrt(np.abs(cross)) + np.float32(1e-12)
    peak = int(np.abs(fft.irfft(cross, size)).argmax())
    return _COARSE * (peak if peak < len(reference) else peak - size)


def _inside(reference: Sound, lag: int, windows: Ids) -> NDArray[np.bool_]:
    """Which of a track's windows lie between the reference's first and last sounding ones."""
    first, last = np.flatnonzero(reference.sounding)[[0, -1]]
    places = windows + lag / _WINDOW
    return np.asarray((places >= first + 1) & (places <= last - 1))


def _coherence(reference: Sound, track: Sound, lag: int, windows: Ids) -> Floats:
    """For each of the track's windows, and the reference `lag` samples later: the mean over bands
    of |<X, Y>| / (|X| |Y|), weighted by their levels."""
    means = []
    for part in np.array_split(windows, len(windows) // _AT_ONCE + 1):
        x = _bands(reference.samples, part * _WINDOW + lag)
        y = _bands(track.samples, part * _WINDOW)
        x_level, y_level = (np.sqrt(np.vecdot(bands, bands).real) for bands in (x, y))
        coherence = np.abs(np.vecdot(x, y)) / (x_level * y_level + 1e-12)
        weights = x_level + y_level
        means.append((coherence * weights).sum(axis=1) / (weights.sum(axis=1) + 1e-12))
    return np.hstack(means)


def _bands(samples: Floats, starts: Ids) -> NDArray[np.complex64]:
    """Spectra of the windows at `starts`, (windows, bands, bins). Outside the track is silence."""
    whole = (starts >= 0) & (starts + _WINDOW <= len(samples))
    windows = np.lib.stride_tricks.sliding_window_view(samples, _WINDOW)[starts * whole]
    spectra = fft.rfft(windows * _TAPER * whole[:, None], overwrite_x=True)
    return np.asarray(spectra[:, _LOWEST : _LOWEST + _BAND * _BANDS].reshape(-1, _BANDS, _BAND))
