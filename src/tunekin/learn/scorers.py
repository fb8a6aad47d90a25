"""Trained taggers as plain arrays, to be stored and to score tracks with NumPy alone."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np

from tunekin.learn.layers import Floats, Layer, probabilities, squash
from tunekin.learn.segments import Segments, Tracks


@dataclass(frozen=True)
class NetworkScorer:
    """What `Tagger` learns."""

    mean: Floats
    scale: Floats
    layers: list[Layer]

    def __call__(self, X: Tracks) -> Floats:
        segments = Segments.of(X)
        units = squash(segments.values, self.mean, self.scale)
        return segments.pool(probabilities(units, self.layers))

    def arrays(self) -> dict[str, Floats]:
        arrays = {"mean": self.mean, "scale": self.scale}
        for depth, layer in enumerate(self.layers):
            arrays |= {f"weights{depth}": layer.weights, f"bias{depth}": layer.bias}
        return arrays


@dataclass(frozen=True)
class KernelScorer:
    """What `KernelTagger` learns."""

    mean: Floats
    scale: Floats
    gains: Floats  # (columns,), how much each counts
    landmarks: Floats  # (landmarks, columns), directions x the kernel's sharpness
    coefficients: Floats  # (landmarks, tags)
    bias: Floats

    def __call__(self, X: Tracks) -> Floats:
        points = directions(squash(Segments.of(X).means(), self.mean, self.scale), self.gains)
        output = Layer(self.coefficients, self.bias)
        return probabilities(kernel(points, self.landmarks), [output])

    def arrays(self) -> dict[str, Floats]:
        return asdict(self)


Scorer = NetworkScorer | KernelScorer


def from_arrays(arrays: Mapping[str, Floats]) -> Scorer:
    if "landmarks" in arrays:
        return KernelScorer(**arrays)
    depths = range(sum(name.startswith("weights") for name in arrays))
    layers = [Layer(arrays[f"weights{depth}"], arrays[f"bias{depth}"]) for depth in depths]
    return NetworkScorer(arrays["mean"], arrays["scale"], layers)


def directions(units: Floats, gains: Floats) -> Floats:
    """Rows with their columns weighted, at unit length."""
    points = units * gains
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
    return points


def kernel(points: Floats, landmarks: Floats) -> Floats:
    """exp(sharpness x cosine): on unit vectors, the Gaussian kernel up to a factor."""
    products: Floats = points @ landmarks.T
    np.exp(products, out=products)
    return products
