"""Tags of tracks and tracks of tags: the models' scores, outranked by the owner's corrections."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from tunekin.errors import TunekinError
from tunekin.library import index
from tunekin.library.batch import vocabulary
from tunekin.library.owner import Label
from tunekin.library.records import Floats, Found, Ids, Tag, Track, tag_key
from tunekin.library.search import features
from tunekin.library.snapshot import Snapshot, tag_columns
from tunekin.library.store import Store


def known_tags(store: Store) -> list[Tag]:
    """The library's vocabulary, or before the first scan the starter network's."""
    return store.vocabulary() or vocabulary(None)


def tags(store: Store, tracks: Sequence[Track], *, every: bool) -> Iterator[dict[str, float]]:
    """Each track's tags, best first: all of them, or those that reach their thresholds."""
    snapshot = store.snapshot()
    known = snapshot.setup.vocabulary or vocabulary(None)
    columns = tag_columns(known)
    thresholds = np.array([0 if every else tag.threshold for tag in known], np.float32)
    corrections: dict[str, list[Label]] = defaultdict(list)
    for label in store.owner.corrections(audio=tracks[0].audio if len(tracks) == 1 else None):
        corrections[label.audio].append(label)
    for track in tracks:
        if track.id:
            row = snapshot["scores"][track.id]
        else:
            row = features(store, track).current_scores(store)[0]
        values = row.tolist()
        scores = {known[i].name: values[i] for i in np.flatnonzero(row >= thresholds).tolist()}
        for label in corrections.get(track.audio, ()):
            column = columns.get(tag_key(label.tag))
            name = label.tag if column is None else known[column].name
            scores[name] = float(label.verdict == "confirmed")
            if not (every or scores[name]):
                del scores[name]
        yield dict(sorted(scores.items(), key=lambda item: -item[1]))


def tag_scores(store: Store, snapshot: Snapshot, tag: str) -> Floats:
    """One tag's score for every row of the matrices, with the owner's corrections."""
    column = snapshot.tag_columns.get(tag_key(tag))
    verdicts = {label.audio: label.verdict for label in store.owner.corrections(tag=tag)}
    if column is not None:
        scores = np.array(snapshot["scores"][:, column])
    elif verdicts:
        scores = np.zeros(snapshot.rows, np.float32)
    else:
        from difflib import get_close_matches

        known = [known.name for known in snapshot.setup.vocabulary]
        close = get_close_matches(tag.lower(), known, 3)
        remedy = f"did you mean {' or '.join(close)}?" if close else "see `tunekin tags --list`."
        raise TunekinError(f'There is no tag "{tag}"; {remedy}')
    for track_id, audio in store.having(verdicts).items():
        if track_id < snapshot.rows:
            scores[track_id] = verdicts[audio] == "confirmed"
    return scores


def find(
    store: Store,
    wanted: Sequence[str],
    unwanted: Sequence[str],
    count: int,
    among: Ids | None = None,
) -> list[Found]:
    """Ranks by the geometric mean of each wanted score and of one minus each unwanted one."""
    if not wanted and not unwanted:
        raise TunekinError("No tag was named; give at least one.")
    snapshot = store.filled()
    fit = np.ones(snapshot.rows)
    for tag in wanted:
        fit *= tag_scores(store, snapshot, tag)
    for tag in unwanted:
        fit *= 1 - tag_scores(store, snapshot, tag)
    fit[snapshot.absent] = 0
    if among is not None:
        fit[~np.isin(np.arange(snapshot.rows), among)] = 0
    ids = index.smallest(np.where(fit > 0, -fit, np.inf), max(count, 0))
    scores = fit[ids] ** (1 / (len(wanted) + len(unwanted)))
    return [Found(*pair) for pair in zip(store.tracks(ids), scores.tolist(), strict=True)]
