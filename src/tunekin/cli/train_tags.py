"""`tunekin train tags`."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tunekin.cli.options import JsonOption, LibraryOption
from tunekin.cli.output import progress_bar, say, show

if TYPE_CHECKING:
    from tunekin.library.tagging.report import TagReport

_LISTED = 10


class Choice(StrEnum):
    BEST = "best"
    PAPER = "paper"


def train_tags(
    labels: Annotated[
        list[Path] | None,
        typer.Option(metavar="CSV", help="A table with the columns path and tags."),
    ] = None,
    folders: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Each folder directly inside DIR names a tag."),
    ] = None,
    playlist: Annotated[
        list[Path] | None,
        typer.Option(metavar="M3U", help="Examples of one tag, which is named like the file."),
    ] = None,
    drop: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Forget the labels from this table, folder or playlist."),
    ] = None,
    file_tags: Annotated[
        bool | None,
        typer.Option(help="Learn the files' genres and moods. Default: unless you gave a table."),
    ] = None,
    model: Annotated[
        Choice, typer.Option(help="Whatever validates best, or the 2008 paper's system.")
    ] = Choice.BEST,
    back: Annotated[
        bool, typer.Option("--back", help="Train nothing, and go back to the tagger before.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Seeds folds and weights.")] = 0,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn your own tags from the files' tags, a table, folder names or playlists.

    Labels are kept, so each training builds on all that you have given. The options that name
    them can be repeated.

    Example: tunekin train tags --playlist "Sunday morning.m3u8"
    """
    from tunekin.library.core import Library
    from tunekin.library.tagging import sources

    if back and (labels or folders or playlist or drop):
        raise typer.BadParameter("--back takes no labels; give them in a run of their own.")
    with Library(library) as store, progress_bar() as progress:
        if back:
            store.go_back("tags", progress)
            say("Went back to the tagger before.")
            return
        read = [sources.read_table(store, path) for path in labels or ()]
        read += [sources.read_folders(store, path) for path in folders or ()]
        read += [sources.read_playlist(store, path) for path in playlist or ()]
        for source in read:
            if source.unmatched:
                _say_some(f"Matched no track, in {source.name}", source.unmatched)
        sources.keep(store, read)
        for path in drop or ():
            sources.drop(store, path)
            say(f"Forgot the labels from {path}.")
        from tunekin.library.tagging import training

        report = training.train_tags(
            store, model=model.value, file_tags=file_tags, random_state=seed, progress=progress
        )
    _show_report(report, as_json)


def _show_report(report: "TagReport", as_json: bool) -> None:
    held_out = "artists" if report.by_artist else "tracks (there is only one artist)"
    say(f"Learned from {report.tracks:,} tracks: {report.model}.")
    say(f"The scores are on {held_out} held out in turn. An auc of 0.5 is guessing, 1 is perfect.")
    show([asdict(result) for result in report.tags], as_json)
    if len(report.compared) > 1:
        _say_some("Mean auc", [f"{auc:.3f} {name}" for name, auc in report.compared.items()])
    by_reason: dict[str, list[str]] = {}
    for tag, reason in report.left_out.items():
        by_reason.setdefault(reason, []).append(tag)
    for reason, tags in by_reason.items():
        say(f"Left out ({reason}): {', '.join(tags)}")


def _say_some(heading: str, lines: list[str]) -> None:
    more = [f"and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
    say("\n  ".join([f"{heading}:", *lines[:_LISTED], *more]))
