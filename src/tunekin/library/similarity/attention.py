"""What a learned distance attends to, in words.

Its squares over random pairs of tracks are fitted by a non-negative sum of the squared differences
in columns that have a meaning. Each column's share is its part of that sum. The default distance is
one more term, so that the shares show what sets this listener apart.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from tunekin.library.records import Floats
from tunekin.library.similarity.aspects import ASPECTS, AUDIBLE, NAMES
from tunekin.library.similarity.distance import Blocks, joined

_PAIRS = 4000
_RIDGE = 0.02  # shares a part out among columns that say the same
_SPOKEN = {"tempo": "tempo", "meter": "meter", "key": "key", "mode": "major or minor"}


class Attention(NamedTuple):
    aspects: dict[str, float]
    tags: list[str]
    attends: str


def attention(vectors: Floats, blocks: Blocks, tags: list[str]) -> Attention:
    """`tags` names the columns of the block "scores", which make up the aspect "style"."""
    shares = _shares(vectors, blocks("default"), joined(blocks, (*AUDIBLE, "scores")))
    audible, by_tag = np.split(shares, [len(NAMES)])
    totals = {str(aspect): float(audible[aspect == ASPECTS].sum()) for aspect in np.unique(ASPECTS)}
    totals["style"] = float(by_tag.sum())
    totals = dict(sorted(totals.items(), key=lambda item: -item[1]))
    leading = [tags[column] for column in np.argsort(-by_tag)[:5] if by_tag[column] >= 0.03]

    def spoken(aspect: str) -> str:
        columns = np.flatnonzero((aspect == ASPECTS) & (audible > totals[aspect] / 3))
        details = [_SPOKEN[name] for name in NAMES[columns] if name in _SPOKEN]
        above_all = f", above all {' and '.join(details)}" if details else ""
        return f"{aspect} ({totals[aspect]:.0%}{above_all})"

    named = [spoken(aspect) for aspect, share in totals.items() if share >= 0.1]
    text = f"You go by {', then '.join(named)}." if named else ""
    if leading:
        text += f" The tags that count most: {', '.join(leading)}."
    return Attention(totals, leading, text)


def _shares(vectors: Floats, default: Floats, columns: Floats) -> Floats:
    first, second = np.random.default_rng(0).integers(len(vectors), size=(2, _PAIRS))
    first, second = first[first != second], second[first != second]

    def apart(rows: Floats) -> Floats:
        return np.asarray(np.square(rows[first] - rows[second]))

    squares = np.column_stack([apart(columns), apart(default).sum(axis=1)])
    squares /= squares.mean(axis=0) + 1e-12
    target = apart(vectors).sum(axis=1)
    squares -= squares.mean(axis=0)  # A constant stands for what no column explains.
    gram = (squares.T @ squares).astype(np.float64) / len(target)
    root = cholesky(gram + np.diag([*[_RIDGE] * columns.shape[1], 1e-6]))
    weights = nnls(root, solve_triangular(root, target @ squares / len(target), trans="T"))[0][:-1]
    return np.asarray(weights / max(weights.sum(), 1e-30), np.float32)
