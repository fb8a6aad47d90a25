"""Arrays to models: scikit-learn estimators that know no file, database or audio.

Each is imported when first named, so that the modules which need only NumPy stay light.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "DenoisingAutoencoder": "autoencoder",
    "GradientMetric": "weighted",
    "KernelTagger": "kernel_tagger",
    "OnFeatures": "folds",
    "RBM": "rbm",
    "SVMMetric": "weighted",
    "Tagger": "tagger",
    "TripletKFold": "folds",
    "TripletMetric": "triplet_metric",
    "votes_to_triplets": "triplets",
}

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
