"""`tunekin duplicates`"""

from tunekin.cli.options import JobsOption, JsonOption, LibraryOption
from tunekin.cli.output import counted, progress_bar, safe, say, show, track_row

_LEGEND = {
    "same file": "one file under two names. Deleting either may take the music from both.",
    "identical": "every decoded sample is the same. Tags and covers may differ.",
    "same recording": "the same music throughout, in another codec, gain or offset.",
    "shortened": "it holds nothing new, and lacks some of the other.",
    "altered": "part of the music differs. Listen before you delete it.",
}


def duplicates(
    jobs: JobsOption = None, library: LibraryOption = None, as_json: JsonOption = False
) -> None:
    """List groups of tracks that hold one recording, and how they differ. Deletes nothing.

    Example: tunekin duplicates --json
    """
    from tunekin.library.core import Library

    with Library(library) as opened, progress_bar() as progress:
        found = opened.duplicates(jobs=jobs, progress=progress)
    rows: list[dict[str, object]] = []
    for number, group in enumerate(found.groups, 1):
        members = {copy.track: member for member, copy in enumerate(group, 1)}
        for copy in group:
            row = {
                "group": number,
                "member": members[copy.track],
                "relation": copy.relation,
                "of": members[copy.of] if copy.of else None,
                "offset": round(copy.offset, 3),
                "differs": copy.differs,
                "seconds": round(copy.track.duration),
            }
            rows.append(row | track_row(copy.track))
    columns = ["group", "member", "relation", "of", "offset", "differs", "seconds", "start", "path"]
    sparse = [row | {name: row[name] or None for name in ("offset", "differs")} for row in rows]
    show(rows if as_json else sparse, as_json, columns)
    for path, reason in found.unread.items():
        say(safe(f"Could not compare {path}: {reason}."))
    say(f"Found {counted(len(found.groups), 'group')}.")
    for relation, meaning in _LEGEND.items():
        if any(row["relation"] == relation for row in rows):
            say(f"  {relation}: {meaning}")
    if any("start" in row for row in rows):
        say("A row with a start is one track of an album file; the file holds others too.")
