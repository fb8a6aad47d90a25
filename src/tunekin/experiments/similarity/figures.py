"""Figures 2, 3 and 4 as images. Needs Matplotlib, the `plot` extra."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from tunekin.experiments.similarity.grid import HIDDEN
from tunekin.experiments.similarity.report import Result
from tunekin.learn.triplets import Reals


def draw(features: Reals, curves: Sequence[Result], folder: Path) -> list[Path]:
    figures = {
        folder / "figure-2.png": _features(features),
        folder / "figure-3.png": _curve("GRAD", "Gradient ascent", curves),
        folder / "figure-4.png": _curve("SVM", "Support vector machine", curves),
    }
    for path, figure in figures.items():
        figure.savefig(path, dpi=110)
    return list(figures)


def _features(features: Reals) -> Figure:
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(features, cmap="gray_r", aspect="auto"))
    axes.set(title="Original features", xlabel="Feature", ylabel="Clip")
    return figure


def _curve(learner: str, title: str, curves: Sequence[Result]) -> Figure:
    points = [point for point in curves if point.learner == learner]
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    lows, highs = zip(*(point.interval for point in points), strict=True)
    axes.fill_between(HIDDEN, lows, highs, alpha=0.15, label="95% interval over triplets")
    axes.plot(HIDDEN, [point.test for point in points], "o-", label="test")
    axes.plot(HIDDEN, [point.train for point in points], "s--", label="training")
    means = [point.mean or point.test for point in points]
    deviations = [point.deviation or 0 for point in points]
    label = f"test, mean and deviation of {points[0].runs} runs"
    axes.errorbar(HIDDEN, means, deviations, fmt=".", color="gray", capsize=3, label=label)
    axes.set(title=title, xlabel="Hidden units", ylabel="Accuracy, %", xscale="log")
    axes.set_xticks(HIDDEN, map(str, HIDDEN))
    axes.legend()
    return figure
