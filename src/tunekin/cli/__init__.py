"""The command line. Only the module of the command that runs is imported."""

import gc
import io
import os
import sqlite3
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Annotated

import typer

from tunekin import __version__
from tunekin.cli.output import say
from tunekin.errors import TunekinError

# Each command's words, and its "module:function" in this package. A module may give Typer's
# context settings as SETTINGS.
COMMANDS = {
    "demo": "demo:demo",
    "scan": "scan:scan",
    "status": "status:status",
    "tags": "tags:tags",
    "find": "find:find",
    "similar": "similar:similar",
    "playlist": "playlist:playlist",
    "duplicates": "duplicates:duplicates",
    "train tags": "train_tags:train_tags",
    "train similarity": "train_similarity:train_similarity",
    "confirm": "corrections:confirm",
    "reject": "corrections:reject",
    "doubts": "corrections:doubts",
    "mirex": "mirex:mirex",
    "forget": "forget:forget",
    "write-tags": "write_tags:write_tags",
    "export": "exchange:export",
    "import": "exchange:import_",
    "serve": "serve:serve",
    "features": "features:features",
    "reproduce": "reproduce:reproduce",
}
GROUPS = {"train": "Learn your own tags, or your own sense of what sounds alike."}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"tunekin {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Tags a music folder, finds what sounds alike, and learns its owner's ear.

    Start with `tunekin scan ~/Music`, or try `tunekin demo`.
    """


def build(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """The application, with the named commands."""
    app = typer.Typer(
        callback=_root,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    groups = {"": app}
    for name in names:
        group, _, word = name.rpartition(" ")
        if group not in groups:
            groups[group] = typer.Typer(help=GROUPS[group], no_args_is_help=True)
            app.add_typer(groups[group], name=group)
        home, function = COMMANDS[name].split(":")
        module = import_module(f"{__name__}.{home}")
        settings = getattr(module, "SETTINGS", None)
        groups[group].command(word, context_settings=settings)(getattr(module, function))
    return app


def run(arguments: Sequence[str]) -> int:
    """Runs one command, and returns its exit status."""
    words, leading = list(arguments), list[str]()
    while words and words[0].partition("=")[0] in ("--library", "--json"):
        count = 2 if words[0] == "--library" else 1
        leading, words = leading + words[:count], words[count:]
    named = [name for name in COMMANDS if words[: name.count(" ") + 1] == name.split()]
    at = named[0].count(" ") + 1 if named else len(words)
    try:
        build(named or COMMANDS)([*words[:at], *leading, *words[at:]], prog_name="tunekin")
    except SystemExit as stop:
        return int(stop.code or 0)
    except (TunekinError, OSError) as error:
        say(f"Error: {error}")
        return 1
    except sqlite3.DatabaseError as error:
        say(f"Error: The library cannot be read ({error}); check its disk, or restore a backup.")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def main() -> None:
    # Starting BLAS's threads takes longer than a query, and idle ones spin beside a scan's workers.
    if {"train", "mirex", "reproduce", "duplicates", "serve"}.isdisjoint(sys.argv[1:5]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # Searching the imported modules for garbage, now and at exit, would take a quarter of a query.
    gc.set_threshold(50_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
