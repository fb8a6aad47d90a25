"""The starter network beside its teacher, musicnn, on the validation split."""

import time

import numpy as np
import torch
from sklearn.metrics import r2_score, roc_auc_score

from benchmarks import datasets, peers, ranking
from benchmarks.report import table
from training.network import TEACHER_SIZE
from training.teacher import PATCH_FRAMES, Teacher
from tunekin.audio import SAMPLE_RATE, SEGMENT_SAMPLES, SEGMENT_SECONDS
from tunekin.audio.file import read_samples
from tunekin.features import starter
from tunekin.features.catalog import BLOCKS
from tunekin.features.spectra import HOP, log_mel, mel_filters, power_spectrogram, spectra

SETS = ("4q", "emotify")
# People's genre -> our tag, then the tags of musicnn's two models that could stand for it.
GENRES = {
    "4q": {
        "Pop/Rock": ("rock", "MSD:rock", "MTT:rock"),
        "Rap": ("hip hop", "MSD:Hip-Hop"),
        "Jazz": ("jazz", "MSD:jazz"),
        "Country": ("country", "MSD:country", "MTT:country"),
        "Blues": ("blues", "MSD:blues"),
        "Electronic": ("electronic", "MSD:electronic", "MTT:electronic"),
        "Folk": ("folk", "MSD:folk"),
        "R&B": ("r&b", "MSD:rnb"),
        "New Age": ("new age", "MTT:new age"),
        "Easy Listening": ("easy listening", "MSD:easy listening"),
        "Classical": ("classical", "MTT:classical"),
    },
    "emotify": {
        "classical": ("classical", "MTT:classical"),
        "rock": ("rock", "MSD:rock", "MTT:rock"),
        "electronic": ("electronic", "MSD:electronic", "MTT:electronic"),
        "pop": ("pop", "MSD:pop", "MTT:pop"),
    },
}
ROWS = [row for name in SETS for row in datasets.rows(name, "validation")]
ARTISTS = [row["artist"] for row in ROWS]


def _chosen(name: str) -> np.ndarray:
    return np.array([row["split"] == "validation" for row in datasets.rows(name)])


def _ours(name: str, block: str) -> np.ndarray:
    return np.array([analysis.blocks[block] for analysis in datasets.analyses(name)])[_chosen(name)]


def _taught() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Three segments a clip: our input, and the teacher's embeddings of their first 3 s, at our
    level and at the file's own."""
    teacher, results = Teacher("MSD"), []
    for row in ROWS:
        samples = read_samples(row["path"])
        starts = np.linspace(0, len(samples), 5)[1:4].astype(int) - SEGMENT_SAMPLES // 2
        segments = np.array([samples[start : start + SEGMENT_SAMPLES] for start in starts])
        mel, raw = spectra(list(segments)).mel, log_mel(power_spectrogram(segments) @ mel_filters())
        heard = (teacher(torch.from_numpy(m[:, :PATCH_FRAMES]))[0] for m in (mel.mT, raw))
        results.append((mel, *heard))
    return tuple(map(np.array, zip(*results, strict=True)))


def embedding_table(mel: np.ndarray, same: np.ndarray, raw: np.ndarray) -> None:
    patches = np.array([[starter.hear(segment)[0][0] for segment in clip] for clip in mel])
    clips = np.concatenate([_ours(name, "embedding") for name in SETS])
    whole = np.concatenate([peers.musicnn(name)[0][_chosen(name)] for name in SETS])

    def explained(theirs: np.ndarray, ours: np.ndarray) -> str:
        def share(rows):
            flat = (x[rows, ..., :TEACHER_SIZE].reshape(-1, TEACHER_SIZE) for x in (theirs, ours))
            return r2_score(*flat, multioutput="variance_weighted")

        return ranking.interval(share(slice(None)), ranking.resampled(ARTISTS, share), "")

    table(
        ["musicnn's embedding of", "Share of its variance explained"],
        [
            ["a 3 s patch, the same input", explained(same, patches)],
            ["a 3 s patch, at the file's own level", explained(raw, patches)],
            ["a whole clip at its own level, against a default scan", explained(whole, clips)],
        ],
    )


def tag_rows(name: str) -> list[list]:
    rows = datasets.rows(name, "validation")
    ours = dict(zip(BLOCKS["tags"], _ours(name, "tags").T, strict=True))
    theirs = {f"MSD:{tag}": s[_chosen(name)] for tag, s in peers.musicnn(name)[1].items()}
    theirs |= {f"MTT:{tag}": s for tag, s in peers.musicnn(name, "MTT", "validation")[1].items()}
    given = [row.get("genres", row.get("genre")).split(";") for row in rows]
    genres = {}
    for genre, (tag, *rivals) in GENRES[name].items():
        truth = np.array([genre in labels for labels in given])
        if tag in ours and truth.sum() >= 5:
            best = max((theirs[rival] for rival in rivals), key=lambda s: roc_auc_score(truth, s))
            genres[genre] = truth, ours[tag], best

    def areas(picked) -> np.ndarray:
        """(genres, ours and theirs), without the genres that no picked clip has."""
        present = [(t[picked], *rest) for t, *rest in genres.values() if t[picked].any()]
        return np.array([[roc_auc_score(t, s[picked]) for s in rest] for t, *rest in present])

    def lead(picked) -> float:
        return np.subtract(*areas(picked).mean(axis=0))

    every = np.arange(len(rows))
    draws = ranking.resampled([row["artist"] for row in rows], lead, 500)
    names = [f"{name}: {genre} ({truth.sum()})" for genre, (truth, *_) in genres.items()]
    lines = [[n, f"{a:.3f}", f"{b:.3f}", ""] for n, (a, b) in zip(names, areas(every), strict=True)]
    means = (f"{mean:.3f}" for mean in areas(every).mean(axis=0))
    return [*lines, [f"**{name}: mean**", *means, ranking.interval(lead(every), draws)]]


def cost_table(mel: np.ndarray, same: np.ndarray) -> None:
    segments, wanted = mel[::3, 0], same[::3, 0]
    embeddings, seconds = peers.musicnn_itself(segments.mT[:, :PATCH_FRAMES])
    assert np.abs(embeddings - wanted).max() < 0.02, "training/teacher.py is not musicnn"
    theirs = seconds / len(segments) / (PATCH_FRAMES * HOP / SAMPLE_RATE)
    start = time.process_time()
    for segment in segments:
        starter.hear(segment)
    ours = (time.process_time() - start) / len(segments) / SEGMENT_SECONDS
    table(
        ["CPU ms for a second of audio", "Tunekin", "musicnn", "Ratio"],
        [
            [
                "the network alone",
                f"{ours * 1e3:.2f}",
                f"{theirs * 1e3:.1f}",
                f"{theirs / ours:.0f}x",
            ]
        ],
    )


def main() -> None:
    mel, same, raw = datasets.cached("taught-patches", _taught)
    embedding_table(mel, same, raw)
    header = ["ROC-AUC (clips)", "Tunekin", "musicnn", "Difference"]
    table(header, [line for name in SETS for line in tag_rows(name)])
    cost_table(mel, same)


if __name__ == "__main__":
    main()
