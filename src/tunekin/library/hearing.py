"""Tracks as sound that any player takes."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from tunekin.audio import SEGMENT_SECONDS, playback
from tunekin.errors import TunekinError
from tunekin.library.records import Track
from tunekin.library.store import Store

EXCERPT_SECONDS = 10.0


def wave_size(track: Track) -> int:
    """How many bytes the track has as a WAV file."""
    return len(_wave(track))


def wave_bytes(track: Track, part: range) -> Iterator[bytes]:
    """Part of that file, decoded as it is read."""
    with _playing(track):
        yield from _wave(track).read(part.start, part.stop)


def excerpt(store: Store, track: Track) -> bytes:
    """The track's most typical moment as a WAV file, at the loudness that all excerpts share."""
    values, _, starts = store.segments("embedding", [track.id])
    typical = float(starts[np.linalg.norm(values - values.mean(axis=0), axis=1).argmin()])
    seconds = min(EXCERPT_SECONDS, track.duration)
    centred = typical - (seconds - SEGMENT_SECONDS) / 2
    start = _wave(track).start + max(0.0, min(centred, track.duration - seconds))
    with _playing(track):
        return playback.excerpt(track.path, (start, start + seconds))


def _wave(track: Track) -> playback.Wave:
    return playback.Wave(track.path, track.span[0] if track.span else 0.0, track.duration)


@contextmanager
def _playing(track: Track) -> Iterator[None]:
    try:
        yield
    except TunekinError as error:
        raise TunekinError(f"Cannot play {track.path}: {error}; scan again.") from error
