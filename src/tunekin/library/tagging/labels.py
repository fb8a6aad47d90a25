"""Gathers the owner's partial, untidy labels into one matrix to train on.

A source (the files' genres, their moods, a table, a set of folders) speaks only of the tracks that
it labels, and only of its own tags: there, a tag that it does not give is absent. Everywhere else
the tag is unknown. A playlist gives examples only. A correction outranks them all.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, reduce

import numpy as np
from numpy.typing import NDArray

from tunekin.errors import TooFewExamplesError
from tunekin.learn.validation import Mask, commonness
from tunekin.library.core import Library
from tunekin.library.records import Floats, Ids, tag_key
from tunekin.library.tagging import MIN_EXAMPLES
from tunekin.library.tagging.sources import PLAYLIST

MAX_TAGS = 2000
MAX_TRACKS = 20_000
"""Of more labelled tracks a sample is learned, which keeps corrections and favours rare tags."""
BACKGROUND = 2000
"""The most tracks that are presumed not to have a tag for which only examples are known."""
PRESUMED = 0.2
"""Their label: soft, so that a rejection says more."""
_FIELDS = "genres", "moods"
_PLACEHOLDERS = {"other", "unknown", "unknowngenre", "none", "misc", "genre"}
"""What rippers write in a file that nobody has labelled."""


@dataclass(frozen=True)
class Labels:
    ids: Ids  # one track for each audio that has a label
    tags: list[str]
    matrix: Floats  # (tracks, tags): 1, 0, PRESUMED, or NaN for unknown
    presumed: Mask  # (tags,), whether the rest of the library stands in for absent labels
    weights: Floats  # (tracks,), how many of the labelled tracks each stands for
    left_out: dict[str, str]  # tag: why


@dataclass(frozen=True)
class _Evidence:
    """What is known of one tag, as row numbers."""

    spellings: Counter[str] = field(default_factory=Counter)
    present: set[int] = field(default_factory=set)
    corrected: set[int] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)


def gather(library: Library, file_tags: bool, rng: np.random.Generator) -> Labels:
    """Every tag that can be learned; an error if there is none."""
    every = library.filled().ids
    first = dict(zip(library.column("audio", every[::-1]), every[::-1], strict=True))
    rows = {audio: row for row, audio in enumerate(sorted(first))}  # the same in any scan order
    evidence, covered = _evidence(library, every, rows, file_tags)
    background = rng.permutation(len(rows))[:BACKGROUND]

    learned: dict[str, _Evidence] = {}
    left_out = {}
    for known in evidence:
        name, count = known.spellings.most_common(1)[0][0], len(known.present)
        if count < MIN_EXAMPLES:
            left_out[name] = f"{count} example{'s' * (count != 1)}, needs {MIN_EXAMPLES}"
        elif len(rows) - count < MIN_EXAMPLES:
            left_out[name] = f"needs {MIN_EXAMPLES} tracks without it"
        elif len(learned) == MAX_TAGS:
            left_out[name] = f"only the {MAX_TAGS:,} commonest tags are learned"
        else:
            learned[name] = known
    if not learned:
        raise TooFewExamplesError(_nothing_to_learn(left_out))

    def columns() -> Iterator[Floats]:
        return (_column(known, covered, background, len(rows)) for known in learned.values())

    labelled = np.flatnonzero(reduce(np.logical_or, map(np.isfinite, columns())))
    common = commonness((np.flatnonzero(c == 1) for c in columns()), len(rows))
    common[[row for known in learned.values() for row in known.corrected]] = 1e-6
    drawn, weights = _sample(common[labelled], rng)
    kept = labelled[drawn]
    matrix = np.column_stack([column[kept] for column in columns()])
    ids = np.array([first[audio] for audio in rows], np.int64)[kept]
    return Labels(ids, list(learned), matrix, (matrix == PRESUMED).any(axis=0), weights, left_out)


def _sample(common: NDArray[np.float64], rng: np.random.Generator) -> tuple[Mask, Floats]:
    """At most `MAX_TRACKS` rows, and one over the chance that each had of being drawn."""
    keys = rng.random(len(common)) * common
    limit = np.partition(keys, MAX_TRACKS)[MAX_TRACKS] if len(keys) > MAX_TRACKS else np.inf
    drawn = keys < limit
    return drawn, np.maximum(common[drawn] / limit, 1).astype(np.float32)


def _evidence(
    library: Library, ids: Ids, rows: dict[str, int], file_tags: bool
) -> tuple[list[_Evidence], dict[str, Ids]]:
    """For each tag, commonest first; and the rows that each source labels."""
    key = cache(tag_key)
    evidence: dict[str, _Evidence] = defaultdict(_Evidence)
    covered = defaultdict(list)
    for source, audio, tag in _given(library, ids, file_tags):
        placeholder = source in _FIELDS and key(tag) in _PLACEHOLDERS
        if audio in rows and key(tag) and not placeholder:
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
            known.corrected.add(rows[label.audio])
            if label.verdict == "confirmed":
                known.present.add(rows[label.audio])
            else:
                known.present.discard(rows[label.audio])
    order = sorted(evidence, key=lambda name: (-len(evidence[name].present), name))
    return [evidence[name] for name in order], {s: np.unique(r) for s, r in covered.items()}


def _given(library: Library, ids: Ids, file_tags: bool) -> Iterator[tuple[str, str, str]]:
    """(source, audio, tag)."""
    for label in library.owner.labels():
        if label.verdict == "given":
            yield label.source, label.audio, label.tag
    for source in _FIELDS if file_tags else ():
        for audio, tags in zip(*(library.column(c, ids) for c in ("audio", source)), strict=True):
            yield from ((source, audio, tag) for tag in tags)


def _column(known: _Evidence, covered: dict[str, Ids], background: Ids, rows: int) -> Floats:
    column = np.full(rows, np.nan, np.float32)
    for source in known.sources:
        column[covered[source]] = 0
    column[list(known.present)] = 1
    # Rejections do not count here: they are near misses, and say little of the other music.
    if np.count_nonzero(column == 0) < MIN_EXAMPLES:
        column[background[np.isnan(column[background])]] = PRESUMED
    column[list(known.corrected - known.present)] = 0
    return column


def _nothing_to_learn(left_out: dict[str, str]) -> str:
    remedy = "give a table with --labels, or use --folders or --playlist"
    if not left_out:
        return f"No track has a genre, a mood or another label to learn from; {remedy}."
    reasons = "; ".join(f"{tag}: {why}" for tag, why in list(left_out.items())[:8])
    return f"No tag can be learned yet ({reasons}); label more tracks, or {remedy}."
