"""SQLite for many threads and processes: connections, transactions, migrations and locks."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tunekin.errors import TunekinError

WAIT_SECONDS = 60


class Database:
    """One database file. Each thread has its own connection; readers never wait for a writer."""

    def __init__(self, path: Path, migrations: Sequence[str], remedy: str) -> None:
        """`remedy` says what to do if the file is damaged."""
        self.path = path
        self._local = threading.local()
        try:
            with writing(path.parent):
                self._migrate(migrations)
        except sqlite3.DatabaseError as error:
            raise TunekinError(f"{path} is damaged ({error}); {remedy}.") from error

    @property
    def _holder(self) -> "_Holder":
        local = self._local
        if not hasattr(local, "holder"):
            local.holder = _Holder(self.path)
        holder: _Holder = local.holder
        return holder

    def close(self) -> None:
        """Closes every thread's connection, once it is idle. The next use opens a new one."""
        self._local = threading.local()

    def execute(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        holder = self._holder
        cursor = holder.connection.cursor(_Cursor)
        cursor.holder = holder
        return cursor.execute(sql, parameters)

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.execute(sql, *parameters).fetchall()
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, one writer at a time. An inner transaction joins the outer one."""
        holder = self._holder
        connection = holder.connection
        if connection.in_transaction:
            yield connection
            return
        with writing(self.path.parent), connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def _migrate(self, migrations: Sequence[str]) -> None:
        version = self.value("PRAGMA user_version")
        if version > len(migrations):
            raise TunekinError(f"{self.path} was made by a newer Tunekin; upgrade to open it.")
        if version == len(migrations):
            return
        with lock(self.path.with_suffix(".lock"), "Another Tunekin is upgrading", WAIT_SECONDS):
            version = self.value("PRAGMA user_version")
            if 0 < version < len(migrations):
                with closing(sqlite3.connect(f"{self.path}.v{version}.backup")) as backup:
                    self._holder.connection.backup(backup)
            self.execute("PRAGMA journal_mode = WAL").fetchall()
            with self.transaction():
                for statement in ";".join(migrations[version:]).split(";"):
                    self.execute(statement)
                self.execute(f"PRAGMA user_version = {len(migrations)}")


class _Holder:
    """Closes a thread's connection when the thread or the database ends.

    Whatever uses the connection keeps its holder: closing it under a query crashes the process.
    """

    def __init__(self, path: Path) -> None:
        self.connection = sqlite3.connect(
            path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        self.connection.execute("PRAGMA foreign_keys = ON")
        self.connection.execute(f"PRAGMA journal_size_limit = {4 << 20}")

    def __del__(self) -> None:
        if hasattr(self, "connection"):
            self.connection.close()


class _Cursor(sqlite3.Cursor):
    holder: _Holder


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Turns a full, locked or read-only disk into an expected error."""
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise TunekinError(
            f"Cannot write to the library at {folder} ({error}); "
            "check that its disk has room and is writable, then run this again."
        ) from error


@contextmanager
def lock(path: Path, busy: str, wait: float = 0) -> Iterator[None]:
    """Excludes other threads and processes. The system frees it if its holder is killed."""
    with writing(path.parent):
        connection = sqlite3.connect(path, timeout=0, isolation_level=None)
    deadline = time.monotonic() + wait
    with closing(connection):
        with writing(path.parent):
            while not _seize(connection):
                if time.monotonic() >= deadline:
                    raise TunekinError(f"{busy} this library; try again when it has ended.")
                time.sleep(0.05)  # SQLite's own waiting would hold up Ctrl-C.
        yield


def _seize(connection: sqlite3.Connection) -> bool:
    try:
        connection.execute("PRAGMA journal_mode = OFF").fetchall()
        connection.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
