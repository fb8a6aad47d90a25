"""From blocks and triplets to a distance, and to what cross-validation says of it."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from tunekin.learn.folds import TripletKFold, trio_ids
from tunekin.learn.triplet_metric import TripletMetric
from tunekin.learn.triplets import Indices, Reals, agrees
from tunekin.learn.weighted import GradientMetric, SVMMetric
from tunekin.library.records import Floats, Progress, quiet
from tunekin.library.similarity import distance
from tunekin.library.similarity.distance import Blocks

_FOLDS = 5
_ENOUGH_HELD_OUT = 5000  # triplets, after which further folds would change nothing


class Recipe(NamedTuple):
    """`features` is the preprocessing for the paper's learners, "gradient" and "svm"."""

    model: Literal["best", "gradient", "svm"] = "best"
    features: Literal["rbm", "pca", "original"] = "rbm"
    seed: int = 0

    @property
    def name(self) -> str:
        if self.model == "best":
            return "TripletMetric on the default distance, tags and descriptors"
        learner = {"gradient": "gradient ascent", "svm": "SVM"}[self.model]
        features = {"rbm": "an RBM of ", "pca": "a PCA of ", "original": ""}[self.features]
        return f"the 2014 paper's {learner} on {features}descriptors and tags"


@dataclass(frozen=True)
class Scores:
    """Accuracies on triplets that were held out, and standard errors over sets of three tracks."""

    default: float
    learned: float
    error: float
    gain_error: float

    @property
    def gains(self) -> bool:
        """Beating a default that fits badly is not enough: guesses would often do that."""
        return self.learned - self.default > self.gain_error and self.learned - 0.5 > 2 * self.error


class Learned(NamedTuple):
    arrays: dict[str, NDArray[Any]]
    scores: Scores
    rules: list[str]


def learn(
    blocks: Blocks,
    triplets: Indices,
    weights: Reals,
    recipe: Recipe,
    names: list[str],
    progress: Progress = quiet,
) -> Learned:
    """`triplets` are rows of the blocks, and `names` those of the paper's columns."""
    default = blocks("default")
    if recipe.model == "best":
        X, scale = distance.balanced(blocks)
        start = np.arange(default.shape[1])
        learner = TripletMetric(start=start, rescale=False, rank=32, random_state=recipe.seed)
    else:
        columns = distance.joined(blocks, distance.PAPERS)
        arrays, rbm = _preprocess(columns, recipe)
        X = distance.paper_facets(arrays, columns)
        learner = SVMMetric() if recipe.model == "svm" else GradientMetric(non_negative=True)
        weights = weights / weights.mean()

    scores = _cross_validate(learner, X, default, triplets, weights, progress)
    learner.fit(X, triplets, weights)
    roots = np.sqrt(learner.weights_, dtype=np.float32)
    if recipe.model == "best":
        facets = learner.facets_  # Folding the scales in spares each track a pass.
        roots[: len(facets.columns)] *= scale[facets.columns]
        centre = facets.centre / np.where(scale > 0, scale, 1)
        facets = facets._replace(centre=centre, basis=scale[:, None] * facets.basis)
        return Learned(facets._asdict() | {"roots": roots}, scores, [])

    rules = []
    if rbm:
        from tunekin.learn.rules import read_rules

        visible = distance.in_unit_range(arrays, columns)
        rules = list(map(str, read_rules(rbm, learner.weights_, visible, names)))
    used = roots >= min(roots.max(), 1e-9)
    arrays |= {name: arrays[name][..., used] for name in {"matrix", "bias", "mean"} & set(arrays)}
    return Learned(arrays | {"roots": roots[used]}, scores, rules)


def _preprocess(columns: Floats, recipe: Recipe) -> tuple[dict[str, NDArray[Any]], Any]:
    """The arrays of `distance.paper_facets`, and the RBM if there is one."""
    ranges = np.ptp(columns, axis=0)
    arrays = {"low": columns.min(axis=0), "scale": 1 / np.where(ranges > 0, ranges, np.inf)}
    visible, rbm = distance.in_unit_range(arrays, columns), None
    if recipe.features == "rbm":
        from tunekin.learn.rbm import RBM, TABLE_2

        setting = TABLE_2["SVM" if recipe.model == "svm" else "GRAD"]
        rbm = RBM(**setting._asdict(), random_state=recipe.seed).fit(visible)
        arrays |= {"matrix": rbm.components_.T, "bias": rbm.intercept_hidden_}
    elif recipe.features == "pca":
        arrays["matrix"] = np.linalg.svd(visible - visible.mean(axis=0), full_matrices=False).Vh.T
    else:
        arrays["matrix"] = np.eye(len(ranges), dtype=np.float32)
    arrays["mean"] = distance.paper_facets(arrays | {"mean": np.zeros(1)}, columns).mean(axis=0)
    return arrays, rbm


def _cross_validate(
    learner: Any, X: Floats, default: Floats, triplets: Indices, weights: Reals, progress: Progress
) -> Scores:
    held: list[Indices] = []
    right = []
    for train, test in TripletKFold(_FOLDS, random_state=0).split(triplets):
        progress("Cross-validating", len(held), _FOLDS)
        fitted = clone(learner).fit(X, triplets[train], weights[train])
        held.append(triplets[test])
        right.append(fitted.decision_function(X, triplets[test]) > 0)
        if sum(map(len, held)) >= _ENOUGH_HELD_OUT:
            break
    tested, learned = np.concatenate(held), np.concatenate(right).astype(float)
    plain, trios = agrees(default, tested), trio_ids(tested)

    def error(values: Reals) -> float:
        return float(np.linalg.norm(np.bincount(trios, values - values.mean())) / len(values))

    return Scores(
        float(plain.mean()), float(learned.mean()), error(learned), error(learned - plain)
    )
