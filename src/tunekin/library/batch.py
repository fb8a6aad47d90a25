"""Features of a few tracks, stored or just analysed, and what the models make of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tunekin.library.records import Floats, Ids, Model, Segments, Tag, tag_key
from tunekin.library.snapshot import Setup, columns, tag_columns
from tunekin.library.store import Store, unpack_segments

if TYPE_CHECKING:
    from tunekin.features.analysis import Analysis

TAGGER, DISTANCE = "tunekin.library.tagging", "tunekin.library.similarity"
"""The modules whose `apply(model, batch)` runs a model. They are imported on first use."""
SEGMENT_BLOCKS = ("aggregate", "embedding")


class Packed(NamedTuple):
    """One track's analysis as it is stored."""

    blocks: bytes
    starts: bytes
    segments: bytes


def pack(analysis: "Analysis") -> Packed:
    blocks = np.hstack([analysis.blocks[name] for name in sorted(analysis.blocks)])
    segments = np.hstack([analysis.segments[name] for name in SEGMENT_BLOCKS])
    return Packed(
        blocks.astype("<f2").tobytes(),
        np.asarray(analysis.starts, "<f4").tobytes(),
        segments.astype("<f2").tobytes(),
    )


@dataclass(frozen=True)
class Batch:
    """What a model's `apply` is given. It reads like the library, for these tracks only."""

    setup: Setup
    _rows: Callable[[slice], NDArray[Any]]
    _segments: Callable[[], Sequence[tuple[bytes, bytes]]]
    _scores: Callable[[], Floats] | None = None

    @classmethod
    def stored(cls, store: Store, ids: Ids) -> "Batch":
        snapshot = store.filled()
        rows = snapshot["blocks"]
        return cls(snapshot.setup, lambda part: rows[ids, part], lambda: store.packed_segments(ids))

    @classmethod
    def fresh(cls, setup: Setup, analyses: Sequence[Packed]) -> "Batch":
        rows = np.stack([np.frombuffer(packed.blocks, "<f2") for packed in analyses])
        segments = [(packed.starts, packed.segments) for packed in analyses]
        return cls(setup, lambda part: rows[:, part], lambda: segments)

    def rows(self) -> NDArray[Any]:
        """Every block side by side, as stored."""
        return self._rows(slice(None))

    def blocks(self, name: str) -> Floats:
        """One block, (tracks, columns). A distance may also read "scores"."""
        if name == "scores" and self._scores:
            return self._scores()
        return self._rows(columns(self.setup.blocks, name)).astype(np.float32)

    def segments(self, name: str) -> Segments:
        return unpack_segments(self.setup, name, self._segments())

    def scores(self, tagger: Model | None) -> Floats:
        """A score for each tag of `vocabulary(tagger)`."""
        starter = self.blocks("tags")
        if tagger is None:
            return starter
        places = tag_columns(vocabulary(tagger))
        scores = np.pad(starter, ((0, 0), (0, len(places) - starter.shape[1])))
        own = [places[tag_key(name)] for name in tagger.meta["tags"]]
        scores[:, own] = import_module(TAGGER).apply(tagger, self)
        return scores

    def vectors(self, distance: Model | None, scores: Callable[[], Floats]) -> Floats:
        """The final vectors. `scores` gives those of the tagger that the distance was built on."""
        if distance is None:
            return self.blocks("default")
        vectors = import_module(DISTANCE).apply(distance, replace(self, _scores=scores))
        return np.asarray(vectors, np.float32)

    def current_vectors(self, store: Store) -> Floats:
        distance = store.numbered_model(self.setup.models["similarity"])
        built_on = distance.tagger if distance else 0
        return self.vectors(distance, lambda: self.scores(store.numbered_model(built_on)))

    def current_scores(self, store: Store) -> Floats:
        return self.scores(store.numbered_model(self.setup.models["tags"]))


def vocabulary(tagger: Model | None) -> list[Tag]:
    """The starter tags, each in its column and group even if the owner's tagger has taken it over,
    and then the owner's other tags."""
    from tunekin.features.catalog import VOCABULARY

    tags = {tag_key(tag.name): Tag(tag.name, tag.group, float(tag.threshold)) for tag in VOCABULARY}
    if tagger:
        for name, threshold in zip(tagger.meta["tags"], tagger.meta["thresholds"], strict=True):
            group = tags[key].group if (key := tag_key(name)) in tags else "yours"
            tags[key] = Tag(name, group, float(threshold))
    return list(tags.values())


def fresh_setup() -> Setup:
    """The setup for this version's features, with no models and no matrices yet."""
    from tunekin.features.catalog import BLOCKS, VERSION

    widths = {name: len(BLOCKS[name]) for name in sorted(BLOCKS)}
    return Setup(VERSION, widths, {name: widths[name] for name in SEGMENT_BLOCKS}, vocabulary(None))
