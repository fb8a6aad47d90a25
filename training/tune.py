"""Searches for `spaces.SHAPES` on the train split, one setting at a time."""

from functools import cache
from itertools import product

import numpy as np

from benchmarks.ranking import artist_reciprocal_rank, precision_at_5
from training import ship, spaces
from training.corpus import clips
from tunekin.features import projections

CHOICES = {
    "weight": (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0),
    "within": (0, 1, 3, 10, 30),
    "storage": (10, 30, 100),
    "whitening": (0, 0.25, 0.5, 0.75, 1),
}
_WORTH_A_CHANGE = 0.002
_FOLDS = 2


class Search:
    """Each set's clips are scored in two folds by artist, by maps fitted without that fold."""

    def __init__(self, tracks: list[spaces.Rows], stored: list[spaces.Rows]) -> None:
        self.clips, self.means = clips(), spaces.track_means(tracks)
        artists = sorted({clip.artist for clip in self.clips if clip.artist})
        folds = [artists.index(c.artist) % _FOLDS if c.artist else -1 for c in self.clips]
        self.folds, self.scatters = np.array(folds), {}
        for part, fold in product(projections.PARTS, range(_FOLDS)):
            rest = np.flatnonzero(self.folds != fold)
            groups = ([group[i] for i in rest] for group in (tracks, stored))
            self.scatters[part, fold] = spaces.scatter(part, *groups)
        self.likeness = cache(self._likeness)

    def _likeness(self, part: str, fold: int, shape: spaces.Shape) -> np.ndarray:
        scatter = self.scatters[part, fold]
        centred = projections.source(part, self.means) - scatter.centre
        vectors = projections.unit(centred @ spaces.reshaping(scatter, shape)).astype(np.float32)
        return vectors[self.folds == fold] @ vectors.T

    def scores(self, shapes: dict[str, spaces.Shape]) -> np.ndarray:
        """4Q quadrant P@5, Emotify genre P@5 and Emotify artist MRR."""
        found = []
        for fold in range(_FOLDS):
            parts = (
                s.weight * self.likeness(p, fold, s._replace(weight=1)) for p, s in shapes.items()
            )
            distances = -sum(parts)[:, self.folds == fold]
            members = [clip for clip, f in zip(self.clips, self.folds, strict=True) if f == fold]
            for source in ("4q", "emotify"):
                rows = [i for i, clip in enumerate(members) if clip.source == source]
                labels, artists = zip(
                    *((members[i].label, members[i].artist) for i in rows), strict=True
                )
                among = distances[np.ix_(rows, rows)]
                found.append(precision_at_5(among, labels, artists).mean())
            found.append(np.nanmean(artist_reciprocal_rank(among, artists)))
        return np.reshape(found, (_FOLDS, 3)).mean(axis=0)


def main() -> None:
    model = ship.Shipped(ship.shipped_network()).eval()
    search = Search(ship.heard_tracks(model), ship.heard_tracks(model, stored=True))
    shapes = dict(spaces.SHAPES)
    print("as shipped", search.scores(shapes).round(3), flush=True)

    def merit(candidate: dict[str, spaces.Shape]) -> float:
        return search.scores(candidate) @ (0.45, 0.4, 0.15)  # the artist measure moves most

    for _, field, part in product(range(2), CHOICES, shapes):
        others = [shapes | {part: shapes[part]._replace(**{field: v})} for v in CHOICES[field]]
        if merit(best := max(others, key=merit)) > merit(shapes) + _WORTH_A_CHANGE:
            shapes = best
            print(part, shapes[part], search.scores(shapes).round(3), flush=True)
    print(shapes)


if __name__ == "__main__":
    main()
