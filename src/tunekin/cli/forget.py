"""`tunekin forget`"""

from pathlib import Path
from typing import Annotated

import typer

from tunekin.cli.options import JsonOption, LibraryOption
from tunekin.cli.output import counted, print_json
from tunekin.library.core import Library


def forget(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take tracks or folders out of the library. The files, labels and answers stay.

    They come back only when a scan names them, or a new folder above them.

    Example: tunekin forget ~/Music/Podcasts
    """
    with Library(library) as opened:
        count = opened.forget(*paths)
    if as_json:
        print_json({"forgotten": count})
    else:
        print(f"Forgot {counted(count, 'track')}. No file was touched.")
