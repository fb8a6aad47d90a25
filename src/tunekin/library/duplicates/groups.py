"""From candidate pairs to groups of copies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import closing
from dataclasses import dataclass, field
from os import stat_result
from os.path import samestat
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tunekin.library.copies import slack
from tunekin.library.duplicates.candidates import candidates
from tunekin.library.duplicates.relations import relate
from tunekin.library.duplicates.verdicts import RELATIONS, Cluster, Relation, Verdict, Verdicts
from tunekin.library.records import Progress, Track, quiet
from tunekin.library.store import Store
from tunekin.library.walking import stamp
from tunekin.library.workers import Pool, WorkerError


@dataclass(frozen=True)
class Copy:
    """A track, and how it stands to an earlier one of its group. The first stands to none."""

    track: Track
    relation: Relation | None = None
    of: Track | None = None
    offset: float = 0.0
    """Seconds by which its music comes later."""
    differs: float = 0.0
    """Seconds of music that are changed, added or lacking."""


@dataclass
class Duplicates:
    groups: list[list[Copy]] = field(default_factory=list)
    unread: dict[Path, str] = field(default_factory=dict)
    """Files that may be copies but could not be heard, with the reason."""


def duplicates(store: Store, *, jobs: int | None = None, progress: Progress = quiet) -> Duplicates:
    """Groups in order of path. Verdicts are kept, so a second run hears only what has changed."""
    progress("Comparing features", 0, 0)
    result = Duplicates()
    clusters = _clusters(candidates(store), result.unread)
    for done, (cluster, verdict) in enumerate(_verdicts(store, clusters, jobs), 1):
        progress("Listening", done, len(clusters))
        result.groups += _groups(cluster.tracks, verdict)
        result.unread |= {cluster.tracks[place].path: why for place, why in verdict.unread.items()}
    result.groups.sort(key=lambda group: (group[0].track.path, group[0].track.id))
    return result


def _clusters(pairs: list[tuple[Track, Track]], unread: dict[Path, str]) -> list[Cluster]:
    tracks, stats = {track.id: track for pair in pairs for track in pair}, {}
    for track in tracks.values():
        try:
            stats[track.id] = track.path.stat()
        except OSError as error:
            unread[track.path] = f"cannot be read: {error.strerror}"
    ends = [(a.id, b.id) for a, b in pairs if a.id in stats and b.id in stats]
    ends.sort(key=lambda pair: not samestat(stats[pair[0]], stats[pair[1]]))  # links first
    clusters = []
    for part in _connected(ends):
        ids = {track_id for index in part for track_id in ends[index]}
        members = _fullest_first([tracks[track_id] for track_id in ids], stats)
        place = {track.id: index for index, track in enumerate(members)}
        places = [(place[ends[index][0]], place[ends[index][1]]) for index in part]
        clusters.append(Cluster(members, places, [stamp(stats[track.id]) for track in members]))
    return clusters


def _connected(pairs: Sequence[tuple[int, int]]) -> list[list[int]]:
    """The pairs' indices, in order, for each connected part of their graph."""
    parts = defaultdict(list)
    if pairs:
        ends = np.transpose(pairs)
        graph = coo_array((np.ones(len(pairs)), tuple(ends)), shape=(ends.max() + 1,) * 2)
        for index, part in enumerate(connected_components(graph, directed=False)[1][ends[0]]):
            parts[part].append(index)
    return list(parts.values())


def _fullest_first(tracks: list[Track], stats: dict[int, stat_result]) -> list[Track]:
    """Longer before shorter. Among those of about one length: files before links, then by size."""
    keys, longest = {}, np.inf
    for track in sorted(tracks, key=lambda track: -track.duration):
        if longest - track.duration > slack(longest):
            longest = track.duration
        size = stats[track.id].st_size
        keys[track.id] = -longest, track.path.is_symlink(), -size, str(track.path), track.id
    return sorted(tracks, key=lambda track: keys[track.id])


def _verdicts(
    store: Store, clusters: list[Cluster], jobs: int | None
) -> Iterator[tuple[Cluster, Verdict]]:
    kept = Verdicts(store.folder / "duplicates.db")
    with closing(kept.db), Pool(jobs) as pool:
        futures = {}
        for cluster in clusters:
            if verdict := kept.get(cluster):
                yield cluster, verdict
            else:
                futures[pool.submit(relate, cluster)] = cluster
        for future in as_completed(futures):
            cluster = futures[future]
            try:
                verdict = future.result()
            except WorkerError as error:
                verdict = Verdict([], dict.fromkeys(range(len(cluster.tracks)), str(error)))
            kept.put(cluster, verdict)
            yield cluster, verdict
        kept.keep_only(clusters)


def _groups(tracks: list[Track], verdict: Verdict) -> Iterator[list[Copy]]:
    """Each track shows its closest link to an earlier one, so no two vouch for each other."""
    links = sorted(verdict.links, key=lambda link: -RELATIONS.index(link[2].relation))
    copies = {b: Copy(tracks[b], heard[0], tracks[a], *heard[1:]) for a, b, heard in links}
    for members in _connected([link[:2] for link in links]):
        places = sorted({place for index in members for place in links[index][:2]})
        yield [copies.get(place) or Copy(tracks[place]) for place in places]
