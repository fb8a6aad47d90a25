"""`tunekin playlist`"""

import math
import re
from pathlib import Path
from typing import Annotated

import typer

from tunekin.cli.options import TRACK_HELP, JsonOption, LibraryOption
from tunekin.cli.output import counted, say, show, track_row

_RANGE = re.compile(r"(\d+(?:\.\d+)?)?(\s*[-\u2013]\s*)?(\d+(?:\.\d+)?)?")


def _range(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    if (found := _RANGE.fullmatch(text.strip())) and (found[1] or found[3]):
        low = float(found[1] or 0)
        high = float(found[3] or math.inf) if found[2] else low
        if low <= high and (found[2] or not found[3]):
            return low, high
    raise typer.BadParameter(f'"{text}" is not a range; write one like 120-130, 1990- or -300.')


def playlist(
    seeds: Annotated[list[str] | None, typer.Argument(metavar="TRACK...", help=TRACK_HELP)] = None,
    to: Annotated[
        str | None, typer.Option(metavar="TRACK", help="Make a path that ends on this track.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Save it as M3U8.")
    ] = None,
    count: Annotated[
        int | None, typer.Option("-n", "--count", min=1, metavar="N", help="Tracks. Default: 25.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="N", help="Stop once it lasts this long.")
    ] = None,
    tags: Annotated[
        list[str] | None, typer.Option("--tag", metavar="TAG", help="Prefer tracks with this tag.")
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option("--not", metavar="TAG", help="Leave out this tag.")
    ] = None,
    away: Annotated[
        list[str] | None, typer.Option(metavar="TRACK", help="Steer away from this track.")
    ] = None,
    bpm: Annotated[
        str | None, typer.Option(metavar="RANGE", help="Only this tagged tempo, as in 120-130.")
    ] = None,
    keys: Annotated[
        list[str] | None,
        typer.Option("--key", metavar="KEY", help="Only this tagged key, as in F#m or 11A."),
    ] = None,
    year: Annotated[
        str | None, typer.Option(metavar="RANGE", help="Only these tagged years, as in 1990-1999.")
    ] = None,
    length: Annotated[
        str | None,
        typer.Option(metavar="RANGE", help="Tracks' seconds; 0- allows any. Default: 60-900."),
    ] = None,
    artist_gap: Annotated[
        int, typer.Option(min=0, metavar="N", help="Tracks before an artist may return.")
    ] = 2,
    relative: Annotated[
        bool, typer.Option("--relative", help="Write paths relative to the playlist.")
    ] = False,
    prefix: Annotated[
        str | None, typer.Option(metavar="DIR", help="Write this in place of the scanned folder.")
    ] = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a mix around some tracks, or a path from one track to another.

    --tag, --not, --away and --key may be repeated.

    Example: tunekin playlist "blue monday" --minutes 60 --bpm 120-135 -o mix.m3u8
    """
    from tunekin.library import playlists
    from tunekin.library.core import Library

    if not seeds and not tags:
        raise typer.BadParameter("Name a track, or a tag with --tag.")
    if (relative and prefix is not None) or (not output and (relative or prefix is not None)):
        raise typer.BadParameter("Give either --relative or --prefix, together with -o FILE.")
    rules = playlists.Rules(
        count=count,
        minutes=minutes,
        tags=tags or (),
        without=without or (),
        away=away or (),
        bpm=_range(bpm),
        keys=keys or (),
        years=_range(year),
        seconds=_range(length),
        artist_gap=artist_gap,
    )
    with Library(library) as opened:
        tracks = playlists.playlist(opened, seeds or (), to, rules)
        if output:
            playlists.save(opened, tracks, output, relative=relative, prefix=prefix)
    rows = [track_row(track) | {"seconds": round(track.duration)} for track in tracks]
    show(rows, as_json, ["artist", "title", "seconds", "path"])
    seconds = sum(track.duration for track in tracks)
    saved = f", saved as {output}" if output else ""
    say(f"{counted(len(tracks), 'track')}, {seconds / 60:.1f} minutes{saved}.")
    if rules.share(len(tracks), seconds) < 1:
        say("No more tracks of the library pass the filters; --length 0- allows any length.")
    if output and any(track.span for track in tracks):
        say("Some tracks come from cue sheets: VLC plays just those parts, others the whole file.")
