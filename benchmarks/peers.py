"""The peers: bliss, sonara, Musly and musicnn, each analysing a file as its own manual says."""

from pathlib import Path

import numpy as np

from benchmarks.datasets import cached, rows
from tunekin.audio.file import AudioFile

MUSLY_RATE = 22050


def bliss(path: Path) -> list[float]:
    from bliss_audio import Song

    return Song(str(path)).analysis


def sonara(path: Path) -> list[float]:
    import sonara

    return sonara.analyze_file(str(path), features=["embedding"])["embedding"]


def musly(path: Path, seconds: float = 30) -> bytes:
    """The model of the middle `seconds`, decoded in process: pymusly would start ffmpeg."""
    import pymusly

    with AudioFile(path) as audio:
        start = max(audio.duration - seconds, 0) / 2
        samples = np.concatenate(list(audio.stream((start, start + seconds), MUSLY_RATE)))
    jukebox = pymusly.MuslyJukebox()
    return jukebox.serialize_track(jukebox.track_from_audiodata(samples.tolist()))


def musly_distances(models: list[bytes]) -> np.ndarray:
    import pymusly

    jukebox = pymusly.MuslyJukebox()
    tracks = list(enumerate(map(jukebox.deserialize_track, models)))
    jukebox.set_style([track for _, track in tracks])
    jukebox.add_tracks(tracks)
    return np.array([jukebox.compute_similarity(seed, tracks) for seed in tracks])


def musicnn_patches(samples: np.ndarray) -> np.ndarray:
    """16 kHz samples -> (patches, 187, 96), as musicnn cuts them: side by side, from librosa."""
    import librosa

    mel = librosa.feature.melspectrogram(y=samples, sr=16000, n_fft=512, hop_length=256, n_mels=96)
    return np.log10(1 + 10000 * mel.T[: mel.shape[1] // 187 * 187]).reshape(-1, 187, 96)


def musicnn(name: str, model: str = "MSD") -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The penultimate layer and each tag's score for each of `rows(name)`, over whole clips.

    Evaluated by training/teacher.py, which benchmarks/starter.py checks against musicnn's code.
    """

    def compute():
        import torch

        from training.teacher import Teacher

        teacher, embeddings, scores = Teacher(model), [], []
        for row in rows(name):
            with AudioFile(row["path"]) as audio:
                embedding, _ = teacher(torch.from_numpy(musicnn_patches(audio.read())))
            embeddings.append(embedding.mean(0).numpy())
            scores.append(teacher.logits(embedding).sigmoid().mean(0).numpy())
        return np.array(embeddings), dict(zip(teacher.tags, np.transpose(scores), strict=True))

    return cached(f"{name}-musicnn-{model}", compute)
