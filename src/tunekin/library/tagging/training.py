"""`train tags`: gathers the labels, chooses a model by validation, and makes it the library's."""

from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tunekin.errors import check_choice
from tunekin.learn.validation import auc_by_tag, best_thresholds
from tunekin.library.batch import Batch, vocabulary
from tunekin.library.core import Library
from tunekin.library.names import fold
from tunekin.library.records import Model, Progress, quiet, tag_key
from tunekin.library.snapshot import tag_columns
from tunekin.library.tagging import doubts
from tunekin.library.tagging.candidates import Trial
from tunekin.library.tagging.labels import Labels, gather
from tunekin.library.tagging.report import TagReport, TagResult, judge
from tunekin.library.tagging.sources import TABLE

STARTER_FITS = 0.75
"""The ROC-AUC on the owner's labels from which a starter tag means what they mean by its name."""
STARTER_MARGIN = 0.05


def train_tags(
    library: Library,
    *,
    model: Literal["best", "paper"] = "best",
    file_tags: bool | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> TagReport:
    """Learns every label that the library holds, and scores all tracks with the result.

    `model` is whatever validates best, or the 2008 paper's system. `file_tags` says whether the
    files' own genres and moods are labels. None keeps the last choice; before any, they are
    unless the owner has given a table.
    """
    check_choice("model", model, ("best", "paper"))
    if file_tags is None and (current := library.model("tags")):
        file_tags = current.meta["file_tags"]
    use_files = not _has_table(library) if file_tags is None else file_tags
    labels = gather(library, use_files, np.random.default_rng(seed))
    groups, by_artist = _artists(library, labels)

    trial = Trial(labels.matrix, labels.presumed, groups, seed, progress)
    if model == "paper":
        candidates = [trial.paper(library, labels.ids)]
    else:
        candidates = trial.defaults(Batch.stored(library, labels.ids))
    best = candidates[0]
    results = judge(labels, best.tagger, groups)
    left_to_starter = {} if model == "paper" else _better_as_shipped(library, labels, results)

    outputs = [column for column, tag in enumerate(labels.tags) if tag not in left_to_starter]
    # The tagger set its thresholds as if its sample held each tag as often as the library does.
    scores = best.tagger.held_out_scores_
    weighted = best_thresholds(labels.matrix, scores, labels.presumed, labels.weights)
    thresholds = np.where(np.isnan(scores).all(axis=0), best.tagger.thresholds_, weighted)
    audios = library.column("audio", labels.ids)
    meta = {
        "summary": best.name,
        "blocks": best.blocks,
        "by_segment": best.by_segment,
        "file_tags": file_tags,
        "outputs": outputs,
        "tags": [labels.tags[column] for column in outputs],
        "thresholds": [1 if results[i].trust == "poor" else float(thresholds[i]) for i in outputs],
        "doubts": doubts.rank(audios, results, labels.matrix, scores, thresholds),
    }
    library.adopt("tags", Model(best.tagger.scorer_.arrays(), meta), progress)

    compared: dict[str, float] = {}
    for candidate in candidates:
        compared |= {candidate.name: candidate.auc} | candidate.others
    kept = [results[column] for column in outputs]
    left_out = left_to_starter | labels.left_out
    return TagReport(best.name, len(labels.ids), by_artist, kept, left_out, compared)


def _has_table(library: Library) -> bool:
    return any(label.source.startswith(TABLE) for label in library.owner.labels())


def _artists(library: Library, labels: Labels) -> tuple[NDArray[np.int64], bool]:
    """The groups that validation keeps whole, and whether they are mostly artists.

    A track without an artist goes with its album, else alone. So do all, if they have one artist.
    """
    artists, albums = (
        list(map(cache(fold), library.column(name, labels.ids))) for name in ("artist", "album")
    )
    if len(set(artists)) == 1:
        artists = [""] * len(artists)
    names = [
        artist or (album and f"#{album}") for artist, album in zip(artists, albums, strict=True)
    ]
    if len(set(names)) == 1:
        names = [""] * len(names)
    groups = np.unique([name or f"/{row}" for row, name in enumerate(names)], return_inverse=True)
    return groups[1], 2 * artists.count("") < len(artists)


def _better_as_shipped(
    library: Library, labels: Labels, results: list[TagResult]
) -> dict[str, str]:
    """The owner's tag replaces a starter tag of its name, unless that fits the labels better.

    Where labels say what a tag is not, the starter tag must be clearly better: only the owner's
    tag has a threshold that was set on them.
    """
    starter, scores = tag_columns(vocabulary(None)), library.blocks("tags", labels.ids)
    reasons = {}
    for column, result in enumerate(results):
        if (namesake := starter.get(tag_key(result.tag))) is not None:
            [auc] = auc_by_tag(labels.matrix[:, [column]], scores[:, [namesake]])
            margin = STARTER_MARGIN * (not labels.presumed[column])
            if auc > max((result.auc or 0) + margin, STARTER_FITS):
                reasons[result.tag] = "the starter tag of that name fits your labels, and stays"
    return reasons
