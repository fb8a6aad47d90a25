"""`tunekin write-tags`"""

from typing import Annotated

import typer

from tunekin.cli.options import JsonOption, LibraryOption
from tunekin.cli.output import counted, print_json, progress_bar, safe, say, show


def write_tags(
    tracks: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TRACK|DIR]...", help="Default: the whole library."),
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Write to the files.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also overwrite fields that hold something.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back what was written.")] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Preview, write or take back the predicted tags in the music files.

    Example: tunekin write-tags ~/Music/New --apply
    """
    from tunekin.library.core import Library

    if undo and replace:
        raise typer.BadParameter("--undo leaves later edits as they are; leave out --replace.")
    with Library(library) as opened, progress_bar() as progress:
        if undo:
            changes = opened.undo_tags(*tracks or (), progress=progress)
        else:
            changes = opened.write_tags(
                *tracks or (), apply=apply, replace=replace, progress=progress
            )
    if as_json:
        print_json(changes)
    else:
        rows = [
            {"field": name, "before": change.before[name], "after": values, "path": change.path}
            for change in changes
            for name, values in change.after.items()
        ]
        show(rows, as_json)
    skipped = [change for change in changes if change.skipped]
    for change in skipped:
        say(safe(f"Left {change.path} alone: {change.skipped.removesuffix('.')}."))
    count = len(changes) - len(skipped)
    files = counted(count, "file")
    if undo:
        say(f"Restored {files}.")
    elif apply:
        say(f"Wrote {files}." + " `tunekin write-tags --undo` takes it back." * bool(count))
    else:
        say(f"{files} would change." + " Add --apply to write." * bool(count))
    if (apply or undo) and skipped and not count:
        raise typer.Exit(1)
