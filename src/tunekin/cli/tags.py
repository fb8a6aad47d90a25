"""`tunekin tags`"""

from typing import Annotated

import typer

from tunekin.cli.options import TRACK_HELP, JsonOption, LibraryOption
from tunekin.cli.output import print_json, print_table, show, track_row
from tunekin.library import scores
from tunekin.library.browsing import every_tag
from tunekin.library.core import Library


def tags(
    queries: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TRACK]...", help=f"{TRACK_HELP} Or a folder. Default: all."),
    ] = None,
    every: Annotated[
        bool, typer.Option("--all", help="Show every tag, also those below their thresholds.")
    ] = False,
    timeline: Annotated[
        bool, typer.Option("--timeline", help="Show the tags along each track, reading all of it.")
    ] = False,
    listing: Annotated[
        bool, typer.Option("--list", help="List the tags that the library knows instead.")
    ] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show tracks' tags, with their scores.

    Example: tunekin tags song.mp3
    """
    if timeline and not queries:
        raise typer.BadParameter("--timeline needs a TRACK.")
    with Library(library) as opened:
        if listing:
            show([tag._asdict() for tag in every_tag(opened)], as_json)
            return
        if queries:
            tracks = [track for query in queries for track in opened.resolve_all(query)]
        else:
            tracks = opened.tracks(opened.filled().ids)
        if timeline:
            from tunekin.cli.timeline import show_timeline

            show_timeline(opened, tracks, as_json)
            return
        found = list(zip(tracks, scores.tags(opened, tracks, every=every), strict=True))
    if as_json:
        print_json([track_row(track) | {"tags": values} for track, values in found])
    elif len(found) == 1 and found[0][1]:
        print_table(("tag", "score"), list(found[0][1].items()))
    else:
        rows = [
            (track.name, [f"{tag} {score:.2f}" for tag, score in values.items()] or "(none fits)")
            for track, values in found
        ]
        print_table(("track", "tags"), rows)
