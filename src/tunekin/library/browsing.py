"""Search by words and tags together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tunekin.library import names, scores
from tunekin.library.records import Floats, Tag, Track, tag_key
from tunekin.library.snapshot import Snapshot
from tunekin.library.store import Store


def unmodelled(name: str) -> Tag:
    """A tag that no model scores. It shows only where it is confirmed."""
    return Tag(name, "yours", 1)


def every_tag(store: Store) -> list[Tag]:
    """The tags that the library scores, then those that only the owner's confirmations give."""
    tags = {tag_key(tag.name): tag for tag in scores.known_tags(store)}
    for label in store.owner.corrections():
        if label.verdict == "confirmed":
            tags.setdefault(tag_key(label.tag), unmodelled(label.tag))
    return list(tags.values())


def showing(snapshot: Snapshot, tag: str, tag_scores: Floats) -> NDArray[np.bool_]:
    """Which of a tag's scores reach its threshold."""
    column = snapshot.tag_columns.get(tag_key(tag))
    known = unmodelled(tag) if column is None else snapshot.setup.vocabulary[column]
    return (tag_scores > 0) & (tag_scores >= min(known.threshold, 1))


def browse(
    store: Store, words: str, tags: Sequence[str], without: Sequence[str], count: int, skip: int = 0
) -> list[Track]:
    """Tracks whose artist and title hold the words, and that show all of `tags` and none of
    `without`. They come in order of their fit to the tags, or without any, of their names."""
    if not (tags or without):
        return store.tracks(names.matching(store, words, skip + count)[skip:])
    snapshot = store.snapshot()
    if not len(snapshot.ids):
        return []
    passing = np.ones(snapshot.rows, bool)
    for tag in (*tags, *without):
        shown = showing(snapshot, tag, scores.tag_scores(store, snapshot, tag))
        passing &= shown if tag in tags else ~shown
    among = np.flatnonzero(passing)
    if words.strip():
        among = among[np.isin(among, names.matching(store, words))]
    return [found.track for found in scores.find(store, tags, without, skip + count, among)[skip:]]
