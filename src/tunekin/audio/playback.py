"""Any file, or span of one, as stereo WAV: whole and seekable, or as an excerpt at set loudness."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from av.filter import Graph

from tunekin.audio import Span
from tunekin.audio.file import AudioFile
from tunekin.errors import UndecodableError

RATE = 44100
LOUDNESS = -20.0
"""Of every excerpt, in LUFS (ITU-R BS.1770). It leaves room for the peaks of most music."""

_HEADER_BYTES, _FRAME_BYTES = 44, 4
_PIECE = 1 << 16  # bytes; a listener who seeks away has then cost little decoding
_INAUDIBLE = -70.0  # LUFS: the standard's gate, and what FFmpeg reports for silence
_FADE_SECONDS = 0.3


def _stereo(audio: AudioFile, span: Span) -> Iterator[av.AudioFrame]:
    """Floating-point stereo at `RATE`, from any rate and number of channels."""
    for (count, rate), chunks in groupby(audio.chunks(span), lambda c: (len(c[0]), c[1])):
        resampler = av.AudioResampler("fltp", "stereo", RATE)
        for channels, _ in chunks:
            # FFmpeg adds surround channels up, and leaves floats to overflow.
            samples = np.ascontiguousarray(channels / max(count / 2, 1))
            frame = av.AudioFrame.from_ndarray(samples, "fltp", av.AudioLayout(f"{count}c"))
            frame.sample_rate = rate
            yield from resampler.resample(frame)
        yield from resampler.resample(None)


def _header(data_bytes: int) -> bytes:
    """Past 6.7 hours the sizes overflow; players read their largest value as "to the end"."""
    riff, data = (min(size, 0xFFFFFFFF) for size in (data_bytes + _HEADER_BYTES - 8, data_bytes))
    pcm = struct.pack("<IHHIIHH", 16, 1, 2, RATE, RATE * _FRAME_BYTES, _FRAME_BYTES, 16)
    return struct.pack("<4sI8s20s4sI", b"RIFF", riff, b"WAVEfmt ", pcm, b"data", data)


def _pcm(frame: av.AudioFrame) -> bytes:
    samples = np.rint(frame.to_ndarray().T * 32768).clip(-32768, 32767)
    return bytes(samples.astype("<i2").tobytes())


@dataclass(frozen=True)
class Wave:
    """A WAV file that is never made: bytes stand for times, so any range is decoded when asked."""

    path: Path
    start: float
    seconds: float

    def __len__(self) -> int:
        return _HEADER_BYTES + round(self.seconds * RATE) * _FRAME_BYTES

    def read(self, first: int, stop: int) -> Iterator[bytes]:
        """Exactly the bytes from `first` up to `stop`. Opens the file before it yields any."""
        frame, skip = divmod(max(first - _HEADER_BYTES, 0), _FRAME_BYTES)
        left = stop - first
        with AudioFile(self.path) as audio:
            frames = _stereo(audio, (self.start + frame / RATE, self.start + self.seconds))
            header = _header(len(self) - _HEADER_BYTES)[first:]
            for block in chain([header], map(_pcm, frames)):
                for at in range(skip, len(block), _PIECE):
                    piece = block[at : at + min(_PIECE, left)]
                    yield piece
                    if not (left := left - len(piece)):
                        return
                skip = max(skip - len(block), 0)
        for at in range(0, left, _PIECE):  # A damaged file holds less than it promised.
            yield bytes(min(_PIECE, left - at))


def _filtered(frames: Iterable[av.AudioFrame], filters: Sequence[str]) -> Iterator[av.AudioFrame]:
    graph = Graph()
    graph.threads = 1
    source = graph.add_abuffer(format="fltp", layout="stereo", sample_rate=RATE)
    nodes = [graph.add(*text.split("=", 1)) for text in (*filters, "aformat=sample_fmts=fltp")]
    graph.link_nodes(source, *nodes, graph.add("abuffersink")).configure()
    done = 0
    for frame in frames:
        frame.pts, frame.time_base = done, Fraction(1, RATE)
        done += frame.samples
        graph.push(frame)
    graph.push(None)
    while True:
        try:
            filtered = graph.pull()
        except av.EOFError:
            return
        assert isinstance(filtered, av.AudioFrame)
        yield filtered


def _loudness(frames: list[av.AudioFrame]) -> float:
    readings = (
        frame.metadata.get("lavfi.r128.I") for frame in _filtered(frames, ["ebur128=metadata=1"])
    )
    return [_INAUDIBLE, *(float(reading) for reading in readings if reading)][-1]


def excerpt(path: Path, span: Span) -> bytes:
    """The span as a WAV file at `LOUDNESS`, faded in and out. A limiter catches the peaks."""
    with AudioFile(path) as audio:
        frames = list(_stereo(audio, span))
    if not frames:
        raise UndecodableError("it has changed since it was scanned")
    seconds, loudness = sum(frame.samples for frame in frames) / RATE, _loudness(frames)
    fade = min(_FADE_SECONDS, seconds / 4)
    filters = [
        f"volume={LOUDNESS - loudness if loudness > _INAUDIBLE else 0}dB",
        "alimiter=limit=0.95:level=0",
        f"afade=t=in:d={fade / 6:.3f}",
        f"afade=t=out:st={seconds - fade:.3f}:d={fade:.3f}",
    ]
    data = b"".join(map(_pcm, _filtered(frames, filters)))
    return _header(len(data)) + data
