"""`train similarity`: learns from every answer and table, and adopts the result if it gains."""

from dataclasses import asdict
from functools import cache
from typing import Any

import numpy as np

from tunekin.errors import TooFewExamplesError, check_choice
from tunekin.features.catalog import BLOCKS
from tunekin.learn.folds import trio_ids
from tunekin.learn.triplets import Indices, Reals, answers_to_triplets, net_triplets
from tunekin.library.core import Library
from tunekin.library.owner import Triplet
from tunekin.library.records import Floats, Model, Progress, quiet
from tunekin.library.similarity import distance
from tunekin.library.similarity.attention import attention
from tunekin.library.similarity.learning import Recipe, Scores, learn
from tunekin.library.similarity.report import MIN_ANSWERS, SimilarityReport
from tunekin.library.similarity.sample import sample

_BACKGROUND = 1000  # tracks, besides those asked about, that show how the library varies


def train(
    library: Library, recipe: Recipe, *, force: bool = False, progress: Progress = quiet
) -> SimilarityReport:
    """`force` adopts the result whatever cross-validation says."""
    check_choice("model", recipe.model, ("best", "gradient", "svm"))
    check_choice("preprocessing", recipe.features, ("rbm", "pca", "original"))
    model, report = _train(library, recipe, force, progress)
    if report.adopted:
        library.adopt("similarity", model, progress)
    return report


def refit(library: Library, model: Model) -> Model:
    try:
        fresh, report = _train(library, Recipe(*model.meta["recipe"]), model.meta["force"], quiet)
    except TooFewExamplesError:
        return model
    return fresh if report.adopted else model


def _train(
    library: Library, recipe: Recipe, force: bool, progress: Progress
) -> tuple[Model, SimilarityReport]:
    background = sample(library, _BACKGROUND, np.random.default_rng(recipe.seed))
    triplets, weights, answers, left_out = _gather(library)
    ids = np.union1d(triplets, background)
    tags = [tag.name for tag in library.vocabulary()]

    @cache
    def blocks(name: str) -> Floats:
        return library.blocks(name, ids)

    names = [name.replace("_", " ") for name in BLOCKS["descriptors"]] + tags
    learned = learn(blocks, np.searchsorted(ids, triplets), weights, recipe, names, progress)
    scores = learned.scores
    adopted = scores.gains or force
    explained: dict[str, Any] = {}
    if adopted:
        vectors = distance.vectors(learned.arrays, blocks)
        explained = attention(vectors, blocks, tags)._asdict() | {"rules": learned.rules}
    verdict = _verdict(scores, force, has_own=library.model("similarity") is not None)
    figures = scores.default, scores.learned, scores.gain_error
    report = SimilarityReport(
        recipe.name, answers, left_out, *figures, adopted, verdict, **explained
    )
    summary = f"{recipe.name}, from {answers:,} answers"
    meta = {"recipe": recipe, "force": force, "report": asdict(report), "summary": summary}
    return Model(learned.arrays, meta), report


def _gather(library: Library) -> tuple[Indices, Reals, int, int]:
    """The net triplets in track ids, their weights, their number of trios, and the rows unused."""
    answers = [Triplet(one.first, one.second, one.odd) for one in library.owner.answers()]
    given = [*answers, *library.owner.triplets()]
    audios = list({audio for row in given for audio in row[:3]})
    id_of = dict(zip(audios, library.ids_of(audios).tolist(), strict=True))
    ids = np.array([id_of[audio] for row in given for audio in row[:3]], np.intp).reshape(-1, 3)
    weights = np.array([row.weight for row in given], float)
    usable = ids.all(axis=1) & (ids != np.roll(ids, 1, axis=1)).all(axis=1)
    answered = usable & (np.arange(len(ids)) < len(answers))
    listed = usable & ~answered
    triplets, weights = net_triplets(
        np.vstack([answers_to_triplets(ids[answered]), ids[listed]]),
        np.append(np.ones(2 * answered.sum()), weights[listed]),
    )
    count, left_out = len(np.unique(trio_ids(triplets))), int((~usable).sum())
    if count < MIN_ANSWERS:
        cause = f"there are {count}"
        if left_out:
            cause += f" ({left_out:,} more name a missing track, or one recording twice)"
        if usable.sum() > count:
            cause += ", since repeats count once and opposites cancel"
        raise TooFewExamplesError(
            f"Learning needs {MIN_ANSWERS} answers about different tracks, and {cause}; "
            "answer more in `tunekin serve`, or give a table with --triplets."
        )
    return triplets, weights, count, left_out


def _verdict(scores: Scores, force: bool, *, has_own: bool) -> str:
    if scores.gains:
        return "The learned distance fits you better than the default, and is now in use."
    if force:
        return "The learned distance shows no clear gain over the default, but is in use as asked."
    kept = "the one that was learned before" if has_own else "that"
    return (
        f"The learned distance shows no clear gain over the default, so {kept} stays in use; "
        "more answers may change this."
    )
