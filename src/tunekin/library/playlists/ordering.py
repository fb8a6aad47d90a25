"""Chooses and orders a playlist's tracks, from a pool of those nearest to where it should go."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tunekin.errors import TunekinError
from tunekin.library import copies, index, search
from tunekin.library.core import Library, Query
from tunekin.library.names import fold
from tunekin.library.playlists.rules import Rules, penalties
from tunekin.library.records import Floats, Ids, Track
from tunekin.library.scores import tag_scores

_POOL = 500  # tracks, beside two for each place in the playlist
_MAX_SEEDS = 100
_WAYPOINTS = 9
_FLOW = 0.5  # the weight of the step from the last track, beside the distance from the seed
_AVERSION = 2.0


@dataclass(frozen=True)
class _Pool:
    """The given tracks, then the candidates. No two candidates are one recording."""

    tracks: list[Track]
    vectors: Floats
    given: int
    fitting: NDArray[np.bool_]  # shows every wanted tag
    handicaps: Floats  # what the tags and the avoided tracks add to a track's distances
    steps: Floats  # (tracks, tracks): distances
    artists: Ids  # equal for one artist; a track without an artist has a number of its own


def playlist(
    library: Library, seeds: Sequence[Query], to: Query | None = None, rules: Rules | None = None
) -> list[Track]:
    """A mix around the seeds, or with `to` a path from one seed to that track.

    The given tracks always play. Without seeds, the track that best fits the rules' tags is one.
    The result is shorter than asked when too few tracks pass the rules.
    """
    rules = rules or Rules()
    given = [library.resolve(seed) for seed in seeds] or _best_fitting(library, rules)
    if to is not None:
        given.append(library.resolve(to))
        if len(seeds) != 1 or given[0].audio == given[1].audio or rules.most_tracks < 2:
            raise TunekinError("A path joins two different tracks; give one start and one end.")
    given = list({track.audio: track for track in given}.values())
    if len(given) > (most := min(_MAX_SEEDS, rules.most_tracks)):
        raise TunekinError(f"This playlist has room for {most} seeds; give fewer.")
    vectors = np.stack([library.vector(track) for track in given])
    if to is None:
        pool = _gather(library, given, vectors, vectors, rules)
        order = _mix(pool, rules)
    else:
        pool = _gather(
            library, given, vectors, np.linspace(vectors[0], vectors[1], _WAYPOINTS), rules
        )
        order = _path(pool, rules)
    return [pool.tracks[place] for place in order]


def _best_fitting(library: Library, rules: Rules) -> list[Track]:
    if not rules.tags:
        raise TunekinError("A playlist needs a start; name a track or a tag.")
    snapshot = library.filled()
    fit = np.prod([tag_scores(library, snapshot, tag) for tag in rules.tags], axis=0)
    # A library of clips or of long mixes has no track of the usual length.
    for tried in (rules, replace(rules, seconds=rules.seconds or (0, np.inf))):
        if len(best := index.smallest(penalties(library, snapshot, tried, []) - fit, 1)):
            return library.tracks(best)
    raise TunekinError("No track passes these filters; loosen them.")


def _distances(points: Floats, vectors: Floats) -> Floats:
    """(points, vectors)"""
    squares = np.einsum("ij,ij->i", vectors, vectors) - 2 * points @ vectors.T
    squares += np.einsum("ij,ij->i", points, points)[:, None]
    return np.asarray(np.sqrt(np.maximum(squares, 0)), np.float32)


def _gather(
    library: Library, given: list[Track], vectors: Floats, targets: Floats, rules: Rules
) -> _Pool:
    snapshot = library.filled()
    away = [library.resolve(query) for query in rules.away]
    points = np.vstack([targets, *(library.vector(track) for track in away)])
    near, avoided = np.split(_distances(points, snapshot["vectors"]), [len(targets)])
    misfit = penalties(library, snapshot, rules, given)
    handicaps = misfit * (2 * near.max() + 1e-6)
    if away:
        handicaps += _AVERSION * np.maximum(near.min(axis=0) - avoided.min(axis=0) / 2, 0)

    # Every target gives its best track, then its second best, and so on.
    size = _POOL + 2 * rules.most_tracks
    ranked = np.stack([index.smallest(row + handicaps, size) for row in near], axis=1)
    ids = np.array(list(dict.fromkeys(ranked.ravel().tolist()))[:size], np.int64)

    barred = [*given, *away]
    tracks = library.tracks(ids)
    blocks = [search.features(library, track).blocks(copies.BLOCK) for track in barred]
    firsts = copies.firsts(barred + tracks, np.vstack([*blocks, library.blocks(copies.BLOCK, ids)]))
    keep = [i for i, first in enumerate(firsts[len(barred) :]) if first == i + len(barred)]

    tracks, ids = given + [tracks[i] for i in keep], ids[keep]
    vectors = np.vstack([vectors, snapshot["vectors"][ids]])
    misfit, handicaps = (np.pad(values[ids], (len(given), 0)) for values in (misfit, handicaps))
    names = [fold(track.artist) or f"#{place}" for place, track in enumerate(tracks)]
    artists = np.unique(names, return_inverse=True)[1]
    steps = _distances(vectors, vectors)
    return _Pool(tracks, vectors, len(given), misfit == 0, handicaps, steps, artists)


def _mix(pool: _Pool, rules: Rules) -> list[int]:
    """Each seed opens an equal part. Each next track is near that seed and the track before."""
    order: list[int] = []
    free = np.arange(len(pool.tracks)) >= pool.given
    for seed in range(pool.given):
        order.append(seed)
        while free.any() and len(order) < rules.most_tracks - (pool.given - 1 - seed):
            seconds = sum(pool.tracks[place].duration for place in order)
            if rules.share(len(order), seconds) >= (seed + 1) / pool.given:
                break
            cost = pool.steps[seed] + _FLOW * pool.steps[order[-1]] + pool.handicaps
            wait = np.zeros(len(cost))  # how many tracks too early each one's artist would return
            for rank, place in enumerate(order[max(0, len(order) - rules.artist_gap) :], 1):
                wait[pool.artists == pool.artists[place]] = rank
            order.append(int(np.lexsort((cost, wait, ~pool.fitting, ~free))[0]))
            free[order[-1]] = False
    return order


def _path(pool: _Pool, rules: Rules) -> list[int]:
    """The path from track 0 to track 1 with the least sum of squared steps, which favours even
    ones. It only moves forward along the line between them, so no track can come twice."""
    along = pool.vectors @ (pool.vectors[1] - pool.vectors[0])
    along[:2] = -np.inf, np.inf
    line = np.argsort(along, kind="stable")
    steps = (pool.steps[np.ix_(line, line)] + pool.handicaps[line, None]) ** 2  # (to, from)
    crowding = np.float32(pool.steps.max() ** 2)
    steps[np.triu_indices(len(line))] = np.inf
    artists = pool.artists[line]
    durations = np.array([pool.tracks[place].duration for place in line])

    # Viterbi: for each track, the best path of this many tracks that ends on it.
    cost = np.r_[0, np.full(len(line) - 1, np.inf)].astype(np.float32)
    paths, seconds = np.zeros((len(line), 1), np.int64), durations
    for count in range(2, len(line) + 1):
        recent = np.zeros((artists.max() + 1, len(line)), np.float32)  # (artist, from)
        recent[artists[paths[:, ::-1][:, : rules.artist_gap]].T, np.arange(len(line))] = crowding
        total = steps + (recent + cost)[artists]
        best = total.argmin(axis=1)
        cost, seconds = total[np.arange(len(line)), best], seconds[best] + durations
        paths = np.column_stack([paths[best], np.arange(len(line))])
        if rules.share(count, seconds[-1]) >= 1:
            break
    return list(map(int, line[paths[-1]]))
