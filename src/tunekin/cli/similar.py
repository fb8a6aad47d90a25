"""`tunekin similar`"""

from typing import Annotated

import typer

from tunekin.cli.options import TRACK_HELP, CountOption, JsonOption, LibraryOption
from tunekin.cli.output import say, show, track_row
from tunekin.library.core import Library


def similar(
    words: Annotated[list[str], typer.Argument(metavar="TRACK", help=TRACK_HELP)],
    count: CountOption = 10,
    other_artists: Annotated[
        bool, typer.Option("--other-artists", help="Leave out the track's own artist.")
    ] = False,
    explain: Annotated[
        bool, typer.Option("--why", help="Say what each has in common with the track.")
    ] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the nearest tracks, in order of distance. Copies of one recording share a row.

    Example: tunekin similar "kind of blue" -n 5 --other-artists
    """
    with Library(library) as opened:
        track = opened.resolve(" ".join(words))
        matches = opened.similar(track, count, other_artists=other_artists, merge_copies=True)
        rows = [
            {"distance": match.distance}
            | track_row(match.track)
            | {"copies": [copy.path for copy in match.copies]}
            for match in matches
        ]
        if explain and matches:
            reasons = opened.why(track, [match.track for match in matches])
            rows = [row | {"why": reason.text} for row, reason in zip(rows, reasons, strict=True)]
    if not matches:
        say("The library holds no other track to list; scan more music.")
    show(rows, as_json, ("distance", "artist", "title", "why", "path", "copies"))
