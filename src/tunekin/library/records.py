"""The plain values that the library takes and returns."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Floats = NDArray[np.float32]
Ids = NDArray[np.int64]
IdList = Sequence[int] | Ids
Kind = Literal["tags", "similarity"]
Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and how much there is."""


def quiet(task: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


def several(given: T | Iterable[T]) -> list[T]:
    """One name, path or track is a list of one, and not of letters."""
    lone = isinstance(given, str | os.PathLike | Track)
    return cast(list[T], [given] if lone else list(cast(Iterable[T], given)))


def tag_key(name: str) -> str:
    """What spellings of one tag share: "Hip-Hop", "hip hop" and "HipHop" all give "hiphop"."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(char for char in folded if not char.isspace() and char not in "-_\u2010\u2013")


@dataclass(frozen=True, slots=True)
class Track:
    """A file, or the span of one that a cue sheet marks. The texts come from the file's tags."""

    id: int
    """Its row in every matrix; never reused. 0 for a file that is not in the library."""
    path: Path
    audio: str
    """Names the sound itself: the same after moving or retagging, and for copies of a file."""
    duration: float
    span: tuple[float, float | None] | None = None
    artist: str = ""
    title: str = ""
    album: str = ""
    genres: tuple[str, ...] = ()
    moods: tuple[str, ...] = ()
    bpm: float | None = None
    key: str = ""
    year: int | None = None

    @property
    def name(self) -> str:
        """ "Artist - Title", as far as they are known, else the file's name."""
        title = self.title or self.path.stem
        return f"{self.artist} - {title}" if self.artist else title


@dataclass(frozen=True, slots=True)
class Match:
    """A track near another. `copies` are further files of the same recording."""

    track: Track
    distance: float
    copies: tuple[Track, ...] = ()

    @property
    def path(self) -> Path:
        return self.track.path


@dataclass(frozen=True, slots=True)
class Found:
    """A track, and how well it fits the tags asked for, in [0, 1]."""

    track: Track
    score: float

    @property
    def path(self) -> Path:
        return self.track.path


class Tag(NamedTuple):
    """A tag that the library can score. One that is no starter tag is in the group "yours"."""

    name: str
    group: str
    threshold: float


class Segments(NamedTuple):
    """One block of several tracks' segments. Track i has rows offsets[i] to offsets[i + 1]."""

    values: Floats
    offsets: Ids
    starts: Floats
    """Where each segment begins, in seconds into its track."""


@dataclass(frozen=True)
class Model:
    """A tagger or a distance: arrays plus JSON.

    A tagger's `meta` holds "tags" and "thresholds", one for each column that it scores. A distance
    is refitted when the tagger changes. The library fills in the other fields.
    """

    arrays: dict[str, NDArray[Any]]
    meta: dict[str, Any] = field(default_factory=dict)
    number: int = 0
    created: float = 0.0
    tagger: int = 0
    """The number of the tagger that was current when this model was adopted; 0 for none."""
