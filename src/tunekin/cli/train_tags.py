"""`tunekin train tags`."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tunekin.cli.options import JsonOption, LibraryOption
from tunekin.cli.output import print_json, progress_bar, say, say_some, show
from tunekin.errors import TooFewExamplesError

if TYPE_CHECKING:
    from tunekin.library.tagging.report import TagReport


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
    reset: Annotated[
        bool, typer.Option("--reset", help="Train nothing, and use the starter tags alone.")
    ] = False,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seeds folds and weights.")
    ] = 0,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn your own tags from the files' tags, a table, folder names or playlists.

    Labels are kept, so each training builds on all that you have given. The options that name
    them can be repeated.

    Example: tunekin train tags --playlist "Sunday morning.m3u8"
    """
    from tunekin.library.core import Library

    if back + reset + bool(labels or folders or playlist or drop) > 1:
        raise typer.BadParameter("--back and --reset train nothing; give each alone.")
    report = None
    with Library(library) as store, progress_bar() as progress:
        if unmatched := store.add_labels(labels or (), folders or (), playlist or ()):
            say_some("These match no track, and were left out", unmatched)
        for path in drop or ():
            store.drop_labels(path)
            say(f"Forgot the labels from {path}.")
        if back:
            store.go_back("tags", progress)
        elif reset:
            store.adopt("tags", None, progress)
        else:
            try:
                report = store.train_tags(
                    model.value, file_tags=file_tags, seed=seed, progress=progress
                )
            except TooFewExamplesError:
                if not drop:
                    raise
                say("Too few labels are left to learn from.")
                store.adopt("tags", None, progress)
        tagger = store.model("tags")
    if report:
        _show_report(report, as_json)
        return
    say(f"Now using {'the tagger before' if tagger else 'the starter tags alone'}.")
    if as_json:
        print_json(tagger.meta["tags"] if tagger else [])


def _show_report(report: "TagReport", as_json: bool) -> None:
    say(f"Learned from {report.tracks:,} tracks: {report.model}.")
    if report.by_artist:
        say("The scores are on artists held out in turn.")
    else:
        say(
            "The scores are on tracks held out in turn. With no artists to go by, they may flatter."
        )
    say("An auc of 0.5 is guessing, 1 is perfect.")
    show([asdict(result) for result in report.tags], as_json)
    if len(report.compared) > 1:
        say_some("Mean auc", [f"{auc:.3f} {name}" for name, auc in report.compared.items()])
    by_reason: dict[str, list[str]] = {}
    for tag, reason in report.left_out.items():
        by_reason.setdefault(reason, []).append(tag)
    for reason, tags in by_reason.items():
        say(f"Left out ({reason}): {', '.join(tags)}")
