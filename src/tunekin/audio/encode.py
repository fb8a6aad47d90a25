"""Writes samples to an audio file, for the demo, the tests and the benchmarks."""

import warnings
from collections.abc import Mapping
from pathlib import Path

import av
import numpy as np

from tunekin.audio import SAMPLE_RATE, Floats

CODECS = {
    ".aac": "aac",
    ".aiff": "pcm_s16be",
    ".flac": "flac",
    ".m4a": "aac",
    ".mp3": "libmp3lame",
    ".ogg": "vorbis",
    ".opus": "libopus",
    ".wav": "pcm_s16le",
    ".wma": "wmav2",
    ".wv": "wavpack",
}
_LAYOUTS = ("mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1")
_CHUNK = 1 << 16


def encode(
    path: Path,
    samples: Floats,
    rate: int = SAMPLE_RATE,
    *,
    codec: str | None = None,
    file_rate: int | None = None,
    channels: int | None = None,
    bit_rate: int | None = None,
    tags: Mapping[str, str] | None = None,
    options: Mapping[str, str] | None = None,
) -> Path:
    """Write `samples`, (n,) or (channels, n) in [-1, 1] at `rate` Hz, and return `path`.

    The extension picks the container and, unless `codec` names one of FFmpeg's, the codec.
    The audio is converted to `file_rate` and `channels`. `tags` use FFmpeg's names (title,
    artist, genre, date...), and `options` go to the encoder and to the container.
    """
    planes = np.atleast_2d(np.asarray(samples, np.float32))
    codec = codec or CODECS[path.suffix.lower()]
    # FFmpeg's own Vorbis encoder is the one in PyAV's wheels, and it writes only stereo.
    channels = channels or (2 if codec == "vorbis" else len(planes))
    bit_rate = bit_rate or 64_000 * channels
    settings = {"strict": "experimental", **(options or {})}
    if codec == "libmp3lame" and bit_rate >= 96_000:
        # At a constant rate the wheels' LAME holds back more than FFmpeg has room for at the end.
        settings.setdefault("abr", "1")
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        path.open("wb") as file,
        av.open(file, "w", container_options=dict(settings)) as container,
    ):
        stream = container.add_stream(codec, rate=file_rate or rate, options=settings)
        assert isinstance(stream, av.AudioStream)
        stream.cctx.layout = _LAYOUTS[channels - 1]
        stream.cctx.bit_rate = bit_rate
        container.metadata.update(tags or {})
        with warnings.catch_warnings():  # Each of the two leaves the other's options unused.
            warnings.filterwarnings("ignore", "The .* did not use these options")
            container.start_encoding()
        for start in range(0, planes.shape[1], _CHUNK):
            interleaved = planes[:, start : start + _CHUNK].T.reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(
                np.ascontiguousarray(interleaved), format="flt", layout=_LAYOUTS[len(planes) - 1]
            )
            frame.sample_rate, frame.pts = rate, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path
