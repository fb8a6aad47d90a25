"""Matrices with one row for each track id, as bare little-endian files that readers map.

A row is written and synced before the transaction that makes its track visible commits. So a
kill leaves at most rows that nothing refers to, and adding a track costs one row.
"""

import mmap
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tunekin.library.records import Ids


class Matrix(NamedTuple):
    file: str
    dtype: str
    width: int

    @classmethod
    def like(cls, folder: Path, name: str, rows: NDArray[Any]) -> "Matrix":
        """A new file for such rows, under a name of its own. Row 0 belongs to no track."""
        matrix = cls(f"{name}-{os.urandom(4).hex()}.matrix", rows.dtype.str, rows.shape[1])
        (folder / matrix.file).touch()
        matrix.write(folder, np.zeros(1, np.int64), np.zeros((1, matrix.width)))
        return matrix

    def write(self, folder: Path, ids: Ids, rows: NDArray[Any], *, sync: bool = True) -> None:
        rows = np.ascontiguousarray(rows, self.dtype).reshape(len(ids), self.width)
        breaks = np.flatnonzero(np.diff(ids) != 1) + 1
        with (folder / self.file).open("r+b") as file:
            for first, run in zip(ids[np.r_[0, breaks]], np.split(rows, breaks), strict=True):
                file.seek(int(first) * self.width * rows.itemsize)
                file.write(run.data)
            if sync:
                file.flush()
                os.fsync(file.fileno())

    def map(self, folder: Path) -> NDArray[Any]:
        """The whole matrix, read-only. Only the rows that are used are read from disk."""
        with (folder / self.file).open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        rows = len(memory) // (self.width * np.dtype(self.dtype).itemsize)
        return np.frombuffer(memory, self.dtype, rows * self.width).reshape(rows, self.width)
