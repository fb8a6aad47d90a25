"""The two databases' tables, as lists of migrations. A database's version is how many have run.

A new database runs them all, so it cannot differ from a migrated one.
"""

PRESENT, MISSING, OUTDATED, REPLACED = range(4)
"""A track's state: in use; its file is gone; analysed by another version; its path now holds
other audio (kept until the scan ends, since its own audio may turn up under a new name)."""

COMPUTED = (
    """
    CREATE TABLE state (revision INTEGER NOT NULL, setup TEXT);
    INSERT INTO state VALUES (0, NULL);
    CREATE TABLE folders (path BLOB PRIMARY KEY, whole INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE forgotten (path BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE tracks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        state INTEGER NOT NULL,
        path BLOB NOT NULL,
        stamp INTEGER NOT NULL,
        audio TEXT NOT NULL,
        whole INTEGER NOT NULL,
        revision INTEGER NOT NULL,
        duration REAL NOT NULL,
        start REAL,
        stop REAL,
        artist TEXT NOT NULL,
        title TEXT NOT NULL,
        album TEXT NOT NULL,
        genres TEXT NOT NULL,
        moods TEXT NOT NULL,
        bpm REAL,
        key TEXT NOT NULL,
        year INTEGER,
        words TEXT NOT NULL
    );
    CREATE INDEX tracks_by_path ON tracks (path, state, stamp, whole);
    CREATE INDEX tracks_by_audio ON tracks (audio);
    CREATE INDEX tracks_by_state ON tracks (state);
    CREATE INDEX tracks_by_words ON tracks (state, words);
    CREATE TABLE segments (
        track INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE,
        starts BLOB NOT NULL,
        features BLOB NOT NULL
    );
    CREATE TABLE skipped (
        path BLOB PRIMARY KEY,
        stamp INTEGER NOT NULL,
        reason TEXT NOT NULL,
        retry INTEGER NOT NULL,
        version TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE models (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        created REAL NOT NULL,
        tagger INTEGER NOT NULL,
        meta TEXT NOT NULL,
        arrays BLOB NOT NULL
    )
    """,
)

OWNER = (
    """
    CREATE TABLE labels (
        audio TEXT NOT NULL,
        key TEXT NOT NULL,
        tag TEXT NOT NULL,
        verdict TEXT NOT NULL CHECK (verdict IN ('given', 'confirmed', 'rejected')),
        source TEXT NOT NULL,
        time REAL NOT NULL,
        PRIMARY KEY (audio, key, source)
    ) WITHOUT ROWID;
    CREATE INDEX corrections ON labels (key, time) WHERE verdict != 'given';
    CREATE TABLE answers (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        first TEXT NOT NULL,
        second TEXT NOT NULL,
        odd TEXT NOT NULL,
        time REAL NOT NULL,
        UNIQUE (first, second, odd, time)
    );
    CREATE TABLE triplets (
        anchor TEXT NOT NULL,
        closer TEXT NOT NULL,
        farther TEXT NOT NULL,
        weight REAL NOT NULL,
        source TEXT NOT NULL
    );
    CREATE TABLE writes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        audio TEXT NOT NULL,
        path BLOB NOT NULL,
        before TEXT NOT NULL,
        after TEXT NOT NULL,
        time REAL NOT NULL
    );
    CREATE INDEX writes_by_audio ON writes (audio)
    """,
)
