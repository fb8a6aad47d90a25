"""The labels that the tagger most doubts: likely slips, or tracks unlike the rest of their tag."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tunekin.errors import TunekinError
from tunekin.library.core import Library
from tunekin.library.records import Floats, Track, tag_key

if TYPE_CHECKING:
    from tunekin.library.tagging.report import TagResult

KEPT = 1000


@dataclass(frozen=True)
class Doubt:
    """`score` is the label's, from a model that had not heard the track. `instead` is the owner's
    tag that this model would add, if any."""

    track: Track
    tag: str
    score: float
    instead: str


def doubts(library: Library, n: int = 20) -> list[Doubt]:
    """Those of the last training, most doubted first, less the ones confirmed or rejected."""
    model = library.model("tags")
    if model is None:
        raise TunekinError("Nothing has been learned yet; run `tunekin train tags` first.")
    settled = {(label.audio, tag_key(label.tag)) for label in library.owner.corrections()}
    rows = [row for row in model.meta["doubts"] if (row[0], tag_key(row[1])) not in settled]
    ids = library.ids_of(row[0] for row in rows)
    listed = np.flatnonzero(ids)[:n]
    tracks = library.tracks(ids[listed])
    return [Doubt(track, *rows[row][1:]) for track, row in zip(tracks, listed, strict=True)]


def rank(
    audios: list[str], results: "list[TagResult]", Y: Floats, scores: Floats, thresholds: Floats
) -> list[tuple[str, str, float, str]]:
    """(audio, tag, score, instead) for the labels whose held-out score is under the threshold.

    A label is doubted by the share of tracks without the tag that outscore it, and by how well the
    tag was learned.
    """
    usable = np.array([result.auc is not None and result.trust != "poor" for result in results])
    found = []
    for tag in np.flatnonzero(usable):
        absent = np.sort(scores[Y[:, tag] < 0.5, tag])
        rows = np.flatnonzero((Y[:, tag] >= 0.5) & (scores[:, tag] < thresholds[tag]))
        outscored = 1 - absent.searchsorted(scores[rows, tag]) / len(absent)
        weights = outscored * (2 * (results[tag].auc or 0) - 1)
        found += [(weight, row, tag) for weight, row in zip(weights, rows, strict=True) if weight]
    ranked = []
    for _, row, tag in sorted(found, reverse=True)[:KEPT]:
        margins = np.where(usable & (Y[row] < 0.5), scores[row] - thresholds, -1)
        instead = results[margins.argmax()].tag if margins.max() >= 0 else ""
        ranked.append((audios[row], results[tag].tag, float(scores[row, tag]), instead))
    return ranked
