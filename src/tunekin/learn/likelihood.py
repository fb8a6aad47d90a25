"""What `TripletMetric` minimises: minus the log-likelihood of the triplets, plus its penalties."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from tunekin.learn.facets import unit
from tunekin.learn.triplets import Indices, Reals, chunks, fits_in_memory, sides

_LAPSE = 0.1  # the share of answers taken for guesses, so that no single one can pull hard
_COLUMN_COST = 1.5  # a column gains weight once its evidence passes twice as many standard errors
_EASING = 5.0  # after costing about this much, a column's further weight comes cheaper
_AXIS_COST = 0.22  # times the root of the number of triplets, as their noise grows


class Space(NamedTuple):
    """All that is known of the items before any triplet is seen."""

    columns: Reals  # (n_items, n_features), standardised
    start: Reals  # (n_features,) the starting distance's weights on `columns`
    inside: Reals  # (n_items, rank) coordinates in the subspace
    loadings: Reals  # (n_features, rank) its orthonormal basis
    leeway: Reals  # (rank,) how freely an axis may lean on each coordinate


class Terms(NamedTuple):
    """The three terms of the squared distance."""

    weights: Reals  # (n_features,) on `Space.columns`
    form: Reals  # (rank, rank) a quadratic form of `Space.inside` scaled to unit length
    axes: Reals  # (rank, n_axes) directions in `Space.inside`


class Objective:
    """Called with the parameters, gives the loss and its gradient.

    The parameters, end to end: the logarithms of the start's and the form's scales; the logarithm
    of each feature's relevance to the form; each column's extra weight, zero or more; the axes.
    """

    def __init__(
        self, space: Space, triplets: Indices, weights: Reals, n_axes: int, strength: float
    ) -> None:
        self.space, self.triplets, self.strength = space, triplets, strength
        self.weights = weights.astype(space.columns.dtype)
        n_features, rank = space.loadings.shape
        self._cuts = np.cumsum([2, n_features, n_features])
        self._shape = rank, n_axes
        self._both = np.hstack([unit(space.inside), space.inside])
        self._width = n_features + 4 * rank
        self._kept = None
        if fits_in_memory(len(triplets), self._width):
            self._kept = [self._chunk(slice(None))]
        noise = sum(self.weights[part] ** 2 @ deltas**2 for part, deltas, _, _ in self._chunks())
        self._column_costs = strength * _COLUMN_COST * np.sqrt(noise + np.ones(n_features))
        self._axis_cost = strength * _AXIS_COST * np.sqrt(max(len(triplets), 100))

    def strides(self) -> Reals:
        """About how far each parameter can move for one change in the loss. The search's units."""
        n_features, spread = len(self.space.start), 1 / np.sqrt(len(self.triplets) + 1)
        counts = 2, n_features, n_features, int(np.prod(self._shape))
        return np.repeat(
            [min(10 * spread, 1), min(140 * spread, 1), 5, min(10 * spread, 1)], counts
        )

    def carried_over(self, parameters: Reals, smaller: "Objective") -> Reals:
        """The parameters that give here the terms that `parameters` give there."""
        carried = parameters.copy()
        carried[self._cuts[1] : self._cuts[2]] *= self._column_costs / smaller._column_costs
        return carried

    def first_guess(self, rng: np.random.RandomState) -> tuple[Reals, Reals, Reals]:
        """The parameters to start from, and their bounds. At zero, axes have no gradient."""
        guess = np.append(np.zeros(self._cuts[-1]), rng.normal(0, 0.03, self._shape))
        low, high = np.full(len(guess), -np.inf), np.full(len(guess), np.inf)
        high[: self._cuts[1]] = 20  # logarithms, whose powers must not overflow
        low[self._cuts[1] : self._cuts[2]] = 0
        return guess, low, high

    def terms(self, parameters: Reals) -> Terms:
        scales, relevance, extra, axes = np.split(parameters, self._cuts)
        space, kind = self.space, self.weights.dtype
        return Terms(
            (np.exp(scales[0]) * space.start + extra / self._column_costs).astype(kind),
            space.loadings.T * np.exp(scales[1] + relevance).astype(kind) @ space.loadings,
            (space.leeway[:, None] * axes.reshape(self._shape)).astype(kind),
        )

    def __call__(self, parameters: Reals) -> tuple[float, Reals]:
        scales, relevance, extra, axes = np.split(parameters, self._cuts)
        loss, (by_weight, by_form, by_axes) = self._likelihood(self.terms(parameters))
        loss += float(scales @ scales + self.strength * relevance @ relevance) / 2
        loss += _EASING * np.log1p(extra / _EASING).sum() + self._axis_cost * (axes @ axes) / 2

        space = self.space
        by_relevance = np.einsum("ij,ij->i", space.loadings @ by_form, space.loadings)
        by_relevance = by_relevance * np.exp(scales[1] + relevance)
        by_scales = by_weight @ space.start * np.exp(scales[0]), by_relevance.sum()
        gradient = (
            by_scales + scales,
            by_relevance + self.strength * relevance,
            by_weight / self._column_costs + 1 / (1 + extra / _EASING),
            (space.leeway[:, None] * by_axes).ravel() + self._axis_cost * axes,
        )
        return loss, np.concatenate(gradient)

    def _likelihood(self, terms: Terms) -> tuple[float, Terms]:
        """Minus the log-likelihood, and its gradient in each term."""
        loss, rank = 0.0, self._shape[0]
        by_weight, by_form, by_axes = map(np.zeros_like, terms)
        for part, deltas, gaps, sums in self._chunks():
            gaps_on_axes, sums_on_axes = gaps[:, rank:] @ terms.axes, sums[:, rank:] @ terms.axes
            margins = deltas @ terms.weights  # equation 9, over all three terms
            margins += np.einsum("ij,ij->i", gaps[:, :rank] @ terms.form, sums[:, :rank])
            margins += np.einsum("ij,ij->i", gaps_on_axes, sums_on_axes)

            sure = expit(margins)
            chance = _LAPSE / 2 + (1 - _LAPSE) * sure
            loss -= self.weights[part] @ np.log(chance, dtype=np.float64)
            slopes = self.weights[part] * (_LAPSE - 1) * sure * (1 - sure) / chance
            by_weight += slopes @ deltas
            by_form += (gaps[:, :rank].T * slopes) @ sums[:, :rank]
            by_axes += gaps[:, rank:].T @ (slopes[:, None] * sums_on_axes)
            by_axes += sums[:, rank:].T @ (slopes[:, None] * gaps_on_axes)
        return loss, Terms(by_weight, by_form, by_axes)

    def _chunks(self) -> Iterable[tuple[slice, Reals, Reals, Reals]]:
        return self._kept or map(self._chunk, chunks(len(self.triplets), self._width))

    def _chunk(self, part: slice) -> tuple[slice, Reals, Reals, Reals]:
        deltas, sums = sides(self.space.columns, self.triplets[part])
        deltas *= sums
        return part, deltas, *sides(self._both, self.triplets[part])
