"""Tunekin tags a music folder, finds what sounds alike, and learns its owner's ear."""

__version__ = "0.1.0"
