"""What two tracks have in common, in words, whichever distance is in use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tunekin.features.catalog import NOTES
from tunekin.library import scores, search
from tunekin.library.records import Floats, Track
from tunekin.library.similarity.aspects import ASPECTS, AUDIBLE, NAMES
from tunekin.library.similarity.distance import joined
from tunekin.library.similarity.sample import sample
from tunekin.library.store import Store

_BACKGROUND = 256
_CLOSE = 0.15  # an aspect is similar if at most this share of the library is closer in it
_SAME_TEMPO = 0.04
_SURE = {"tempo_confidence": 0.15, "key_confidence": 0.6}  # below these, estimates go unsaid


@dataclass(frozen=True)
class Reason:
    tags: tuple[str, ...]
    traits: tuple[str, ...]
    text: str


def why(store: Store, track: Track, others: Sequence[Track]) -> list[Reason]:
    ids = sample(store, _BACKGROUND, np.random.default_rng(0))
    background = joined(partial(store.blocks, ids=ids), AUDIBLE)
    own, *rows = (
        joined(search.features(store, one).blocks, AUDIBLE)[0] for one in (track, *others)
    )
    aspects = np.unique(ASPECTS)
    weights = (ASPECTS[:, None] == aspects) / (background.var(axis=0)[:, None] + 1e-6)
    usual = np.square(background[ids != track.id] - own) @ weights
    own_tags, *tags = scores.tags(store, [track, *others], every=False)

    reasons = []
    for other, row, other_tags in zip(others, rows, tags, strict=True):
        both = [tag for tag in own_tags if tag in other_tags]
        shared = sorted(both, key=lambda tag: -min(own_tags[tag], other_tags[tag]))[:3]
        closer = (usual < 0.999 * np.square(row - own) @ weights).sum(axis=0) / max(len(usual), 1)
        traits = list(_measured((track, other), (own, row)))
        traits += [str(aspects[i]) for i in np.argsort(closer)[:2] if closer[i] <= _CLOSE]
        clauses = [
            (word, ", ".join(said)) for word, said in (("both", shared), ("similar", traits))
        ]
        text = "; ".join(f"{word} {said}" for word, said in clauses if said)
        reasons.append(Reason(tuple(shared), tuple(traits), text or "nothing that has a name"))
    return reasons


def _measured(tracks: Sequence[Track], rows: Sequence[Floats]) -> Iterator[str]:
    """Tempo and key, if they agree. A file's own BPM outranks the estimate."""

    def column(name: str) -> list[float]:
        return [float(row[name == NAMES][0]) for row in rows]

    def sure(name: str) -> list[bool]:
        return [value >= _SURE[name] for value in column(name)]

    estimates = np.multiply(column("tempo"), sure("tempo_confidence"))
    first, second = (one.bpm or guess for one, guess in zip(tracks, estimates, strict=True))
    if first and second and abs(first / second - 1) <= _SAME_TEMPO:
        yield f"tempo ({first:.0f} and {second:.0f} BPM)"
    (tonic, mode), other = zip(column("key"), column("mode"), strict=True)
    if (tonic, mode) == other and all(sure("key_confidence")):
        yield f"key ({NOTES[int(tonic)]} {'major' if mode else 'minor'})"
