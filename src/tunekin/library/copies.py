"""A cheap test of which tracks are one recording, from stored features alone.

It reads the block "aggregate", which no training changes. docs/benchmarks/duplicates.md measures
the limits here.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tunekin.features.catalog import N_LAGS, N_MFCC, N_PITCHES
from tunekin.library.names import fold
from tunekin.library.records import Floats, Track

BLOCK = "aggregate"
FARTHEST = 0.75
"""No two copies' fingerprints are farther apart; distinct tracks' are about 1.3 apart."""

_PITCHES = slice(12, N_PITCHES)  # The lowest octave is too blurred to show notes.
_LAGS = slice(2 * N_PITCHES + 4, 2 * N_PITCHES + N_LAGS)
_MFCC = slice(_LAGS.stop + 2, _LAGS.stop + N_MFCC)  # The first two follow level and tilt.


def fingerprints(aggregates: Floats) -> Floats:
    """Unit vectors of what sets a recording apart: its notes, its exact tempo and its timbre."""
    timbre = aggregates[:, _MFCC] * np.arange(2, N_MFCC, dtype=np.float32)
    parts = (notes(aggregates), 0.4), (unit(aggregates[:, _LAGS]), 0.2), (unit(timbre), 0.4)
    return np.hstack([part * np.float32(share**0.5) for part, share in parts])


def notes(aggregates: Floats) -> Floats:
    """Unit vectors of how far each pitch stands out from those around it."""
    return unit(aggregates[:, _PITCHES] @ _relief())


@cache
def _relief() -> Floats:
    pitches = np.arange(_PITCHES.start, _PITCHES.stop)
    blur = np.exp(-((pitches[:, None] - pitches) ** 2) / 8)
    return np.asarray(np.eye(len(pitches)) - blur / blur.sum(axis=0), np.float32)


def unit(rows: Floats) -> Floats:
    """Rows whose products are correlations."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9))


def slack(seconds: Any) -> Any:
    """By how many seconds two copies of a recording this long may differ."""
    return np.minimum(6.0, 0.15 * seconds)


def reach(gaps: NDArray[Any]) -> NDArray[Any]:
    """How near two fingerprints must be to pass for copies, when the tracks' lengths differ by
    these seconds. An offset moves the segments that were sampled, and so the fingerprint."""
    return np.asarray(np.minimum(0.12 + 0.15 * np.abs(gaps), 0.45))


def title(track: Track) -> str:
    """The title, without a file name's track number."""
    return fold(track.title or re.sub(r"^\d{1,3}[ ._-]+(?=\D)", "", track.path.stem))


def firsts(tracks: Sequence[Track], aggregates: Floats) -> list[int]:
    """For each track, the index of the first one that seems to be the same recording.

    This reads no audio, so it serves for keeping copies out of a result. `duplicates` listens.
    """
    prints = fingerprints(aggregates)
    lengths = np.array([track.duration for track in tracks])
    titles = np.array([hash(title(track)) for track in tracks])
    result = np.arange(len(tracks))
    for index, length in enumerate(lengths):
        if result[index] == index:
            near = np.flatnonzero((np.abs(lengths - length) <= slack(length)) & (result > index))
            limits = np.where(
                titles[near] == titles[index], FARTHEST, reach(lengths[near] - length)
            )
            result[near[2 - 2 * prints[near] @ prints[index] <= limits**2]] = index
    return list(map(int, result))


def recordings(tracks: Sequence[Track], vectors: Floats) -> list[int]:
    """For each track, the index of the first one that seems to be the same recording.

    `vectors` is the tracks' "default" block. This reads no audio, so it serves for keeping copies
    out of a result; `duplicates` listens before it says so.
    """
    durations = np.array([track.duration for track in tracks])
    by_length = np.argsort(durations)
    lengths, ordered = durations[by_length], vectors[by_length]
    norms = np.einsum("ij,ij->i", ordered, ordered)
    titles = np.array([hash(title(track)) for track in tracks])[by_length]
    firsts = np.arange(len(tracks))
    for index, (track, place) in enumerate(zip(tracks, np.argsort(by_length), strict=True)):
        if firsts[index] != index:
            continue
        margin = slack(track.duration)
        near = slice(*np.searchsorted(lengths, [track.duration - margin, track.duration + margin]))
        squares = norms[near] + norms[place] - 2 * ordered[near] @ ordered[place]
        limits = np.where(titles[near] == titles[place], 0.35, 0.08)
        copies = by_length[near][squares <= limits**2]
        firsts[copies] = np.minimum(firsts[copies], index)
    return list(map(int, firsts))
