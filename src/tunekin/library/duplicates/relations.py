"""How some tracks stand to one another, from their files. This runs in worker processes."""

import filecmp
from collections.abc import Sequence

import numpy as np

from tunekin.audio.file import AudioFile
from tunekin.errors import TunekinError
from tunekin.library.duplicates.listening import RATE, Sound, compare
from tunekin.library.duplicates.verdicts import SAME, Cluster, Heard, Verdict
from tunekin.library.records import Track


class _Listener:
    """Decodes tracks as they are needed, and keeps the last two."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self.unread: dict[int, str] = {}
        self._tracks = tracks
        self._sounds: dict[int, Sound] = {}
        self._digests: dict[int, str] = {}
        self._reading = 0

    def relate(self, reference: int, track: int) -> Heard | None:
        if reference in self.unread or track in self.unread:
            return None
        self._reading = track
        try:
            return self._relate(reference, track)
        except (TunekinError, OSError) as error:
            self.unread[self._reading] = str(error)
            return None

    def _relate(self, reference: int, track: int) -> Heard | None:
        first, second = self._tracks[reference], self._tracks[track]
        if first.span == second.span:
            if first.path.samefile(second.path):
                return Heard("same file")
            if filecmp.cmp(first.path, second.path, shallow=False):
                return Heard("identical")
        # `Track.audio` hashes only samples of the audio, so it proves nothing.
        if first.audio == second.audio and self._digest(reference) == self._digest(track):
            return Heard("identical")
        self._sounds = {i: sound for i, sound in self._sounds.items() if i in (reference, track)}
        x, y = self._sound(reference), self._sound(track)
        close = x.samples.shape == y.samples.shape and np.allclose(x.samples, y.samples, atol=1e-4)
        if close and self._digest(reference) == self._digest(track):
            return Heard("identical")
        return compare(x, y)

    def _open(self, index: int) -> AudioFile:
        self._reading = index
        return AudioFile(self._tracks[index].path)

    def _sound(self, index: int) -> Sound:
        if index not in self._sounds:
            with self._open(index) as audio:
                chunks = audio.stream(self._tracks[index].span, RATE)
                self._sounds[index] = Sound(np.concatenate([np.empty(0, np.float32), *chunks]))
        return self._sounds[index]

    def _digest(self, index: int) -> str:
        if index not in self._digests:
            with self._open(index) as audio:
                self._digests[index] = audio.digest(self._tracks[index].span)
        return self._digests[index]


def relate(cluster: Cluster) -> Verdict:
    """Compares the pairs in turn. The first of a recording's known copies stands for them all."""
    listener = _Listener(cluster.tracks)
    earlier: dict[int, int] = {}

    def first(place: int) -> int:
        while place in earlier:
            place = earlier[place]
        return place

    compared, links = set(), []
    for pair in cluster.pairs:
        reference, track = sorted(map(first, pair))
        if reference != track and (reference, track) not in compared:
            compared.add((reference, track))
            if heard := listener.relate(reference, track):
                links.append((reference, track, heard))
                if heard.relation in SAME:
                    earlier[track] = reference
    return Verdict(links, listener.unread)
