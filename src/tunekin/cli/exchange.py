"""`tunekin export` and `tunekin import`"""

from pathlib import Path
from typing import Annotated

import typer

from tunekin.cli.options import JsonOption, LibraryOption
from tunekin.cli.output import print_json, progress_bar, say, say_some, show


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write to.")],
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier export.")] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Save your labels, answers and triplets, and every track's tags and vector, as CSV and NumPy.

    Example: tunekin export backup
    """
    from tunekin.library.core import Library

    with Library(library) as opened, progress_bar() as progress:
        counts = opened.export(folder, force=force, progress=progress)
    show([{"file": folder / name, "rows": rows} for name, rows in counts.items()], as_json)


def import_(
    source: Annotated[
        Path, typer.Argument(metavar="DIR|CSV", help="An exported folder, or one of its tables.")
    ],
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add exported labels, answers and triplets to this library.

    Example: tunekin import backup
    """
    from tunekin.library.core import Library

    with Library(library) as opened:
        added = opened.import_(source)
    if as_json:
        print_json(added)
    else:
        print(f"Added {added.labels} labels, {added.answers} answers, {added.triplets} triplets.")
    if added.unmatched:
        say_some("Matched no track", added.unmatched)
    if added.waiting:
        say(f"{added.waiting} of their tracks are not here; they will count once scanned.")
    if added.labels or added.answers or added.triplets:
        say("To learn from them: tunekin train tags, tunekin train similarity")
