"""`tunekin status`"""

import time

from tunekin.cli.options import JsonOption, LibraryOption
from tunekin.cli.output import counted, print_json, print_table, safe
from tunekin.library.core import Library
from tunekin.library.status import ModelStatus


def status(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Show the tracks, models and answers, and every skipped file with its reason.

    Example: tunekin status
    """
    with Library(library) as opened:
        state = opened.status()
    if as_json:
        print_json(state)
        return
    absent = {"missing": state.missing, "waiting for `tunekin scan`": state.outdated}
    rest = "".join(f"; {count:,} {why}" for why, count in absent.items() if count)
    folders = list(map(str, state.folders)) or ["none yet; run `tunekin scan DIR`"]
    lines = [
        ("Library", state.library),
        *(("Folder", folder) for folder in folders),
        ("Tracks", f"{state.tracks:,}{rest}"),
        ("Tags", _described(state.models["tags"], "the starter network's")),
        ("Distance", _described(state.models["similarity"], "the default")),
        ("Labels", f"{state.labels:,}"),
        ("Answers", f"{state.answers:,}, and {counted(state.triplets, 'triplet')} from tables"),
        ("Skipped", counted(len(state.skipped), "file")),
    ]
    for name, value in lines:
        print(f"{name:<10}{safe(value)}")
    if state.skipped:
        print()
        print_table(("path", "reason"), [(file.path, file.reason) for file in state.skipped])


def _described(model: ModelStatus | None, shipped: str) -> str:
    if model is None:
        return shipped
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(model.created))
    return f"yours, learned {when}. {model.summary}".strip()
