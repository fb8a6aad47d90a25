"""`tunekin scan`"""

from pathlib import Path
from typing import Annotated

import typer

from tunekin.cli.options import ClusterOption, JobsOption, JsonOption, LibraryOption
from tunekin.cli.output import counted, print_json, progress_bar, safe, say, say_some
from tunekin.errors import TunekinError
from tunekin.library.core import Library


def scan(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[DIR]...", help="Default: the folders that were scanned before."),
    ] = None,
    whole: Annotated[
        bool | None,
        typer.Option(help="Read all of each track, not a sample. The folder remembers it."),
    ] = None,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Analyse the music that is new or changed. Ctrl-C keeps what was done.

    Example: tunekin scan ~/Music
    """
    try:
        with Library(library) as opened, progress_bar() as progress:
            report = opened.scan(
                *folders or (), whole=whole, jobs=jobs, cluster=cluster, progress=progress
            )
    except KeyboardInterrupt:
        say("Stopped. What was analysed is kept, and `tunekin scan` goes on from there.")
        raise
    if report.skipped:
        lines = [safe(f"{file.path}: {file.reason}") for file in report.skipped]
        say_some("Skipped (`tunekin status` lists them all)", lines, 5)
    for kind in report.retrain:
        say(f"Every track was analysed anew, so run `tunekin train {kind}` again.")
    if as_json:
        print_json(report)
    else:
        others = {
            "moved, copied or retagged": report.reused,
            "unchanged": report.unchanged,
            "missing": report.missing,
            "skipped": len(report.skipped),
        }
        rest = "".join(f"; {count:,} {what}" for what, count in others.items() if count)
        print(f"Analysed {counted(report.analysed, 'track')} in {report.seconds:.1f} s{rest}.")
        print(f"The library holds {counted(report.tracks, 'track')}.")
    if report.failed:
        raise TunekinError("No new or changed file could be read; see the reasons above.")
    if not (report.analysed or report.reused or report.unchanged or report.skipped):
        say("No music files were found; check the path, and that its drive is plugged in.")
