"""How faithful the map is to the library's distance: `python -m benchmarks.atlas`."""

import tempfile
from pathlib import Path
from unittest.mock import patch

from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

from benchmarks.datasets import DATA
from benchmarks.report import table
from tunekin import Library
from tunekin.library import atlas

LIBRARIES = {"Debian": DATA / "debian", "4Q": DATA / "4q"}


def measure(music: Path) -> list[object]:
    with tempfile.TemporaryDirectory() as scratch, Library(scratch) as library:
        library.scan(music)
        vectors, maps = library.vectors(), []
        for landmarks in (atlas.LANDMARKS, len(vectors) // 4):
            (library.folder / "map.npz").unlink(missing_ok=True)
            with patch.object(atlas, "LANDMARKS", landmarks):
                maps.append(atlas.places(library, library.snapshot()))
    maps.append(PCA(2, random_state=0).fit_transform(vectors))
    return [
        len(vectors),
        *(f"{trustworthiness(vectors, flat, n_neighbors=10):.3f}" for flat in maps),
    ]


if __name__ == "__main__":
    header = ["Library", "Tracks", "The map", "With a quarter as landmarks", "PCA"]
    table(header, [[name, *measure(folder)] for name, folder in LIBRARIES.items()])
