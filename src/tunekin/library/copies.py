"""A cheap test of which tracks are one recording, from stored features alone.

It reads the block "aggregate", which no training changes. docs/benchmarks/collection.md measures
the limits here.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from tunekin.features.catalog import N_LAGS, N_PITCHES
from tunekin.learn.facets import unit
from tunekin.library.names import fold
from tunekin.library.records import Floats, Track

BLOCK = "aggregate"
NEAR = 0.17
"""Fingerprints this near pass for copies. Distinct tracks' are about 1.3 apart, but two renderings
of one piece can be as near as copies with an offset."""
NEAR_NAMESAKES = 0.45
"""The same for tracks of one title. An offset moves the segments that were sampled, and so the
fingerprint."""

_LAGS = slice(2 * N_PITCHES + 4, 2 * N_PITCHES + N_LAGS)  # The first lags say nothing of tempo.


def fingerprints(aggregates: Floats) -> Floats:
    """Unit vectors of what sets a recording apart: its notes, its resonances and its exact tempo.

    The pitches end at 4 kHz, below what any codec cuts off.
    """
    spectrum = aggregates[:, :N_PITCHES]
    fine, broad = spectrum @ _blur(2), spectrum @ _blur(8)
    notes = (spectrum - fine)[:, 12:]  # The lowest octave is too blurred to show any.
    parts = (notes, 0.4), (fine - broad, 0.4), (aggregates[:, _LAGS], 0.2)
    centred = ((part - part.mean(axis=1, keepdims=True), share) for part, share in parts)
    return np.hstack([unit(part) * share**0.5 for part, share in centred], dtype=np.float32)


@cache
def _blur(semitones: int) -> Floats:
    pitches = np.arange(N_PITCHES)
    weights = np.exp(-(((pitches[:, None] - pitches) / semitones) ** 2) / 2)
    return np.asarray(weights / weights.sum(axis=0), np.float32)


def slack(seconds: Any) -> Any:
    """By how many seconds two copies of a recording this long may differ."""
    return np.minimum(6.0, 0.15 * seconds)


def title(track: Track) -> str:
    """The title, without a file name's track number."""
    return fold(track.title or re.sub(r"^\d{1,3}[ ._-]+(?=\D)", "", track.path.stem))


def firsts(tracks: Sequence[Track], aggregates: Floats) -> list[int]:
    """For each track, the index of the first one that seems to be the same recording.

    This reads no audio, so in doubt it keeps two tracks apart. `duplicates` listens.
    """
    prints = fingerprints(aggregates)
    lengths = np.array([track.duration for track in tracks])
    titles = np.array([hash(title(track)) for track in tracks])
    artists = np.array([fold(track.artist) for track in tracks], object)
    result = np.arange(len(tracks))
    for index, length in enumerate(lengths):
        if result[index] == index:
            near = np.flatnonzero((np.abs(lengths - length) <= slack(length)) & (result > index))
            named = titles[near] == titles[index]
            if artists[index]:
                named &= (artists[near] == artists[index]) | (artists[near] == "")
            limits = np.where(named, NEAR_NAMESAKES, NEAR)
            result[near[2 - 2 * prints[near] @ prints[index] <= limits**2]] = index
    return list(map(int, result))
