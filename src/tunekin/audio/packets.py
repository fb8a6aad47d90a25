"""A file's coded audio: opening it, seeking in it, and how long it really is."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import TypeAlias

import av
from av.container import InputContainer
from mutagen import MutagenError
from mutagen.ogg import OggPage

from tunekin.errors import UndecodableError, UnreadableError

# A playlist under a music file's name must not make FFmpeg open other files or the network.
_INDIRECT_FORMATS = {"concat", "dash", "hls", "imf", "lavfi", "rtsp", "sdp"}
_OPTIONS = {"format_whitelist": ",".join(av.formats_available - _INDIRECT_FORMATS)}
_MAX_READ_ERRORS = 100

Coded: TypeAlias = "Iterator[av.Packet[av.AudioStream]]"


@contextmanager
def _reading(path: Path) -> Iterator[io.BufferedReader]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise UnreadableError(f"cannot be read: {error.strerror}") from error


def _without_repeated_headers(path: Path) -> io.BytesIO:
    """Some taggers leave a second set of Vorbis headers, which players skip and FFmpeg refuses."""
    repaired = io.BytesIO()
    with _reading(path) as file, suppress(EOFError, MutagenError):
        while True:
            page = OggPage(file)  # type: ignore[no-untyped-call]
            if page.first or not any(p.startswith(b"\x01vorbis") for p in page.packets):
                repaired.write(page.write())  # type: ignore[no-untyped-call]
    repaired.seek(0)
    return repaired


def _open(path: Path) -> InputContainer:
    with _reading(path) as file:
        magic = file.read(4)
    if not magic:
        raise UndecodableError("the file is empty")
    for repair in (False, True)[: 1 + (magic == b"OggS")]:
        source = _without_repeated_headers(path) if repair else f"file:{path}"
        with suppress(av.FFmpegError):
            return av.open(source, "r", container_options=_OPTIONS)
    raise UndecodableError("it is not in an audio format, or its header is damaged")


class Packets:
    """The packets of a file's audio stream. Times are seconds from its first sample."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        self._container = _open(self._path)
        try:
            self._choose_stream()
        except UndecodableError:
            self.close()
            raise

    def _choose_stream(self) -> None:
        stream = self._container.streams.best("audio")
        if not isinstance(stream, av.AudioStream):
            raise UndecodableError("it holds no audio")
        if stream.codec_context is None:
            raise UndecodableError("its codec is one that FFmpeg cannot decode")
        self._stream, self.decoder = stream, stream.codec_context
        self.decoder.thread_count = 1
        self._tick = float(stream.time_base or Fraction(1, av.time_base))
        self._origin = stream.start_time or 0
        self._unread = True

    def close(self) -> None:
        self._container.close()

    def seconds(self, pts: int) -> float:
        return (pts - self._origin) * self._tick

    def _demux(self) -> Coded:
        """Packets from here on, reading past damage."""
        self._unread = False
        for _ in range(_MAX_READ_ERRORS):
            try:
                yield from (packet for packet in self._container.demux(self._stream) if packet.size)
                return
            except OSError:
                # FFmpeg reports some damage as an I/O error, so ask the disk itself.
                with _reading(self._path) as file:
                    while file.read(1 << 20):
                        pass
                return
            except av.FFmpegError:
                continue

    def all(self) -> Coded:
        """Every packet. Reopens the file, since not every format can seek to its first sample."""
        if not self._unread:
            self.close()
            self._container = _open(self._path)
            self._choose_stream()
        return self._demux()

    def at(self, seconds: float) -> tuple[float, Coded]:
        """The packets from the one that holds `seconds`, and the time at which that one starts.

        After the seek, time is counted in packet lengths: some encoders write wrong timestamps.
        """
        if seconds <= 0:
            return 0.0, self.all()
        target = self._origin + int(seconds / self._tick)
        first, self._unread = None, False
        with suppress(av.FFmpegError):
            self._container.seek(target, stream=self._stream)
            first = next(packets := self._demux(), None)
        if first is None or first.pts is None or first.pts > target + 0.1 / self._tick:
            first = next(packets := self.all(), None)
        if first is None:
            return 0.0, iter(())
        pts = self._origin if first.pts is None else first.pts
        for packet in chain([first], packets):
            if not packet.duration or pts + packet.duration > target:
                return self.seconds(pts), chain([packet], packets)
            pts += packet.duration
        return self.seconds(pts), iter(())

    def duration(self) -> float:
        """Where the last packet ends. Headers misstate it in cut downloads and some VBR files."""
        stated = (self._container.duration or 0) / av.time_base
        start, packets = self.at(max(stated - 1, self._tick))
        lengths = [packet.duration or 0 for packet in packets]
        return start + sum(lengths) * self._tick if all(lengths) else stated
