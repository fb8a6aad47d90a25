"""What a playlist is asked to be, and which tracks that allows."""

import json
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tunekin.errors import TunekinError
from tunekin.library.browsing import showing
from tunekin.library.core import Library, Query
from tunekin.library.records import Floats, IdList, Track, several, tag_key
from tunekin.library.schema import PRESENT
from tunekin.library.scores import tag_scores
from tunekin.library.snapshot import Snapshot

Range = tuple[float, float]
"""Both ends are included, and may be infinite."""

DEFAULT_COUNT, MAX_COUNT = 25, 1000
_USUAL_LENGTH = (60.0, 900.0)  # seconds
_KEY = re.compile(r"([a-g])(#|sharp|b|flat)?(?:(m|min|minor)|maj|major)?")
_WHEEL = re.compile(r"0?([1-9]|1[0-2])([abmd])")


@dataclass(frozen=True)
class Rules:
    """With neither `count` nor `minutes` a playlist has 25 tracks; with both, the first reached."""

    count: int | None = None
    minutes: float | None = None
    tags: Sequence[str] = ()
    """Tracks that show all of these come first."""
    without: Sequence[str] = ()
    """Tracks that show any of these are left out."""
    away: Sequence[Query] = ()
    """These tracks are left out, and those near them come last."""
    bpm: Range | None = None
    keys: Sequence[str] = ()
    years: Range | None = None
    seconds: Range | None = None
    """A track's length. By default 1 to 15 minutes, widened to hold tracks like the seeds."""
    artist_gap: int = 2
    """How many tracks play before an artist may return, as long as there are others."""
    among: IdList | None = None
    """The ids of the only tracks that may play, beside the seeds."""

    def __post_init__(self) -> None:
        if self.count is not None and not 1 <= self.count <= MAX_COUNT:
            raise TunekinError(f"A playlist has 1 to {MAX_COUNT} tracks; ask for such a number.")
        if self.minutes is not None and not 0 < self.minutes < math.inf:
            raise TunekinError("A playlist lasts more than 0 minutes; ask for such a time.")
        for name in ("tags", "without", "away", "keys"):
            object.__setattr__(self, name, several(getattr(self, name)))
        for name in ("bpm", "years", "seconds"):
            if (ends := getattr(self, name)) is not None and np.shape(ends) != (2,):
                raise TunekinError(f"{name} is a range; give its two ends, as in (120, 130).")
        if set(map(tag_key, self.tags)) & set(map(tag_key, self.without)):
            raise TunekinError("A tag is both asked for and left out; choose one.")

    @property
    def most_tracks(self) -> int:
        return self.count or (MAX_COUNT if self.minutes else DEFAULT_COUNT)

    def share(self, count: int, seconds: float) -> float:
        """How much of the playlist this many tracks, lasting this long, make up."""
        return max(count / self.most_tracks, seconds / (60 * (self.minutes or math.inf)))


def parse_key(text: str) -> tuple[int, bool] | None:
    """The tonic (C is 0) and whether it is minor, from "F#m", "Gb minor", "11A" or "4m"."""
    plain = unicodedata.normalize("NFKC", text).lower().replace("♯", "#").replace("♭", "b")
    plain = re.sub(r"[\s-]", "", plain)
    if name := _KEY.fullmatch(plain):
        accidental = {"#": 1, "sharp": 1, "b": -1, "flat": -1, None: 0}[name[2]]
        return ("c d ef g a b".index(name[1]) + accidental) % 12, bool(name[3])
    if wheel := _WHEEL.fullmatch(plain):
        # Each step is a fifth. C major and A minor are 8B and 8A (Camelot), 1d and 1m (Open Key).
        fifths, minor = int(wheel[1]) - (8 if wheel[2] in "ab" else 1), wheel[2] in "am"
        return (7 * fifths + 9 * minor) % 12, minor
    return None


def penalties(library: Library, snapshot: Snapshot, rules: Rules, seeds: Sequence[Track]) -> Floats:
    """For each row of the matrices: 0 if the track fits, 1 to 2 for each wanted tag that it
    lacks, and infinity if it may not play."""
    result = np.full(snapshot.rows, np.inf, np.float32)
    result[_filtered(library, snapshot, rules, seeds)] = 0
    if rules.among is not None:
        result[~np.isin(np.arange(snapshot.rows), rules.among)] = np.inf
    for tag in (*rules.tags, *rules.without):
        scores = tag_scores(library, snapshot, tag)
        shown = showing(snapshot, tag, scores)
        result += np.where(shown, np.inf, 0) if tag in rules.without else ~shown * (2 - scores)
    return result


def _filtered(
    library: Library, snapshot: Snapshot, rules: Rules, seeds: Sequence[Track]
) -> list[int]:
    """The tracks whose length, and whose own tags, pass the filters."""
    lengths = [*_USUAL_LENGTH, *(seed.duration * factor for seed in seeds for factor in (0.5, 2))]
    ranges = {
        "duration": rules.seconds or (min(lengths), max(lengths)),
        "round(bpm)": rules.bpm,
        "year": rules.years,
    }
    where = "".join(f" AND {name} BETWEEN ? AND ?" for name, ends in ranges.items() if ends)
    values: list[object] = [end for ends in ranges.values() if ends for end in ends]
    if rules.keys:
        wanted = {parse_key(key): key for key in rules.keys}
        if None in wanted:
            raise TunekinError(f'"{wanted[None]}" is not a key; write one like C, F#m or 8A.')
        spellings = library.db.execute("SELECT DISTINCT key FROM tracks")
        where += " AND key IN (SELECT value FROM json_each(?))"
        values.append(json.dumps([key for (key,) in spellings if parse_key(key) in wanted]))
    sql = f"SELECT id FROM tracks NOT INDEXED WHERE state = {PRESENT} AND id < ?{where}"
    return [row for (row,) in library.db.execute(sql, snapshot.rows, *values)]
