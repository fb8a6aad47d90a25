"""`tunekin features`"""

from pathlib import Path
from typing import Annotated

import typer

from tunekin.cli.options import JobsOption, JsonOption, LibraryOption
from tunekin.cli.output import counted, print_json, progress_bar, safe, say


def features(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    output: Annotated[
        Path,
        typer.Option("-o", "--output", metavar="FILE", help="A .npz, .csv or .json file to write."),
    ],
    blocks: Annotated[
        list[str] | None,
        typer.Option("--block", metavar="NAME", help="A block to keep; repeatable. Default: all."),
    ] = None,
    whole: Annotated[
        bool, typer.Option("--whole", help="Read all of each file, not a sample of its segments.")
    ] = False,
    jobs: JobsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write feature blocks with their column names, a row for each file. No library is used.

    Example: tunekin features *.flac --block aggregate -o features.csv
    """
    from tunekin.library.extraction import extract

    with progress_bar() as progress:
        count, skipped = extract(
            files, output, blocks or (), whole=whole, jobs=jobs, progress=progress
        )
    for file in skipped:
        say(safe(f"Skipped {file.path}: {file.reason}."))
    if as_json:
        print_json({"output": output, "files": count, "skipped": skipped})
    else:
        print(f"Wrote the features of {counted(count, 'file')} to {safe(output)}.")
