"""What a person gave: labels, answers, triplets and the undo log. Nothing can compute it again.

It has a database of its own and names tracks by `Track.audio`, so it outlives moves, rescans,
`forget` and the loss of everything else in the library's folder.
"""

import json
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tunekin.errors import TunekinError
from tunekin.library import schema
from tunekin.library.database import Database
from tunekin.library.records import tag_key

Verdict = Literal["given", "confirmed", "rejected"]


@dataclass(frozen=True, slots=True)
class Label:
    """A "given" label only feeds training; a confirmed or rejected one also outranks the model."""

    audio: str
    tag: str
    verdict: Verdict = "given"
    source: str = ""
    """The table, folder or playlist that gave it. Corrections have none."""
    time: float = field(default_factory=time.time)


@dataclass(frozen=True, slots=True)
class Answer:
    """Of three tracks, `odd` was the odd one out."""

    first: str
    second: str
    odd: str
    time: float = field(default_factory=time.time)
    id: int = 0


class Triplet(NamedTuple):
    anchor: str
    closer: str
    farther: str
    weight: float = 1.0
    source: str = ""


@dataclass(frozen=True, slots=True)
class Write:
    """One file's fields before and after `write-tags`."""

    audio: str
    path: Path
    before: dict[str, Any]
    after: dict[str, Any]
    time: float = field(default_factory=time.time)
    id: int = 0


class Owner:
    """Each method that changes something is one transaction."""

    def __init__(self, path: Path) -> None:
        self.db = Database(path, schema.OWNER, "restore it from a backup")

    def counts(self) -> dict[str, int]:
        tables = ("labels", "answers", "triplets", "writes")
        return {table: self.db.value(f"SELECT count(*) FROM {table}") for table in tables}

    def labels(self) -> list[Label]:
        """Every label, oldest first."""
        return self._labels("1")

    def corrections(self, *, tag: str | None = None, audio: str | None = None) -> list[Label]:
        """The confirmed and rejected labels, oldest first: all, of one tag, or of one track."""
        wanted = {"key": tag and tag_key(tag), "audio": audio}
        given = {column: value for column, value in wanted.items() if value is not None}
        where = "".join(f" AND {column} = ?" for column in given)
        return self._labels(f"verdict != 'given'{where}", *given.values())

    def _labels(self, where: str, *parameters: str) -> list[Label]:
        sql = f"SELECT audio, tag, verdict, source, time FROM labels WHERE {where} ORDER BY time"
        return [Label(*row) for row in self.db.execute(sql, *parameters)]

    def add_labels(self, labels: Iterable[Label], *, replacing: str | None = None) -> None:
        """Stores labels; of two for one track, tag and source, the newer stands.

        `replacing` names a source that is being read anew, whose earlier labels these replace.
        """
        rows = [
            (one.audio, tag_key(one.tag), one.tag.strip(), one.verdict, one.source, one.time)
            for one in labels
        ]
        if not all(row[1] for row in rows):
            raise TunekinError("A tag needs a name; give it one.")
        with self.db.transaction() as db:
            db.execute("DELETE FROM labels WHERE source = ? AND verdict = 'given'", (replacing,))
            db.executemany(
                "INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (audio, key, source) DO "
                "UPDATE SET tag = excluded.tag, verdict = excluded.verdict, time = excluded.time "
                "WHERE excluded.time >= time",
                rows,
            )

    def remove_label(self, audio: str, tag: str, source: str = "") -> bool:
        """Whether there was such a label."""
        sql = "DELETE FROM labels WHERE audio = ? AND key = ? AND source = ?"
        with self.db.transaction() as db:
            return db.execute(sql, (audio, tag_key(tag), source)).rowcount > 0

    def answers(self) -> list[Answer]:
        """Every answer, oldest first."""
        sql = "SELECT first, second, odd, time, id FROM answers ORDER BY time, id"
        return [Answer(*row) for row in self.db.execute(sql)]

    def add_answer(self, answer: Answer) -> int:
        """Returns the answer's id. The very same answer, time included, is stored only once."""
        row = (answer.first, answer.second, answer.odd, answer.time)
        same = "SELECT id FROM answers WHERE (first, second, odd, time) = (?, ?, ?, ?)"
        with self.db.transaction() as db:
            db.execute("INSERT OR IGNORE INTO answers VALUES (NULL, ?, ?, ?, ?)", row)
            return int(self.db.value(same, *row))

    def remove_answer(self, answer_id: int) -> None:
        with self.db.transaction() as db:
            db.execute("DELETE FROM answers WHERE id = ?", (answer_id,))

    def triplets(self) -> list[Triplet]:
        return [Triplet(*row) for row in self.db.execute("SELECT * FROM triplets ORDER BY rowid")]

    def add_triplets(self, triplets: Iterable[Triplet], *, replacing: str | None = None) -> None:
        """Stores triplets. `replacing` names a source whose earlier triplets these replace."""
        with self.db.transaction() as db:
            db.execute("DELETE FROM triplets WHERE source = ?", (replacing,))
            db.executemany("INSERT INTO triplets VALUES (?, ?, ?, ?, ?)", triplets)

    def writes(self, audio: str | None = None) -> list[Write]:
        """The undo log, oldest first: all of it, or that of one track."""
        sql = "SELECT audio, path, before, after, time, id FROM writes"
        if audio is None:
            rows = self.db.execute(f"{sql} ORDER BY id")
        else:
            rows = self.db.execute(f"{sql} WHERE audio = ? ORDER BY id", audio)
        return [
            Write(key, Path(os.fsdecode(path)), json.loads(before), json.loads(after), *rest)
            for key, path, before, after, *rest in rows
        ]

    def add_write(self, write: Write) -> int:
        """Logs a write before it is made, and returns the entry's id."""
        fields = json.dumps(write.before), json.dumps(write.after)
        row = (write.audio, os.fsencode(write.path), *fields, write.time)
        with self.db.transaction() as db:
            return db.execute("INSERT INTO writes VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0

    def remove_write(self, write_id: int) -> None:
        with self.db.transaction() as db:
            db.execute("DELETE FROM writes WHERE id = ?", (write_id,))
