"""`tunekin find`"""

from typing import Annotated

import typer

from tunekin.cli.options import CountOption, JsonOption, LibraryOption
from tunekin.cli.output import show, track_row
from tunekin.library.core import Library


def find(
    tags: Annotated[
        list[str] | None, typer.Argument(metavar="TAG...", help="Tags that should all fit.")
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option("--not", metavar="TAG", help="A tag that should not fit. May be repeated."),
    ] = None,
    count: CountOption = 20,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank tracks by tags.

    Example: tunekin find rock guitar --not metal
    """
    if not tags and not without:
        raise typer.BadParameter("Name at least one TAG.")
    with Library(library) as opened:
        found = opened.find(tags or [], without or [], count)
    rows = [{"score": one.score} | track_row(one.track) for one in found]
    show(rows, as_json, ("score", "artist", "title", "path"))
