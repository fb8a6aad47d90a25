"""Which pairs of tracks are worth decoding, judged from stored features."""

from collections.abc import Iterator

import numpy as np

from tunekin.library import copies
from tunekin.library.duplicates.neighbours import near_pairs
from tunekin.library.records import Floats, Ids, Track
from tunekin.library.store import Store

_FARTHEST = 0.75  # No two copies' fingerprints are farther apart.
_DRIFT = 0.15  # of a fingerprint, for each second of offset
_MOST = 10  # candidates for one track
_IN_STEP = 0.2  # Copies score above 0.25, and 99% of distinct pairs below this.
_FEWEST_SEGMENTS = 4  # Fewer say too little, and a track that short is soon decoded.


def candidates(store: Store) -> list[tuple[Track, Track]]:
    """Pairs of present tracks, the likeliest first."""
    ids = store.filled().ids
    if len(ids) < 2:
        return []
    prints = [copies.fingerprints(store.blocks(copies.BLOCK, part)) for part in store.batches(ids)]
    rows, distances = near_pairs(np.vstack(prints), _FARTHEST, _MOST)
    order = np.argsort(distances, kind="stable")
    involved, places = np.unique(rows[order], return_inverse=True)
    pairs, distances = places.reshape(-1, 2), distances[order]
    tracks = store.tracks(ids[involved])

    first, second = np.array([track.duration for track in tracks])[pairs].T
    titles = [f"{copies.title(track)} " for track in tracks]
    # "Song (radio edit)" is a namesake of "Song".
    named = [titles[a].startswith(titles[b]) or titles[b].startswith(titles[a]) for a, b in pairs]
    gaps = np.abs(first - second)
    reach = np.minimum(copies.NEAR + _DRIFT * gaps, copies.NEAR_NAMESAKES)
    likely = (distances <= reach) | np.array(named, bool)
    doubtful = ~likely & (gaps <= copies.slack(np.maximum(first, second)))
    likely[doubtful] = list(_in_step(store, ids[involved][pairs[doubtful]]))
    return [(tracks[a], tracks[b]) for a, b in pairs[likely]]


def _in_step(store: Store, pairs: Ids) -> Iterator[bool]:
    """Whether two tracks of about one length change together from segment to segment.

    Two tracks in one key, tempo and style have like fingerprints, but go their own ways.
    """
    for part in store.batches(pairs.ravel(), 1024):
        values, offsets, starts = store.segments(copies.BLOCK, part)
        prints, times = (np.split(x, offsets[1:-1]) for x in (copies.fingerprints(values), starts))
        for place in range(0, len(part), 2):
            few, many = sorted((place, place + 1), key=lambda index: len(times[index]))
            nearest = np.abs(times[few][:, None] - times[many]).argmin(axis=1)
            together = _correlation(prints[few], prints[many][nearest])
            yield len(nearest) < _FEWEST_SEGMENTS or together >= _IN_STEP


def _correlation(first: Floats, second: Floats) -> float:
    """Of the rows' departures from their mean."""
    x, y = ((rows - rows.mean(axis=0)).ravel() for rows in (first, second))
    return float(x @ y / (np.sqrt(x @ x * (y @ y)) + 1e-9))
