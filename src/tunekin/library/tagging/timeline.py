"""Tags along a track. All of the track is read, and nothing is stored."""

from dataclasses import dataclass, replace

import numpy as np

from tunekin.features.analysis import Analysis, analyze
from tunekin.library import search
from tunekin.library.batch import Batch, pack
from tunekin.library.core import Library, Query
from tunekin.library.records import Floats, Tag, tag_key


@dataclass(frozen=True)
class Timeline:
    starts: Floats
    """(segments,), in seconds. Silence has no segments."""
    tags: list[Tag]
    """Those that reach their threshold somewhere, the longest present first."""
    scores: Floats
    """(segments, tags)."""


def timeline(library: Library, query: Query) -> Timeline:
    """Scores each segment as if it were a track. Tags rejected on the track are left out."""
    track, setup = library.resolve(query), search.analysis_setup(library)
    analysis = analyze(track.path, whole=True, span=track.span)
    segments = [pack(_segment(analysis, index)) for index in range(len(analysis.starts))]
    scores = Batch.fresh(setup, segments).current_scores(library)

    corrections = library.owner.corrections(audio=track.audio)
    rejected = {tag_key(label.tag) for label in corrections if label.verdict == "rejected"}
    present = (scores >= [tag.threshold for tag in setup.vocabulary]).sum(axis=0)
    columns = [
        column
        for column in np.lexsort([-scores.mean(axis=0), -present])
        if present[column] and tag_key(setup.vocabulary[column].name) not in rejected
    ]
    return Timeline(analysis.starts, [setup.vocabulary[i] for i in columns], scores[:, columns])


def _segment(analysis: Analysis, index: int) -> Analysis:
    return replace(
        analysis,
        starts=analysis.starts[[index]],
        segments={name: rows[[index]] for name, rows in analysis.segments.items()},
        blocks=analysis.blocks | {name: rows[index] for name, rows in analysis.segments.items()},
    )
