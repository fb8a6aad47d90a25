"""Asks which of three tracks is the odd one out, and keeps the answers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from tunekin.errors import TunekinError
from tunekin.learn.questions import rank_trios
from tunekin.library import copies
from tunekin.library.owner import Answer
from tunekin.library.records import Ids, Track
from tunekin.library.similarity import distance
from tunekin.library.similarity.sample import sample
from tunekin.library.store import Store

Question = tuple[Track, Track, Track]

_POOL = 600  # tracks that one question is chosen among
_REMEMBERED = 1000  # the latest answers, which steer the choice
_MOST_TRIED = 5000


def question(store: Store, skipped: Iterable[Sequence[int]] = ()) -> Question:
    answers = [(one.first, one.second, one.odd) for one in store.owner.answers()]
    passed = _audios(store, skipped)
    seen = set(map(frozenset, answers + passed))
    asked, unanswered = (
        store.ids_of(audio for trio in trios[-_REMEMBERED:] for audio in trio).reshape(-1, 3)
        for trios in (answers, passed)
    )
    rng = np.random.default_rng([len(answers), len(passed)])
    offers = _offers(store, asked[asked.all(axis=1)], unanswered, rng)
    for trio in islice(offers, _MOST_TRIED):
        first, second, third = tracks = store.tracks(trio)
        audios = frozenset(track.audio for track in tracks)
        if len(audios) == 3 and audios not in seen and _distinct(store, tracks):
            return first, second, third
    raise TunekinError("There are no three different tracks left to compare; scan more music.")


def _offers(
    store: Store, asked: Ids, skipped: Ids, rng: np.random.Generator
) -> Iterator[Sequence[int]]:
    """The best of some trios, and then the rest: a small library may have only a few left."""
    pool = sample(store, _POOL, rng)
    if len(pool) >= 3:
        ids = np.union1d(pool, asked)
        X, _ = distance.balanced(lambda name: store.blocks(name, ids))
        answers, among, passed = map(
            ids.searchsorted, (asked, pool, skipped[np.isin(skipped, ids)])
        )
        ranked = rank_trios(X, answers, among, rng, passed)
        yield from ids[ranked].tolist()
        yield from combinations(rng.permutation(pool).tolist(), 3)


def _audios(store: Store, trios: Iterable[Sequence[int]]) -> list[tuple[str, str, str]]:
    """Of the trios whose tracks are all still there."""
    ids = np.array([trio for trio in trios if len(trio) == 3], np.int64).reshape(-1, 3)
    present = np.isin(ids, store.ids(), kind="table").all(axis=1)
    audios = store.column("audio", ids[present].ravel())
    return list(zip(audios[::3], audios[1::3], audios[2::3], strict=True))


def _distinct(store: Store, tracks: list[Track]) -> bool:
    aggregates = store.blocks(copies.BLOCK, [track.id for track in tracks])
    return len(set(copies.firsts(tracks, aggregates))) == 3


def answer(store: Store, first: Track, second: Track, odd: Track) -> int:
    audios = first.audio, second.audio, odd.audio
    if len(set(audios)) < 3:
        raise TunekinError("An answer names one recording twice; give three different tracks.")
    if not store.ids_of(audios).all():
        raise TunekinError("An answer names a file that is not in the library; scan it first.")
    return store.owner.add_answer(Answer(*audios))


def undo(store: Store, answer_id: int | None) -> Question | None:
    found = [one for one in store.owner.answers() if answer_id in (None, one.id)]
    if not found:
        raise TunekinError("There is no such answer to take back; it may be gone already.")
    last = found[-1]
    store.owner.remove_answer(last.id)
    ids = store.ids_of([last.first, last.second, last.odd])
    if not ids.all():
        return None
    first, second, odd = store.tracks(ids)
    return first, second, odd
