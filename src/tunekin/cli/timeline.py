"""`tunekin tags --timeline`."""

from collections.abc import Sequence

import numpy as np

from tunekin.audio import SEGMENT_SECONDS
from tunekin.cli.output import print_json, print_table, safe, say, track_row
from tunekin.library.core import Library
from tunekin.library.records import Track
from tunekin.library.tagging.timeline import Timeline, timeline

_BARS, _WIDTH, _MOST_TAGS = "▁▂▃▄▅▆▇█", 72, 12


def show_timeline(library: Library, tracks: Sequence[Track], as_json: bool) -> None:
    if as_json:
        print_json([row for track in tracks for row in _rows(track, timeline(library, track))])
        return
    for track in tracks:
        found = timeline(library, track)
        if not found.tags:
            say(f"No tag reaches its threshold anywhere in {track.name}.")
            continue
        step = SEGMENT_SECONDS * (1 + int(found.starts[-1] // (SEGMENT_SECONDS * _WIDTH)))
        cells = (found.starts // step).astype(int)
        marks = (divmod(cell * step, 60) for cell in range(0, cells[-1] + 1, 12))
        axis = "".join(f"{minutes}:{seconds:02}".ljust(12) for minutes, seconds in marks)
        rows = []
        for tag, scores in zip(found.tags[:_MOST_TAGS], found.scores.T, strict=False):
            peaks = np.zeros(cells[-1] + 1)
            np.maximum.at(peaks, cells, scores)
            bars = (_BARS[int(peak * 7.99)] if peak >= tag.threshold else "·" for peak in peaks)
            rows.append([tag.name, "".join(bars)])
        print(safe(track.name))
        print_table(["tag", axis], rows)


def _rows(track: Track, found: Timeline) -> list[dict[str, object]]:
    """A row for each segment, with the tags that reach their thresholds there."""
    rows = []
    for start, scores in zip(found.starts.tolist(), found.scores.tolist(), strict=True):
        pairs = zip(found.tags, scores, strict=True)
        tags = {tag.name: score for tag, score in pairs if score >= tag.threshold}
        rows.append(track_row(track) | {"time": start, "tags": tags})
    return rows
