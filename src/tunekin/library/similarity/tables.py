"""Keeps a table's triplets as the owner's. Reading it again replaces what it gave before."""

from tunekin.errors import TunekinError
from tunekin.library.given import as_text, audios_by_path
from tunekin.library.names import locate
from tunekin.library.owner import Triplet
from tunekin.library.store import Store, StrPath
from tunekin.library.tables import read_triplets


def add(store: Store, path: StrPath) -> list[str]:
    """Stores an `anchor,closer,farther[,weight]` table. Returns a sentence on each row left out."""
    path, by_path = locate(path), audios_by_path(store)
    source = as_text(path)
    table = read_triplets(path, by_path)
    triplets = [
        Triplet(anchor[0], closer[0], farther[0], weight, source)
        for anchor, closer, farther, weight in table.rows
        if len(anchor) == len(closer) == len(farther) == 1
    ]
    if albums := len(table.rows) - len(triplets):
        table.unmatched.append(f"{albums:,} of the rows name a file that holds several tracks")
    # An unmatched row may be about a track that was renamed or is on an unplugged drive.
    named = [one[:3] for one in triplets] if table.unmatched else by_path.values()
    reached = {audio for audios in named for audio in audios}
    with store.owner.db.transaction():
        stored = (one for one in store.owner.triplets() if one.source == source)
        away = [one for one in stored if not reached.issuperset(one[:3])]
        store.owner.add_triplets([*away, *triplets], replacing=source)
    return table.unmatched


def drop(store: Store, path: StrPath) -> None:
    """Forgets the triplets that a table gave. Its file may be gone."""
    source, known = as_text(locate(path)), {one.source for one in store.owner.triplets()}
    if source not in known:
        tables = ", ".join(sorted(known - {""})) or "none"
        raise TunekinError(f"No triplets came from {path}; the tables are: {tables}.")
    store.owner.add_triplets([], replacing=source)
