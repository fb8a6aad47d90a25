"""What listening found, kept for as long as the files stay as they are."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from tunekin import __version__
from tunekin.library.database import Database
from tunekin.library.records import Track

Relation = Literal["same file", "identical", "same recording", "shortened", "altered"]
RELATIONS: tuple[Relation, ...] = get_args(Relation)
"""From the closest to the loosest."""
SAME = RELATIONS[:3]

_SCHEMA = ("CREATE TABLE verdicts (cluster TEXT PRIMARY KEY, links TEXT NOT NULL)",)


class Heard(NamedTuple):
    """How a track stands to a reference."""

    relation: Relation
    offset: float = 0.0
    """Seconds by which its music comes later."""
    differs: float = 0.0
    """Seconds of music that are changed, added or lacking."""


@dataclass(frozen=True)
class Cluster:
    """Tracks that candidate pairs connect, the fullest first. A pair is two places in them."""

    tracks: list[Track]
    pairs: list[tuple[int, int]]
    stamps: list[int]

    @cached_property
    def key(self) -> str:
        files = [(bytes(track.path), track.span) for track in self.tracks]
        described = ascii((__version__, files, self.pairs, self.stamps))
        return hashlib.sha256(described.encode()).hexdigest()


class Verdict(NamedTuple):
    links: list[tuple[int, int, Heard]]  # the reference's place, and the track's
    unread: dict[int, str]  # by place, why a track could not be heard


class Verdicts:
    def __init__(self, path: Path) -> None:
        self.db = Database(path, _SCHEMA, "delete it, and it is made again")
        self.db.execute("PRAGMA synchronous = NORMAL")  # A power cut may cost the last verdicts.

    def get(self, cluster: Cluster) -> Verdict | None:
        text = self.db.value("SELECT links FROM verdicts WHERE cluster = ?", cluster.key)
        if text is None:
            return None
        return Verdict([(a, b, Heard(*heard)) for a, b, heard in json.loads(text)], {})

    def put(self, cluster: Cluster, verdict: Verdict) -> None:
        if not verdict.unread:
            with self.db.transaction() as db:
                row = cluster.key, json.dumps(verdict.links)
                db.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", row)

    def keep_only(self, clusters: Collection[Cluster]) -> None:
        sql = "DELETE FROM verdicts WHERE cluster NOT IN (SELECT value FROM json_each(?))"
        with self.db.transaction() as db:
            db.execute(sql, [json.dumps([cluster.key for cluster in clusters])])
