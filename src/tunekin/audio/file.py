"""One audio file, decoded to mono samples."""

import hashlib
import math
import os
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, groupby
from typing import Any, Self

import av
import numpy as np
from numpy.typing import NDArray

from tunekin.audio import SAMPLE_RATE, Floats, Span
from tunekin.audio.packets import Coded, Packets

_LEAD_IN = 0.12  # seconds decoded and dropped after a seek, while the decoder's state fills
_CHUNK = 1 << 18  # samples: crossing between FFmpeg and NumPy frame by frame is slow
_IDENTITY_PROBES = 16
_LOUDEST = 1e6  # float samples past this are damage


def _channels(frame: av.AudioFrame) -> NDArray[Any]:
    """(channels, samples), in the frame's own sample type."""
    array = frame.to_ndarray()
    return array if frame.format.is_planar else array.reshape(frame.samples, -1).T


def _full_scale(samples: NDArray[Any], dtype: np.dtype[Any]) -> Floats:
    """Samples on the scale of `dtype` -> float32 in [-1, 1]."""
    floats = samples.astype(np.float32, copy=False)
    if dtype.kind == "f":
        return floats
    return floats * np.float32(2.0 ** (1 - 8 * dtype.itemsize)) - np.float32(dtype.kind == "u")


def _undamaged(channels: NDArray[Any]) -> NDArray[Any]:
    """Float samples, with NaN and impossible values silenced."""
    return np.where(np.abs(channels) < _LOUDEST / len(channels), channels, 0)


def _mono(channels: NDArray[Any]) -> Floats:
    with np.errstate(all="ignore"):
        total = channels[0].astype(np.float32)
        alone = total @ total
        for channel in channels[1:]:
            total += channel
        energy = total @ total
    if not energy < _LOUDEST**2 * len(total) and channels.dtype.kind == "f":
        return _mono(_undamaged(channels))
    if energy < 0.01 * alone:  # channels in opposite phase cancel
        return _mono(channels[:1])
    total *= np.float32(1 / len(channels))
    return _full_scale(total, channels.dtype)


def _resampled(chunks: Iterator[Floats], source_rate: int, rate: int) -> Iterator[Floats]:
    resampler = av.AudioResampler("fltp", "mono", rate, threads=1)
    for chunk in chunks:
        frame = av.AudioFrame.from_ndarray(chunk[None], "fltp", "mono")
        frame.sample_rate = source_rate
        yield from (out.to_ndarray()[0] for out in resampler.resample(frame))
    yield from (out.to_ndarray()[0] for out in resampler.resample(None))


class AudioFile:
    """Raises `UnreadableError` or `UndecodableError`. Read one stream of it at a time."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._packets = Packets(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._packets.close()

    @cached_property
    def duration(self) -> float:
        """Seconds of audio that the file really holds."""
        return self._packets.duration() or sum(c.shape[1] / rate for c, rate in self._chunks(None))

    def identity(self) -> str:
        """A hash of the length and of coded audio from several places. Tags do not affect it."""
        decoder = self._packets.decoder
        digest = hashlib.sha256(f"{decoder.name} {self.duration:.3f}".encode())
        if decoder.name == "flac" and any(checksum := (decoder.extradata or b"")[18:34]):
            digest.update(checksum)  # STREAMINFO's MD5 of all the audio; FLAC is slow to seek in
        else:
            places = (np.arange(_IDENTITY_PROBES) + 0.5) * self.duration / _IDENTITY_PROBES
            probes = [bytes(next(self._packets.at(place)[1], b"")) for place in places.tolist()]
            telling = len(set(probes)) > _IDENTITY_PROBES / 2  # else they fell on silence
            for packet in probes if telling else self._packets.all():
                digest.update(packet)
        return digest.hexdigest()[:32]

    def digest(self, span: Span | None = None) -> str:
        """A hash of every decoded sample: the same for a WAV file and the FLAC made from it."""
        digest = hashlib.sha256()
        for rate, chunks in groupby(self.chunks(span), lambda chunk: chunk[1]):
            digest.update(str(rate).encode())
            for channels, _ in chunks:
                digest.update(channels.T.tobytes())
        return digest.hexdigest()

    def chunks(self, span: Span | None = None) -> Iterator[tuple[Floats, int]]:
        """The samples as they are stored: (channels, samples) arrays, each with its rate."""
        for channels, rate in self._chunks(span):
            yield _undamaged(_full_scale(channels, channels.dtype)), rate

    def stream(self, span: Span | None = None, rate: int = SAMPLE_RATE) -> Iterator[Floats]:
        """Mono samples, in chunks of a few seconds."""
        for source_rate, chunks in groupby(self._chunks(span), lambda chunk: chunk[1]):
            yield from _resampled((_mono(channels) for channels, _ in chunks), source_rate, rate)

    def read(self, span: Span | None = None) -> Floats:
        """Mono samples at 16 kHz, in one array."""
        return np.concatenate([np.empty(0, np.float32), *self.stream(span)])

    def _frames(self, packets: Coded) -> Iterator[av.AudioFrame]:
        decode = self._packets.decoder.decode
        for packet in chain(packets, [None]):
            try:
                yield from decode(packet)
            except av.FFmpegError:
                continue  # a damaged frame

    def _chunks(self, span: Span | None) -> Iterator[tuple[NDArray[Any], int]]:
        """The span's (channels, samples) arrays, each with its rate, which may change midway."""
        start, end = span or (0.0, None)
        end = math.inf if end is None else end
        now, packets = self._packets.at(start - _LEAD_IN)
        frames = self._frames(packets)
        frame = next(frames, None)
        if now and frame is not None and frame.pts is not None:
            # A decoder may need a packet or two before it gives a frame.
            now = stamp if 0 <= (stamp := self._packets.seconds(frame.pts)) - now < 1 else now
        while frame is not None and now < end:
            rate, fifo = frame.sample_rate, av.AudioFifo()
            wanted = min(_CHUNK, (end - now) * rate)
            while frame is not None and fifo.samples < wanted:
                frame.pts = None
                try:
                    fifo.write(frame)
                except ValueError:  # another rate, layout or sample type starts a new chunk
                    break
                frame = next(frames, None)
            if (chunk := fifo.read()) is None:
                return
            first, last = (min(max((t - now) * rate, 0), chunk.samples) for t in (start, end))
            if round(first) < round(last):
                yield _channels(chunk)[:, round(first) : round(last)], rate
            now += chunk.samples / rate


def read_samples(path: str | os.PathLike[str], span: Span | None = None) -> Floats:
    """A file, or a span of it, as mono samples at 16 kHz."""
    with AudioFile(path) as audio:
        return audio.read(span)
