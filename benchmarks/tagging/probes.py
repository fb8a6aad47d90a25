"""The baselines. They get the taggers' folds, and the same rule for thresholds."""

from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import StandardScaler

from tunekin.learn.segments import Segments
from tunekin.learn.validation import BaseTagger, assign_folds, best_thresholds, mean_auc


class Probe(BaseTagger):
    """Reads each track's mean segment, standardised. Five folds choose the setting, by ROC-AUC."""

    def __init__(self, random_state=0):
        self.random_state = random_state

    def fit(self, X, Y, groups=None):
        X = Segments.of(X).means()
        scaler = StandardScaler().fit(X)
        X = scaler.transform(X)
        folds = assign_folds(Y, groups, np.random.default_rng(self.random_state))
        held_out = np.zeros((len(self.settings), *Y.shape), np.float32)
        for fold in np.unique(folds):
            held = folds == fold
            held_out[:, held] = self.scores(X[~held], Y[~held], X[held], self.settings)
        best = np.argmax([mean_auc(Y, scores) for scores in held_out])
        self.setting_, self.thresholds_ = self.settings[best], best_thresholds(Y, held_out[best])
        self.scorer_ = lambda unseen: self.scores(
            X, Y, scaler.transform(Segments.of(unseen).means()), [self.setting_]
        )[0]
        return self


class KernelProbe(Probe):
    """Kernel ridge regression with a Gaussian kernel. A setting is (gamma x columns, penalty)."""

    settings = tuple(product((0.1, 0.25, 0.5, 1, 2), (0.1, 0.3, 1, 3, 10, 30, 100)))

    def scores(self, X, Y, unseen, settings):
        inner, outer = (euclidean_distances(A, X, squared=True) / X.shape[1] for A in (X, unseen))
        identity, deviations = np.eye(len(X), dtype=np.float32), Y - Y.mean(axis=0)
        return [
            np.exp(-gamma * outer)
            @ np.linalg.solve(np.exp(-gamma * inner) + penalty * identity, deviations)
            for gamma, penalty in settings
        ]


class LogisticProbe(Probe):
    """scikit-learn's LogisticRegression for each tag, but solved for all tags at once and with
    soft targets. A setting is C."""

    settings = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1)

    def scores(self, X, Y, unseen, settings):
        centre, frequency = X.mean(axis=0), (Y.sum(axis=0) + 0.5) / (len(Y) + 1)
        variances, axes = np.linalg.eigh((X - centre).T @ (X - centre))
        curvature = frequency * (1 - frequency)
        inputs = np.column_stack([(X - centre) @ axes, np.ones(len(X), np.float32)])
        weights = np.zeros((inputs.shape[1], Y.shape[1]), np.float32)
        weights[-1] = np.log(frequency / (1 - frequency))
        found = []
        for C in settings:
            penalties = np.float32([1 / C] * len(axes) + [0])[:, None]
            steps = (np.float32([*variances, len(X)])[:, None] * curvature + penalties) ** -0.5
            weights = _minimise(inputs, Y, penalties, weights, steps)
            found.append((unseen - centre) @ axes @ weights[:-1] + weights[-1])
        return found


def _minimise(inputs, Y, penalties, start, steps):
    """L-BFGS, with each weight in units of its `steps`, which makes it converge quickly."""

    def loss(flat):
        weights = np.float32(flat).reshape(start.shape) * steps
        logits = inputs @ weights
        losses = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - Y * logits
        value = losses.sum(dtype=float) + (penalties * weights**2).sum(dtype=float) / 2
        gradient = inputs.T @ (expit(logits) - Y) + penalties * weights
        return value, np.float64(gradient * steps).ravel()

    options = {"ftol": 1e-5, "maxcor": 4}
    best = minimize(loss, (start / steps).ravel(), jac=True, method="L-BFGS-B", options=options)
    return np.float32(best.x).reshape(start.shape) * steps
