"""The peers, each analysing a file as its own manual says.

`python -m benchmarks.peers NAME FOLDER` analyses a folder on all cores, importing only that peer.
"""

import os
import subprocess
import sys
import tempfile
from multiprocessing import Pool
from pathlib import Path

import numpy as np

MUSLY_RATE = 22050


def bliss(path: Path) -> list[float]:
    from bliss_audio import Song

    return Song(str(path)).analysis


def sonara(path: Path) -> list[float]:
    import sonara

    return sonara.analyze_file(str(path), features=["embedding"])["embedding"]


def sonara_distances(embeddings: list[list[float]], profile: str) -> np.ndarray:
    from sonara import embedding_distance

    return np.array(
        [[embedding_distance(a, b, profile=profile) for b in embeddings] for a in embeddings]
    )


def musly(path: Path, seconds: float = 30) -> bytes:
    """The model of the middle `seconds`, decoded in process: pymusly would start ffmpeg."""
    import pymusly

    from tunekin.audio.file import AudioFile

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


def _samples(path: Path) -> np.ndarray:
    """At 16 kHz, by PyAV, which is faster than librosa's loader and reads every format."""
    from tunekin.audio.file import read_samples

    return read_samples(path)


def essentia(path: Path) -> None:
    from essentia.standard import MusicExtractor

    MusicExtractor()(str(path))


def librosa_features(path: Path) -> None:
    """The 2008 paper's features."""
    import librosa

    samples = _samples(path)
    librosa.cqt(samples, sr=16000)
    librosa.autocorrelate(librosa.onset.onset_strength(y=samples, sr=16000), max_size=179)
    mfcc = librosa.feature.mfcc(y=samples, sr=16000)
    for order in (1, 2):
        librosa.feature.delta(mfcc, order=order)


def floor(path: Path) -> None:
    """Seeks to the audio that a default scan reads and decodes it, with no resampling."""
    import av

    from tunekin.audio import SEGMENT_SECONDS
    from tunekin.audio.segments import DEFAULT_SEGMENTS

    with av.open(path) as container:
        stream = container.streams.audio[0]
        for slot in range(DEFAULT_SEGMENTS):
            container.seek(int(container.duration * slot / DEFAULT_SEGMENTS))
            wanted = SEGMENT_SECONDS * stream.cctx.sample_rate
            for frame in container.decode(stream):
                if (wanted := wanted - frame.samples) <= 0:
                    break


def musicnn_itself(patches: np.ndarray) -> tuple[np.ndarray, float]:
    """The MSD model's embeddings by musicnn's own code on one thread, and their CPU seconds."""
    from training.corpus import TEACHERS_PYTHON

    with tempfile.TemporaryDirectory() as folder:
        np.save(given := Path(folder, "patches.npy"), patches)
        script, results = Path(__file__).with_name("run_musicnn.py"), Path(folder, "results.npz")
        subprocess.run([TEACHERS_PYTHON, script, given, results], check=True, capture_output=True)
        with np.load(results) as arrays:
            return arrays["embeddings"], float(arrays["seconds"])


def musicnn_patches(samples: np.ndarray) -> np.ndarray:
    """16 kHz samples -> (patches, 187, 96), as musicnn cuts them: side by side, from librosa."""
    import librosa

    mel = librosa.feature.melspectrogram(y=samples, sr=16000, n_fft=512, hop_length=256, n_mels=96)
    return np.log10(1 + 10000 * mel.T[: mel.shape[1] // 187 * 187]).reshape(-1, 187, 96)


def musicnn(
    name: str, model: str = "MSD", split: str = ""
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The penultimate layer and each tag's score for each of `rows(name, split)`, over whole clips.

    Evaluated by training/teacher.py, which benchmarks/starter.py checks against musicnn's code.
    """
    import torch

    from benchmarks.datasets import cached, rows
    from training.teacher import Teacher

    def compute():
        teacher, embeddings, scores = Teacher(model), [], []
        for row in rows(name, split):
            embedding, _ = teacher(torch.from_numpy(musicnn_patches(_samples(row["path"]))))
            embeddings.append(embedding.mean(0).numpy())
            scores.append(teacher.logits(embedding).sigmoid().mean(0).numpy())
        return np.array(embeddings), dict(zip(teacher.tags, np.transpose(scores), strict=True))

    return cached(f"{name}-musicnn-{model}{split}", compute)


def _musicnn_files(paths: list[Path]) -> None:
    musicnn_itself(np.concatenate([musicnn_patches(_samples(path)) for path in paths]))


def _analyse_folder(name: str, folder: str) -> None:
    paths, cores = sorted(Path(folder).iterdir()), os.cpu_count()
    if name == "sonara":  # it has threads of its own
        from sonara import analyze_batch

        results = analyze_batch(list(map(str, paths)), features=["embedding"])
        assert not any(result.failed for result in results)
        return
    with Pool(cores) as pool:
        if name == "musicnn":  # TensorFlow starts once a core
            pool.map(_musicnn_files, [paths[core::cores] for core in range(cores)])
        else:
            pool.map(globals()[name], paths, chunksize=1)


if __name__ == "__main__":
    _analyse_folder(*sys.argv[1:])
