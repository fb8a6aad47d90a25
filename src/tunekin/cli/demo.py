"""`tunekin demo`"""

import shlex
import tempfile
from contextlib import ExitStack, chdir
from pathlib import Path
from typing import Annotated

import typer

from tunekin.cli.output import say
from tunekin.errors import TunekinError

_SEED, _END = "music/techno/Techno Study 1.flac", "music/ambient/Ambient Study 1.flac"
_STEPS = (
    ("Listen to the folder.", ["scan", "music"]),
    ("Tags and neighbours need no training.", ["tags", _SEED]),
    ("", ["similar", _SEED, "-n", "4"]),
    ("Learn the genre and mood tags that the files hold.", ["train", "tags"]),
    ("", ["find", "calm", "--not", "ambient", "-n", "4"]),
    (
        "Learn from a simulated listener, to whom tracks of one mood are alike.",
        ["train", "similarity", "--triplets", "triplets.csv"],
    ),
    (
        "Go from one track to another.",
        ["playlist", _SEED, "--to", _END, "-n", "6", "-o", "path.m3u8"],
    ),
)


def demo(
    keep: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Work in this new folder, and keep what is made."),
    ] = None,
) -> None:
    """Compose a small synthetic collection, and run the main job on it in a scratch library.

    Example: tunekin demo --keep demo
    """
    from tunekin.cli import run

    if keep and keep.exists() and any(keep.iterdir()):
        raise TunekinError(f"{keep} is not empty; name a new folder.")
    with ExitStack() as stack:
        folder = keep or Path(
            stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        )
        folder.mkdir(parents=True, exist_ok=True)
        stack.enter_context(chdir(folder))
        count = _compose()
        print(f"This demo's {count} tracks are synthetic. Your own library is not touched.")
        for remark, words in _STEPS:
            comment = f"# {remark}\n" if remark else ""
            print(f"\n{comment}$ tunekin {shlex.join(words)}", flush=True)
            if status := run([*words, "--library", "library"]):
                raise typer.Exit(status)
    if keep:
        say(f"\nTo hear it: tunekin serve --library {shlex.quote(str(keep / 'library'))}")
    say("\nFor your own music: tunekin scan DIR, or tunekin serve DIR")


def _compose() -> int:
    """Writes music/ and the simulated listener's triplets.csv, and returns the number of tracks."""
    from random import Random

    from tunekin.audio.composer import STYLES, write_collection
    from tunekin.library.tables import write_csv

    paths = write_collection(Path("music"))
    rng = Random(0)
    triples = (rng.sample(paths, 3) for _ in range(400))
    mood = {path: STYLES[path.parent.name].mood for path in paths}
    triplets = [(a, b, c) for a, b, c in triples if mood[a] == mood[b] != mood[c]]
    write_csv(Path("triplets.csv"), ("anchor", "closer", "farther"), triplets)
    return len(paths)
