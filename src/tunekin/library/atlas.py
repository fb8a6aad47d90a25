"""The collection in two dimensions, and its colouring by tags.

t-SNE lays out a sample of the tracks, the landmarks. Every other track goes among the landmarks
that it sounds like. The layout is kept in the library's folder, so that tracks stay where they are
until the distance changes or the collection has grown by half.
"""

from contextlib import suppress
from dataclasses import dataclass
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from tunekin.errors import TunekinError
from tunekin.library import scores
from tunekin.library.browsing import every_tag
from tunekin.library.files import replacing
from tunekin.library.records import Floats, Ids, Tag
from tunekin.library.snapshot import Snapshot
from tunekin.library.store import Store

LANDMARKS = 2000
_NEIGHBOURS = 8
_GROWTH = 1.5
_SPREAD = 0.022  # on a map of width 2: about half the gap between its landmarks, were they even


@dataclass
class _Layout:
    distance: str  # names the vectors that it was made from
    tracks: int  # how many there were then
    landmarks: Ids
    places: Floats  # (rows, 2); NaN for a track that has none yet


def places(store: Store, snapshot: Snapshot) -> Floats:
    """Where each of `snapshot.ids` lies, (tracks, 2), within [-1, 1]."""
    ids, path = snapshot.ids, store.folder / "map.npz"
    if len(ids) < 4:  # too few for t-SNE
        return np.array([[0, -0.5], [-0.5, 0.4], [0.5, 0.4]], np.float32)[: len(ids)]
    distance = f"{snapshot.setup.version} {snapshot.setup.matrices['vectors'].file}"
    layout = None
    with suppress(OSError, ValueError, TypeError, EOFError, BadZipFile), np.load(path) as stored:
        layout = _Layout(**stored)
    fresh = layout is None or layout.distance != distance or len(ids) > _GROWTH * layout.tracks
    if layout is None or fresh:
        layout = _lay_out(snapshot, distance)
    added = max(snapshot.rows - len(layout.places), 0)
    layout.places = np.pad(layout.places, ((0, added), (0, 0)), constant_values=np.nan)
    new = ids[np.isnan(layout.places[ids, 0])]
    if len(new):
        _place(snapshot, layout, new)
    if fresh or len(new):
        # A library on a full or read-only disk still gets its map.
        with suppress(TunekinError), replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, **vars(layout))
    return layout.places[ids]


def _lay_out(snapshot: Snapshot, distance: str) -> _Layout:
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    rng = np.random.default_rng(0)
    landmarks = np.sort(rng.permutation(snapshot.ids)[:LANDMARKS])
    vectors = snapshot["vectors"][landmarks]
    # Copies of one recording would make the distances, and t-SNE's start, degenerate.
    vectors = vectors + rng.normal(0, 1e-4 * (vectors.std() or 1), vectors.shape)
    perplexity = min(30, (len(landmarks) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=500, angle=0.7, random_state=0)
    flat = PCA(2).fit_transform(tsne.fit_transform(vectors))  # the long side lies flat
    flat -= (flat.min(axis=0) + flat.max(axis=0)) / 2
    every = np.full((snapshot.rows, 2), np.nan, np.float32)
    every[landmarks] = flat / np.abs(flat).max() * (1 - 3 * _SPREAD)
    return _Layout(distance, len(snapshot.ids), landmarks, every)


def _place(snapshot: Snapshot, layout: _Layout, ids: Ids) -> None:
    from sklearn.neighbors import NearestNeighbors

    count = min(_NEIGHBOURS, len(layout.landmarks))
    finder = NearestNeighbors(n_neighbors=count, algorithm="brute")
    known = snapshot["vectors"][layout.landmarks]
    finder.fit(known)
    directions = np.random.default_rng(0).standard_normal((known.shape[1], 2), np.float32)
    spread = _SPREAD * (1 - len(layout.landmarks) / layout.tracks)
    for start in range(0, len(ids), 8192):
        part = ids[start : start + 8192]
        vectors = snapshot["vectors"][part]
        distances, near = finder.kneighbors(vectors)
        around = layout.places[layout.landmarks[near]]  # (tracks, neighbours, 2)
        beyond = distances - distances[:, :1]
        weights = np.exp(-beyond / (beyond.mean(axis=1, keepdims=True) + 1e-9))
        # Neighbours on another island of the map would drag the track into the sea between.
        gaps = np.square(around - around[:, :1]).sum(axis=2)
        weights /= 1 + gaps * len(layout.landmarks) / 8
        weights /= weights.sum(axis=1, keepdims=True)
        # Dozens of tracks share each landmark. How they differ from it sets them apart on the map.
        offsets = (vectors - known[near[:, 0]]) @ directions / (distances[:, :1] + 1e-9)
        means = np.einsum("tn,tnd->td", weights, around)
        layout.places[part] = (means + spread * offsets).clip(-1, 1)


def leading_tags(
    store: Store, snapshot: Snapshot, group: str, most: int
) -> tuple[list[Tag], NDArray[np.int64]]:
    """Up to `most` tags of a group, those that lead on the most tracks; and for each of
    `snapshot.ids` the place in that list of its best one, or -1 if it shows none of them."""
    tags = [tag for tag in every_tag(store) if tag.group == group]
    wins = np.bincount(_leaders(store, snapshot, tags) + 1, minlength=len(tags) + 1)[1:]
    chosen = [tags[row] for row in np.argsort(-wins, kind="stable")[:most] if wins[row]]
    return chosen, _leaders(store, snapshot, chosen)


def _leaders(store: Store, snapshot: Snapshot, tags: list[Tag]) -> NDArray[np.int64]:
    best, leaders = np.full(snapshot.rows, -1e-6, np.float32), np.full(snapshot.rows, -1)
    for place, tag in enumerate(tags):
        margins = scores.tag_scores(store, snapshot, tag.name) - tag.threshold
        leaders[margins > best] = place
        np.maximum(best, margins, out=best)
    return leaders[snapshot.ids]
