"""The contest's three steps: extract, train, classify. They share a scratch folder."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from tunekin.errors import TunekinError
from tunekin.experiments.tagging.files import TagTable
from tunekin.features.analysis import analyze
from tunekin.features.catalog import VERSION
from tunekin.learn.autoencoder import DenoisingAutoencoder
from tunekin.learn.scorers import from_arrays
from tunekin.learn.tagger import Tagger
from tunekin.learn.validation import FOLDS
from tunekin.library.files import replacing
from tunekin.library.names import fold
from tunekin.library.reading import describe
from tunekin.library.records import Floats, Progress, quiet

CHUNK_CLIPS = 256


class Contest:
    """A clip that cannot be heard is passed over, and `skipped` gives the reason."""

    def __init__(self, scratch: Path, threads: int | None = None, progress: Progress = quiet):
        self.scratch = scratch
        self.threads = threads or os.cpu_count()
        self.progress = progress
        self.skipped: dict[str, str] = {}

    def extract(self, clips: Sequence[str]) -> dict[str, Path]:
        """Section 2.1: for each clip, the file that keeps its segments' 466 values."""
        (self.scratch / "features").mkdir(parents=True, exist_ok=True)
        extracted = {}
        pool = ThreadPoolExecutor(self.threads)
        try:
            with threadpool_limits(1):
                for done, file in enumerate(pool.map(self._extract, clips)):
                    if file:
                        extracted[clips[done]] = file
                    self.progress("Extracting", done + 1, len(clips))
        finally:
            pool.shutdown(cancel_futures=True)
        if not extracted:
            raise TunekinError("No clip of the list could be read; check its paths.")
        return extracted

    def train(
        self,
        labels: TagTable,
        unlabelled: Sequence[str] = (),
        auxiliary: TagTable | None = None,
        random_state: int = 0,
    ) -> Tagger:
        """Sections 2.2 to 2.4. All three collections pretrain, streamed from the scratch folder."""
        X, Y, files = self._load(labels)
        if len(X) < 2:
            raise TunekinError("Training needs at least two clips; list more.")
        heard, second = list(files.values()), None
        if auxiliary:
            other_X, other_Y, other_files = self._load(auxiliary)
            second = other_X, other_Y
            heard += other_files.values()
        if unlabelled:
            heard += self.extract(unlabelled).values()
        artists = [str(_read(file)["artist"]) or clip for clip, file in files.items()]
        with threadpool_limits(self.threads):
            start = pretrain(list(dict.fromkeys(heard)), random_state, self.progress)
            tagger = Tagger(threshold_folds=FOLDS, random_state=random_state).fit(
                X,
                Y,
                artists if len(set(artists)) > 1 else None,
                auxiliary=second,
                autoencoder=start,
                progress=partial(self.progress, "Training networks"),
            )
        about = {"tags": labels.tags, "thresholds": tagger.thresholds_, "version": VERSION}
        _write(self.scratch / "model.npz", tagger.scorer_.arrays() | about)
        return tagger

    def classify(self, clips: Sequence[str]) -> tuple[TagTable, Floats]:
        """Section 2.5: the scores, 0 for a skipped clip, and each tag's threshold."""
        path = self.scratch / "model.npz"
        if not path.exists() or (model := _read(path))["version"] != VERSION:
            raise TunekinError(f"{self.scratch} holds no model of this version; run -train first.")
        scorer, files = from_arrays(model), self.extract(clips)
        scores = np.zeros((len(clips), len(model["tags"])), np.float32)
        for row, clip in enumerate(clips):
            if clip in files:
                [scores[row]] = scorer([_segments(files[clip])])
        return TagTable(list(clips), model["tags"].tolist(), scores), model["thresholds"]

    def _extract(self, clip: str) -> Path | None:
        try:
            status = Path(clip).stat()
            stamp = repr((Path(clip).absolute(), status.st_size, status.st_mtime_ns, VERSION))
            file = self.scratch / "features" / f"{hashlib.sha256(stamp.encode()).hexdigest()}.npz"
            if file.exists():
                return file
            segments = analyze(clip, whole=True).segments["aggregate"].astype(np.float16)
            artist = fold(describe(Path(clip)).artist)
        except (TunekinError, OSError) as error:
            self.skipped[clip] = getattr(error, "strerror", None) or str(error)
            return None
        _write(file, {"segments": segments, "artist": artist})
        return file

    def _load(self, table: TagTable) -> tuple[list[Floats], Floats, dict[str, Path]]:
        files = self.extract(table.clips)
        X = list(map(_segments, files.values()))
        return X, table.values[[clip in files for clip in table.clips]], files


def pretrain(
    files: Sequence[Path], random_state: int, progress: Progress = quiet
) -> DenoisingAutoencoder:
    """Section 2.2, holding the segments of only a few of the extracted `files` at a time."""
    order = np.random.default_rng(random_state).permutation(len(files))

    def read() -> Iterator[Floats]:
        for start in range(0, len(order), CHUNK_CLIPS):
            progress("Pretraining", start, len(order))
            chunk = order[start : start + CHUNK_CLIPS]
            yield np.concatenate([_segments(files[index]) for index in chunk], dtype=np.float32)

    return DenoisingAutoencoder(random_state=random_state).fit_stream(read)


def _segments(path: Path) -> Floats:
    with np.load(path) as archive:
        return np.asarray(archive["segments"])


def _read(path: Path) -> dict[str, Any]:
    with np.load(path) as archive:
        return dict(archive)


def _write(path: Path, arrays: dict[str, Any]) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)
