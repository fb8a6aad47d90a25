"""The feature blocks' names and columns, and the starter network's tags. Imports no decoder."""

import json
from collections.abc import Iterable
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

WEIGHTS = Path(__file__).parent / "weights"
N_PITCHES = 84
N_LAGS = 178
N_MFCC = 20
N_TIMBRE = 12
N_BANDS = 8
NOTES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
MODULATION_EDGES = (0.1, 0.5, 1.1, 1.9, 3.1, 4.9, 7.5, 12.1, 19.1, 31.3)  # Hz
PERCENTILES = (5, 25, 50, 75, 95)


class Tag(NamedTuple):
    name: str
    group: str  # genre, mood, instrument, voice or decade
    threshold: float = 0.5  # the network's scores are scaled to put every tag's here


_MANIFEST = json.loads((WEIGHTS / "manifest.json").read_bytes())
VOCABULARY = tuple(Tag(name, group) for name, group in _MANIFEST["tags"].items())
_CODE_VERSION = 1  # raise it with any change that moves a feature's value
VERSION = f"{_CODE_VERSION}-{_MANIFEST['weights']}"


def _family(aspect: str, *parts: Iterable[object]) -> dict[str, str]:
    """Column name -> aspect, for each combination of `parts`. The last part varies fastest."""
    names = [""]
    for part in parts:
        words = [part] if isinstance(part, str) else list(part)
        names = [f"{name}_{word}" for name in names for word in words]
    return {name[1:]: aspect for name in names}


_MOMENTS = ("mean", "std")
_BANDS = [f"band{band}" for band in range(N_BANDS)]
_PITCHES = [f"{NOTES[pitch % 12]}{1 + pitch // 12}" for pitch in range(N_PITCHES)]
_RATES = [f"{low}-{high}Hz" for low, high in pairwise(MODULATION_EDGES)]
_COLUMNS = {
    "aggregate": _family("harmony", "cqt", _MOMENTS, _PITCHES)
    | _family("rhythm", "autocorrelation", range(1, N_LAGS + 1))
    | _family("timbre", ("mfcc", "dmfcc", "ddmfcc"), _MOMENTS, range(N_MFCC)),
    "descriptors": _family("harmony", "chroma", ("mean", "variance"), NOTES)
    | _family("timbre", "timbre", ("mean", "variance"), range(N_TIMBRE))
    | _family("rhythm", ("tempo", "tempo_confidence", "meter"))
    | _family("harmony", ("key", "key_confidence", "mode"))
    | _family("dynamics", "loudness"),
    "texture": _family("rhythm", "modulation", _BANDS, _RATES)
    | _family("timbre", ("flatness", "crest", "peakiness", "flux"), _MOMENTS, _BANDS)
    | _family("harmony", "interval", (*_MOMENTS, "overall"), range(1, 7))
    | _family("harmony", "tonalness", [f"octave{octave}" for octave in range(1, 8)])
    | _family("rhythm", "onset", ("sharpness", "asymmetry", "rate"), _BANDS)
    | _family("timbre", "together", ["_".join(pair) for pair in combinations(_BANDS, 2)])
    | _family("dynamics", "level", _BANDS, [f"p{p}" for p in PERCENTILES]),
    "projection": _family("timbre", "projection", range(128)),
    "embedding": _family("style", "embedding", range(256)),
    "signature": _family("timbre", "signature", range(64)),
    "tags": _family("style", [tag.name for tag in VOCABULARY]),
    "default": _family("style", "default", range(256)),
}  # fmt: skip

BLOCKS = {block: tuple(columns) for block, columns in _COLUMNS.items()}
"""Each block's column names."""


def aspects(block: str) -> tuple[str, ...]:
    """What each column measures: rhythm, timbre, harmony, dynamics or style."""
    return tuple(_COLUMNS[block].values())
