"""Queries on the stored vectors and scores. A file outside the library is analysed, not added."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tunekin.errors import TunekinError
from tunekin.library import index
from tunekin.library.batch import Batch, fresh_setup, pack, vocabulary
from tunekin.library.names import fold
from tunekin.library.records import Floats, Found, Match, Tag, Track, tag_key
from tunekin.library.snapshot import Snapshot
from tunekin.library.store import Store

if TYPE_CHECKING:
    from tunekin.library.core import Library


def features(store: Store, track: Track) -> Batch:
    """One track's features. A file outside the library borrows a copy's, or is analysed now."""
    if known := track.id or int(store.ids_of([track.audio])[0]):
        return Batch.stored(store, np.array([known]))
    from tunekin.features import analysis, catalog

    setup = store.snapshot().setup
    if not setup.version:
        setup = fresh_setup()
    if setup.version != catalog.VERSION:
        raise TunekinError(
            "The library was analysed by another version of Tunekin; run `tunekin scan` first."
        )
    return Batch.fresh(setup, [pack(analysis.analyze(track.path, span=track.span))])


def vector(store: Store, track: Track) -> Floats:
    snapshot = store.filled()
    rows = snapshot["vectors"][[track.id]] if track.id else None
    return np.array((features(store, track).current_vectors(store) if rows is None else rows)[0])


def similar(
    library: "Library", track: Track, count: int, other_artists: bool, merge_copies: bool
) -> list[Match]:
    query, snapshot = vector(library, track), library.filled()
    artist = fold(track.artist) if other_artists else ""
    asked = count + 1 if not (artist or merge_copies) else 4 * count + 8
    while count > 0:
        ids, distances = index.nearest(snapshot, query, asked)
        matches = [
            Match(near, distance)
            for near, distance in zip(library.tracks(ids), distances.tolist(), strict=True)
            if (near.path, near.span) != (track.path, track.span)
            and not (artist and fold(near.artist) == artist)
        ]
        if merge_copies:
            matches = _merged(library, track, matches)
        if len(matches) >= count or len(ids) < asked:
            return matches[:count]
        asked *= 4
    return []


def _merged(library: "Library", query: Track, matches: list[Match]) -> list[Match]:
    firsts: dict[str, Match] = {}
    for match in matches:
        first = firsts.setdefault(match.track.audio, match)
        if first is not match:
            firsts[match.track.audio] = replace(first, copies=(*first.copies, match.track))
    return list(firsts.values())


def _vocabulary(store: Store) -> list[Tag]:
    return store.vocabulary() or vocabulary(None)


def tags(store: Store, track: Track) -> dict[str, float]:
    if track.id:
        snapshot = store.filled()
        known, row = snapshot.setup.vocabulary, snapshot["scores"][track.id]
    else:
        batch = features(store, track)
        known, row = batch.setup.vocabulary, batch.current_scores(store)[0]
    scores = {tag.name: score for tag, score in zip(known, row.tolist(), strict=True)}
    for label in store.owner.corrections(audio=track.audio):
        name = next((name for name in scores if tag_key(name) == tag_key(label.tag)), label.tag)
        scores[name] = float(label.verdict == "confirmed")
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def over_threshold(store: Store, scores: dict[str, float]) -> dict[str, float]:
    thresholds = {tag.name: tag.threshold for tag in _vocabulary(store)}
    return {
        name: score
        for name, score in scores.items()
        if score > 0 and score >= min(thresholds.get(name, 1), 1)
    }


def tag_scores(store: Store, snapshot: Snapshot, tag: str) -> Floats:
    """One tag's score for every row of the matrices, with the owner's corrections."""
    column = snapshot.tag_columns.get(tag_key(tag))
    verdicts = {label.audio: label.verdict for label in store.owner.corrections(tag=tag)}
    if column is not None:
        scores = np.array(snapshot["scores"][:, column])
    elif verdicts:
        scores = np.zeros(snapshot.rows, np.float32)
    else:
        from difflib import get_close_matches

        known = [known.name for known in snapshot.setup.vocabulary]
        close = get_close_matches(tag.lower(), known, 3)
        remedy = f"did you mean {' or '.join(close)}?" if close else "see `tunekin tags --list`."
        raise TunekinError(f'There is no tag "{tag}"; {remedy}')
    for track_id, audio in store.having(verdicts).items():
        if track_id < snapshot.rows:
            scores[track_id] = verdicts[audio] == "confirmed"
    return scores


def find(store: Store, wanted: Sequence[str], unwanted: Sequence[str], count: int) -> list[Found]:
    """Ranks by the geometric mean of each wanted score and of one minus each unwanted one."""
    if not wanted and not unwanted:
        raise TunekinError("No tag was named; give at least one.")
    snapshot = store.filled()
    fit = np.ones(snapshot.rows)
    for tag in wanted:
        fit *= tag_scores(store, snapshot, tag)
    for tag in unwanted:
        fit *= 1 - tag_scores(store, snapshot, tag)
    fit[snapshot.absent] = 0
    ids = index.smallest(np.where(fit > 0, -fit, np.inf), max(count, 0))
    scores = fit[ids] ** (1 / (len(wanted) + len(unwanted)))
    return [Found(*pair) for pair in zip(store.tracks(ids), scores.tolist(), strict=True)]
