"""How the library is set up (features, models, matrices), and its arrays at one revision."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tunekin.errors import check_choice
from tunekin.library.database import Database
from tunekin.library.matrix import Matrix
from tunekin.library.records import Floats, Ids, Tag, tag_key
from tunekin.library.schema import PRESENT


@dataclass
class Setup:
    version: str = ""
    """Of the features. Every stored analysis and model belongs to this one."""
    blocks: dict[str, int] = field(default_factory=dict)
    """The width of each block, in stored order."""
    segments: dict[str, int] = field(default_factory=dict)
    """Likewise, for the blocks that are also kept for each segment."""
    vocabulary: list[Tag] = field(default_factory=list)
    matrices: dict[str, Matrix] = field(default_factory=dict)
    models: dict[str, int] = field(default_factory=lambda: {"tags": 0, "similarity": 0})
    """The number of the current model of each kind; 0 for what Tunekin ships."""
    previous: dict[str, int] = field(default_factory=dict)

    def dumps(self) -> str:
        return json.dumps(vars(self))

    @classmethod
    def loads(cls, text: str | None) -> "Setup":
        setup = cls(**json.loads(text or "{}"))
        setup.vocabulary = [Tag(*tag) for tag in setup.vocabulary]
        setup.matrices = {name: Matrix(*matrix) for name, matrix in setup.matrices.items()}
        return setup


def columns(widths: dict[str, int], name: str) -> slice:
    """Where one block lies in a row of blocks."""
    check_choice("block", name, widths)
    start = sum(list(widths.values())[: list(widths).index(name)])
    return slice(start, start + widths[name])


def tag_columns(tags: Iterable[Tag]) -> dict[str, int]:
    return {tag_key(tag.name): column for column, tag in enumerate(tags)}


class Sizes(NamedTuple):
    """What the search for neighbours needs to know of the vectors, beside their codes."""

    squares: Floats
    """Each rounded vector's squared length; infinite where no present track has the row."""
    steps: Floats
    """What a unit of each row's code is worth."""
    errors: Floats
    """How far rounding moved each vector."""
    largest_square: float
    largest_error: float


class Snapshot:
    """Stays whole and usable while a scan or a training moves the library on."""

    def __init__(self, db: Database, folder: Path) -> None:
        self._db = db
        [(self.revision, text)] = db.execute("SELECT revision, setup FROM state")
        self.setup = Setup.loads(text)
        mapped = {name: matrix.map(folder) for name, matrix in self.setup.matrices.items()}
        self.rows = min(map(len, mapped.values()), default=0)
        self._arrays = {name: array[: self.rows] for name, array in mapped.items()}

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name]

    @cached_property
    def ids(self) -> Ids:
        """Of the present tracks, ascending."""
        # One string is several times faster to fetch than a tuple for each track.
        text = self._db.value(
            "SELECT group_concat(id) FROM tracks INDEXED BY tracks_by_state "
            f"WHERE state = {PRESENT} AND id < ?",
            self.rows,
        )
        ids = np.sort(np.fromstring(text or "", np.int64, sep=","), kind="stable")
        ids.flags.writeable = False
        return ids

    @cached_property
    def absent(self) -> Ids:
        """The rows that belong to no present track."""
        absent = np.ones(self.rows, bool)
        absent[self.ids] = False
        return np.flatnonzero(absent)

    @cached_property
    def sizes(self) -> Sizes:
        sizes = self["sizes"].T.copy()
        sizes[:, self.absent] = 0
        square, _, error = sizes.max(axis=1).tolist()
        sizes[0, self.absent] = np.inf
        return Sizes(sizes[0], sizes[1], sizes[2], square, error)

    @cached_property
    def tag_columns(self) -> dict[str, int]:
        return tag_columns(self.setup.vocabulary)
