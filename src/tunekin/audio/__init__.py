"""Files -> mono segments. Importing this package alone does not load the decoder."""

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16000
SEGMENT_SECONDS = 5
SEGMENT_SAMPLES = SAMPLE_RATE * SEGMENT_SECONDS

EXTENSIONS = frozenset(
    f".{extension}"
    for family in (
        "mp3 mp2 aac m4a m4b mp4 ac3 dts wma mpc",
        "ogg oga opus spx mka webm",
        "flac alac ape wv tta tak shn",
        "wav w64 aif aiff aifc au caf dsf dff",
    )
    for extension in family.split()
)

Floats = NDArray[np.float32]
Span = tuple[float, float | None]
"""Start and end in seconds. An end of None is the end of the file."""
