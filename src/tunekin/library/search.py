"""The tracks nearest to one. A file outside the library is analysed, and not added."""

from collections import defaultdict

import numpy as np

from tunekin.errors import TunekinError
from tunekin.library import copies, index
from tunekin.library.batch import Batch, fresh_setup, pack
from tunekin.library.names import fold
from tunekin.library.records import Floats, Match, Track
from tunekin.library.snapshot import Setup
from tunekin.library.store import Store


def analysis_setup(store: Store) -> Setup:
    """The setup, for audio that is analysed now: features of two versions are never compared."""
    setup, fresh = store.snapshot().setup, fresh_setup()
    if setup.version not in ("", fresh.version):
        raise TunekinError(
            "The library was analysed by another version of Tunekin; run `tunekin scan` first."
        )
    return setup if setup.version else fresh


def features(store: Store, track: Track) -> Batch:
    """One track's features. A file outside the library borrows a copy's, or is analysed now."""
    if known := track.id or int(store.ids_of([track.audio])[0]):
        return Batch.stored(store, np.array([known]))
    from tunekin.features.analysis import analyze
    from tunekin.library.reading import naming

    with naming(track.path):
        return Batch.fresh(analysis_setup(store), [pack(analyze(track.path, span=track.span))])


def vector(store: Store, track: Track) -> Floats:
    snapshot = store.filled()
    if track.id:
        return np.array(snapshot["vectors"][track.id])
    return np.array(features(store, track).current_vectors(store)[0])


def similar(
    store: Store, track: Track, count: int, other_artists: bool, merge_copies: bool
) -> list[Match]:
    query, snapshot = vector(store, track), store.filled()
    if track.id:  # Training may have changed the distance between those two calls.
        query = snapshot["vectors"][track.id]
    artist = fold(track.artist) if other_artists else ""
    asked = 4 * count + 8 if artist or merge_copies else count + 1
    while count > 0:
        ids, distances = index.nearest(snapshot, query, asked)
        matches = [
            Match(near, distance)
            for near, distance in zip(store.tracks(ids), distances.tolist(), strict=True)
            if near.id != track.id and not (artist and fold(near.artist) == artist)
        ]
        if merge_copies and matches:
            matches = _merged(store, matches)
        if len(matches) >= count or len(ids) < asked:
            return matches[:count]
        asked *= 4
    return []


def _merged(store: Store, matches: list[Match]) -> list[Match]:
    tracks = [match.track for match in matches]
    firsts = copies.firsts(tracks, store.blocks(copies.BLOCK, [track.id for track in tracks]))
    groups = defaultdict(list)
    for first, track in zip(firsts, tracks, strict=True):
        groups[first].append(track)
    return [Match(group[0], matches[i].distance, tuple(group[1:])) for i, group in groups.items()]
