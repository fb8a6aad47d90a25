"""Suggests further tracks for a tag from a few examples, quickly enough to follow each click."""

import numpy as np

from tunekin.errors import TunekinError
from tunekin.learn.scorers import kernel
from tunekin.library.core import Library
from tunekin.library.records import Found, Ids, tag_key

SHORTLIST = 400
BACKGROUND = 200
NEWEST = 150
"""Of the examples, and of the rejections, this many count."""


def suggest(library: Library, tag: str, n: int = 10) -> list[Found]:
    """The tracks not yet judged that best fit the tag's confirmations and rejections.

    A kernel ridge regression against a sample of the library ranks the examples' neighbours.
    Nothing is stored: `train_tags` makes the tag one that every track is scored for.
    """
    snapshot = library.filled()
    verdicts = {label.audio: label.verdict for label in library.owner.corrections(tag=tag)}
    examples, rejected = (
        _newest(library, [audio for audio in verdicts if verdicts[audio] == verdict])
        for verdict in ("confirmed", "rejected")
    )
    if not len(examples):
        if tag_key(tag) not in snapshot.tag_columns:
            raise TunekinError(f'"{tag}" has no example yet; confirm it on a few tracks first.')
        return library.find(tag, n=n)

    judged = np.fromiter(library.having(verdicts), np.int64)
    vectors = library.vectors(examples)
    near = [
        library.nearest(vector, max(SHORTLIST, n) + len(judged))[0]
        for vector in (vectors.mean(axis=0), *vectors[-2:])
    ]
    shortlist = np.setdiff1d(np.concatenate(near), judged)
    background = np.setdiff1d(snapshot.ids[:: -(-len(snapshot.ids) // BACKGROUND)], judged)

    # The background hides examples that are still to be found, so it is held to its label loosely.
    counts = len(examples), len(rejected), len(background)
    targets, penalties = np.repeat([1.0, 0.0, 0.0], counts), np.repeat([1.0, 1.0, 10.0], counts)
    known = library.blocks("default", np.concatenate([examples, rejected, background]))
    weights = np.linalg.solve(kernel(known, known) + np.diag(penalties), targets)
    scores = kernel(library.blocks("default", shortlist), known) @ weights

    best = np.argsort(-scores)[: 4 * n]
    found: dict[str, Found] = {}
    for track, score in zip(library.tracks(shortlist[best]), scores[best].clip(0, 1), strict=True):
        found.setdefault(track.audio, Found(track, float(score)))
    return list(found.values())[:n]


def _newest(library: Library, audios: list[str]) -> Ids:
    ids = library.ids_of(audios)
    return ids[ids > 0][-NEWEST:]
