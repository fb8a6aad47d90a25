"""The columns that have a meaning in words, by aspect of the music."""

import numpy as np

from tunekin.features.catalog import BLOCKS, aspects

AUDIBLE = ("descriptors", "texture")
NAMES = np.array([name for block in AUDIBLE for name in BLOCKS[block]])
ASPECTS = np.array([aspect for block in AUDIBLE for aspect in aspects(block)])
