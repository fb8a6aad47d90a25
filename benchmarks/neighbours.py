"""How good the default distance's neighbours are, beside the peers', on the validation split."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.preprocessing import scale

from benchmarks import datasets, peers, ranking
from benchmarks.report import table

MEASURES = ("4Q quadrant P@5", "Emotify genre P@5", "Emotify artist MRR")
PEERS = ("bliss", "sonara", "Musly", "musicnn")


def _vector_distances(vectors) -> list[np.ndarray]:
    raw = np.array(vectors, float)
    variants = raw, raw - raw.mean(axis=0), scale(raw)
    return [cdist(v, v, metric) for v in variants for metric in ("euclidean", "cosine")]


def _distances(name: str, chosen: list[int]) -> dict[str, list[np.ndarray]]:
    """For each system, a matrix for each of its settings."""
    rows, analyses = datasets.rows(name), datasets.analyses(name)
    paths = [rows[i]["path"] for i in chosen]
    bliss, sonara, musly = (
        datasets.cached(f"{name}-{peer.__name__}", lambda peer=peer: list(map(peer, paths)))
        for peer in (peers.bliss, peers.sonara, peers.musly)
    )
    ours = np.array([analyses[i].blocks["default"] for i in chosen])
    profiles = [peers.sonara_distances(sonara, profile) for profile in ("default", "timbre")]
    return {
        "bliss": _vector_distances(bliss),
        "sonara": _vector_distances(sonara) + profiles,
        "Musly": [peers.musly_distances(musly)],
        "musicnn": _vector_distances(peers.musicnn(name)[0][chosen]),
        "Tunekin": [cdist(ours, ours)],
    }


def _scores(name: str, label: str) -> list[dict[str, tuple[float, np.ndarray]]]:
    """For P@5 and for artist MRR: each system's best score, and that setting's bootstrap draws."""
    rows = datasets.rows(name)
    chosen = [i for i, row in enumerate(rows) if row["split"] == "validation"]
    labels, artists = ([rows[i][column] for i in chosen] for column in (label, "artist"))
    systems = _distances(name, chosen)

    def best(measure, matrices):
        scores = max(map(measure, matrices), key=np.nanmean)
        return np.nanmean(scores), ranking.resampled(artists, lambda i: np.nanmean(scores[i]))

    measures = (
        lambda distances: ranking.precision_at_5(distances, labels, artists),
        lambda distances: ranking.artist_reciprocal_rank(distances, artists),
    )
    return [{system: best(m, matrices) for system, matrices in systems.items()} for m in measures]


def main() -> None:
    columns = [_scores("4q", "quadrant")[0], *_scores("emotify", "genre")]
    columns.append(
        {s: tuple(sum(c[s][part] for c in columns) / 3 for part in (0, 1)) for s in columns[0]}
    )
    header = ["", *MEASURES, "Mean"]
    table(header, ([s, *(f"{column[s][0]:.3f}" for column in columns)] for s in columns[0]))

    def lead(column, peer):
        return ranking.interval(
            *(a - b for a, b in zip(column["Tunekin"], column[peer], strict=True))
        )

    header[0] = "Tunekin minus"
    table(header, ([peer, *(lead(column, peer) for column in columns)] for peer in PEERS))


if __name__ == "__main__":
    main()
