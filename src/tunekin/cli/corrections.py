"""`tunekin confirm`, `reject` and `doubts`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tunekin.cli.options import TRACK_HELP, CountOption, JsonOption, LibraryOption
from tunekin.cli.output import say, show, track_row

TagArgument = Annotated[str, typer.Argument(metavar="TAG", help="Any tag, known or new.")]
TracksArgument = Annotated[list[str], typer.Argument(metavar="TRACK...", help=TRACK_HELP)]
UndoOption = Annotated[bool, typer.Option("--undo", help="Leave it to the model again.")]


def confirm(
    tag: TagArgument,
    tracks: TracksArgument,
    undo: UndoOption = False,
    library: LibraryOption = None,
) -> None:
    """Say that a tag fits some tracks. This outranks the model, and feeds the next training.

    Example: tunekin confirm "peak time" "Techno Study 1"
    """
    _correct(library, "confirmed", tag, tracks, undo)


def reject(
    tag: TagArgument,
    tracks: TracksArgument,
    undo: UndoOption = False,
    library: LibraryOption = None,
) -> None:
    """Say that a tag does not fit some tracks. This outranks the model, and feeds training.

    Example: tunekin reject rock "Techno Study 1"
    """
    _correct(library, "rejected", tag, tracks, undo)


def doubts(
    count: CountOption = 20, library: LibraryOption = None, as_json: JsonOption = False
) -> None:
    """List the labels that the last training most doubted, to confirm or reject them.

    Example: tunekin doubts -n 5
    """
    from tunekin.library.core import Library

    with Library(library) as store:
        found = store.doubts(count)
    if not found:
        say("No label is in doubt.")
    rows = [
        {"label": doubt.tag, "score": doubt.score, "instead": doubt.instead}
        | track_row(doubt.track)
        for doubt in found
    ]
    show(rows, as_json)


def _correct(
    library: Path | None,
    verdict: Literal["confirmed", "rejected"],
    tag: str,
    queries: list[str],
    undo: bool,
) -> None:
    from tunekin.library.core import Library
    from tunekin.library.owner import Label

    with Library(library) as store:
        tracks = [store.resolve(query) for query in queries]
        if undo:
            undone = (store.undo_correction(track, tag) for track in tracks)
            states = ["left to the model" if was else "not confirmed or rejected" for was in undone]
        else:
            store.owner.add_labels([Label(track.audio, tag, verdict) for track in tracks])
            states = [verdict] * len(tracks)
    for track, state in zip(tracks, states, strict=True):
        say(f'"{tag}" is {state} on {track.name}.')
