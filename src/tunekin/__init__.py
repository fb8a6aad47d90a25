"""Tunekin tags a music folder, finds what sounds alike, and learns its owner's ear."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tunekin.features.analysis import analyze
    from tunekin.library.core import Library

__version__ = "0.1.0"
__all__ = ["Library", "analyze"]
_HOMES = {"Library": "tunekin.library.core", "analyze": "tunekin.features.analysis"}


def __getattr__(name: str) -> object:
    if name in ("errors", "learn"):
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'tunekin' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
