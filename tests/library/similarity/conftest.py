import numpy as np
import pytest

from tunekin.library.tables import write_csv


@pytest.fixture
def taste(library):
    """A simulated listener who goes by one descriptor in which the default distance is poor."""
    descriptors, default = library.blocks("descriptors"), library.blocks("default")

    def apart(values):
        return np.linalg.norm(values[:, None] - values, axis=2).ravel()

    varied = [column for column in descriptors.T if len(set(column)) > 20]
    values = min(
        varied, key=lambda column: np.corrcoef(apart(column[:, None]), apart(default))[0, 1]
    )
    return dict(zip(library.tracks(), values.tolist(), strict=True))


@pytest.fixture
def judged(taste):
    """(anchor, closer, farther) tracks."""
    tracks, rng = list(taste), np.random.default_rng(0)
    trios = ([tracks[i] for i in rng.choice(len(tracks), 3, replace=False)] for _ in range(150))
    return [(a, *sorted(rest, key=lambda t: abs(taste[t] - taste[a]))) for a, *rest in trios]


@pytest.fixture
def table(judged, tmp_path):
    path = tmp_path / "triplets.csv"
    write_csv(path, ("anchor", "closer", "farther"), [[t.path for t in row] for row in judged])
    return path
