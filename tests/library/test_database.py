import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tunekin import Library
from tunekin.errors import TunekinError
from tunekin.library.database import Database, lock

FIRST = "CREATE TABLE notes (text); INSERT INTO notes VALUES ('precious')"
SECOND = "ALTER TABLE notes ADD COLUMN time; UPDATE notes SET text = upper(text)"


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


def made(path, *migrations):
    Database(path, migrations, "restore it").close()
    return dump(path)


def test_a_migration_follows_a_backup_and_equals_a_fresh_database(tmp_path):
    old = made(tmp_path / "a.db", FIRST)
    assert made(tmp_path / "a.db", FIRST, SECOND) == made(tmp_path / "b.db", FIRST, SECOND) != old
    [backup] = tmp_path.glob("*.backup")
    assert dump(backup) == old


def test_migrations_that_fail_midway_change_nothing(tmp_path):
    old = made(tmp_path / "a.db", FIRST)
    with pytest.raises(TunekinError):
        made(tmp_path / "a.db", FIRST, SECOND, "DROP TABLE notes; DROP TABLE notes")
    assert dump(tmp_path / "a.db") == old


def test_many_may_create_a_library_at_once(tmp_path):
    def tracks(number):
        with Library(tmp_path / str(number // 4)) as library:
            return len(library)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tracks, range(20))) == [0] * 20


@pytest.mark.parametrize("name", ["owner.db", "computed.db"])
def test_a_newer_library_is_refused_unharmed(library, name):
    library.close()
    with closing(sqlite3.connect(library.folder / name)) as db:
        db.execute("PRAGMA user_version = 999")
    before = {path: path.read_bytes() for path in library.folder.iterdir()}
    with pytest.raises(TunekinError, match="newer Tunekin"):
        Library(library.folder)
    assert {path: path.read_bytes() for path in before} == before


def test_a_damaged_database_names_its_remedy(library):
    library.close()
    (library.folder / "computed.db").write_bytes(b"?" * 4096)
    with pytest.raises(TunekinError, match="delete it and scan again"):
        Library(library.folder)


def test_a_lock_excludes_until_it_is_left(tmp_path):
    path = tmp_path / "a.lock"
    with lock(path, ""), pytest.raises(TunekinError, match="Busy"), lock(path, "Busy", wait=0.1):
        pass
    with lock(path, ""):
        pass


def test_closing_spares_a_query_that_is_under_way_and_then_releases_the_file(library):
    rows = library.db.execute("SELECT id FROM tracks")
    connection = rows.connection
    library.close()
    assert len(rows.fetchall()) == 24
    del rows
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        connection.execute("SELECT 1")
