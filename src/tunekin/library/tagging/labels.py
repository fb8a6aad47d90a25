"""Gathers the owner's partial, untidy labels into one matrix to train on.

A source (the files' genres, their moods, a table, a set of folders) speaks only of the tracks that
it labels, and only of its own tags: there, a tag that it does not give is absent. Everywhere else
the tag is unknown. A playlist gives examples only. A correction outranks them all.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tunekin.errors import TunekinError
from tunekin.learn.validation import Mask, rare_tags_first
from tunekin.library.core import Library
from tunekin.library.records import Floats, Ids, tag_key
from tunekin.library.tagging.sources import PLAYLIST

MIN_EXAMPLES = 5
MAX_TAGS = 2000
MAX_TRACKS = 20_000
"""Of more labelled tracks a sample is learned, which favours the examples of rare tags."""
BACKGROUND = 2000
"""The most tracks that are presumed not to have a tag for which only examples are known."""
PRESUMED = 0.2
"""Their label: soft, so that a rejection says more."""


@dataclass(frozen=True)
class Labels:
    ids: Ids  # one track for each audio that has a label
    tags: list[str]
    matrix: Floats  # (tracks, tags): 1, 0, PRESUMED, or NaN for unknown
    presumed: Mask  # (tags,), whether the rest of the library stands in for absent labels
    left_out: dict[str, str]  # tag: why


@dataclass(frozen=True)
class _Evidence:
    """What is known of one tag, as row numbers."""

    spellings: Counter[str]
    present: set[int]
    rejected: set[int]
    sources: set[str]


def gather(library: Library, file_tags: bool, rng: np.random.Generator) -> Labels:
    """Every tag that can be learned; an error if there is none."""
    every = library.filled().ids
    first = dict(zip(library.column("audio", every[::-1]), every[::-1], strict=True))
    rows = {audio: row for row, audio in enumerate(sorted(first))}  # the same in any scan order
    evidence, covered = _evidence(library, every, rows, file_tags)
    background = rng.permutation(len(rows))[:BACKGROUND]

    columns, left_out = {}, {}
    for known in evidence:
        name, count = known.spellings.most_common(1)[0][0], len(known.present)
        if count < MIN_EXAMPLES:
            left_out[name] = f"{count} example{'s' * (count != 1)}, needs {MIN_EXAMPLES}"
        elif len(rows) - count < MIN_EXAMPLES:
            left_out[name] = f"needs {MIN_EXAMPLES} tracks without it"
        elif len(columns) == MAX_TAGS:
            left_out[name] = f"only the {MAX_TAGS:,} commonest tags are learned"
        else:
            columns[name] = _column(known, covered, background, len(rows))
    if not columns:
        raise TunekinError(_nothing_to_learn(left_out))

    matrix = np.column_stack(list(columns.values()))
    kept = np.flatnonzero(np.isfinite(matrix).any(axis=1))
    kept = np.sort(kept[rare_tags_first(matrix[kept], rng)[:MAX_TRACKS]])
    ids = np.array([first[audio] for audio in rows], np.int64)[kept]
    matrix = matrix[kept]
    return Labels(ids, list(columns), matrix, (matrix == PRESUMED).any(axis=0), left_out)


def _evidence(
    library: Library, ids: Ids, rows: dict[str, int], file_tags: bool
) -> tuple[list[_Evidence], dict[str, list[int]]]:
    """For each tag, commonest first; and the rows that each source labels."""
    key = cache(tag_key)
    evidence: dict[str, _Evidence] = defaultdict(lambda: _Evidence(Counter(), set(), set(), set()))
    covered = defaultdict(list)
    for source, audio, tag in _given(library, ids, file_tags):
        if audio in rows and key(tag):
            known = evidence[key(tag)]
            known.spellings[tag] += 1
            known.present.add(rows[audio])
            if not source.startswith(PLAYLIST):
                known.sources.add(source)
                covered[source].append(rows[audio])
    for label in library.owner.corrections():
        if label.audio in rows:
            known = evidence[key(label.tag)]
            known.spellings[label.tag] += 0
            if label.verdict == "confirmed":
                known.present.add(rows[label.audio])
            else:
                known.present.discard(rows[label.audio])
                known.rejected.add(rows[label.audio])
    order = sorted(evidence, key=lambda name: (-len(evidence[name].present), name))
    return [evidence[name] for name in order], covered


def _given(library: Library, ids: Ids, file_tags: bool) -> Iterator[tuple[str, str, str]]:
    """(source, audio, tag)."""
    for label in library.owner.labels():
        if label.verdict == "given":
            yield label.source, label.audio, label.tag
    for field in ("genres", "moods") if file_tags else ():
        for audio, tags in zip(*(library.column(c, ids) for c in ("audio", field)), strict=True):
            yield from ((field, audio, tag) for tag in tags)


def _column(
    known: _Evidence, covered: dict[str, list[int]], background: NDArray[np.int64], rows: int
) -> Floats:
    column = np.full(rows, np.nan, np.float32)
    for source in known.sources:
        column[covered[source]] = 0
    column[list(known.present)] = 1
    # Rejections do not count here: they are near misses, and say little of the other music.
    if np.count_nonzero(column == 0) < MIN_EXAMPLES:
        column[background[np.isnan(column[background])]] = PRESUMED
    column[list(known.rejected)] = 0
    return column


def _nothing_to_learn(left_out: dict[str, str]) -> str:
    remedy = "give a table with --labels, or use --folders or --playlist"
    if not left_out:
        return f"No track has a genre, a mood or another label to learn from; {remedy}."
    reasons = "; ".join(f"{tag}: {why}" for tag, why in list(left_out.items())[:8])
    return f"No tag can be learned yet ({reasons}); label more tracks, or {remedy}."
