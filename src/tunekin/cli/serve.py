"""`tunekin serve`"""

import os
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from tunekin.cli.options import LibraryOption
from tunekin.cli.output import say
from tunekin.errors import TunekinError


def serve(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[DIR]...", help="Music to scan while the page is in use."),
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 takes any free one.")
    ] = 8440,
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="Listen here. Past loopback, the printed link holds a token."
        ),
    ] = "127.0.0.1",
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-host", metavar="NAME", help="Also answer to this name, as behind a proxy."
        ),
    ] = None,
    browser: Annotated[
        bool, typer.Option(help="Open the page in your browser, when run from a terminal.")
    ] = True,
    library: LibraryOption = None,
) -> None:
    """Open the web page: listen, explore, and teach Tunekin your ear.

    Example: tunekin serve ~/Music
    """
    from tunekin.library.core import Library
    from tunekin.library.files import expanded
    from tunekin.web.server import Server

    for folder in folders or ():
        if not expanded(folder).exists():
            raise TunekinError(f"There is no folder {folder}; check the path.")
    with Library(library) as opened, suppress(KeyboardInterrupt):
        server = Server(opened, host, port, names or ())
        say("Tunekin is ready at this address. Ctrl-C stops it.")
        print(server.url, flush=True)
        if server.access.token:
            say("Whoever has this link can hear your music and change your labels and answers.")
        elif browser and sys.stdout.isatty() and _has_desktop():
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.run(folders or ())


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ))
