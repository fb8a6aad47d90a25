"""The models and blocks that `train tags` chooses between."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from tunekin.learn.autoencoder import DenoisingAutoencoder
from tunekin.learn.kernel_tagger import KernelTagger
from tunekin.learn.segments import Tracks
from tunekin.learn.tagger import Tagger
from tunekin.learn.validation import FOLDS, BaseTagger, Groups, Mask, mean_auc
from tunekin.library.batch import Batch
from tunekin.library.core import Library
from tunekin.library.records import Floats, Ids, Progress
from tunekin.library.tagging import track_segments, track_vectors

MIXES: list[dict[str, float]] = [
    {"embedding": 4, "tags": 2, "texture": 2, "aggregate": 1},
    {"embedding": 2, "tags": 1},
    {"texture": 2, "aggregate": 1},
]
"""How much each block counts in the kernel. The first is the favourite."""
BLOCKS = list(MIXES[0])
NETWORK_BLOCKS = ["embedding", "tags", "texture"]
PAPER_BLOCKS = ["aggregate"]
NETWORK_FROM = 500
"""The tracks with a tag from which a network is worth trying beside the kernel."""
SEGMENTS = 8
"""The most that the paper's network learns of one track."""


@dataclass(frozen=True)
class Candidate:
    name: str
    blocks: list[str]
    tagger: BaseTagger
    auc: float
    others: dict[str, float] = field(default_factory=dict)
    """The mean held-out ROC-AUC of the variants that it beat."""
    by_segment: bool = False


@dataclass(frozen=True)
class Trial:
    """Fits candidates to one set of labels. They share a seed, and so their folds."""

    Y: Floats
    presumed: Mask
    groups: Groups
    seed: int
    progress: Progress

    def defaults(self, batch: Batch) -> list[Candidate]:
        """The candidates for the tracks of `batch`, best first."""
        candidates = [self._kernel(batch)]
        if (self.Y >= 0.5).any(axis=1).sum() >= NETWORK_FROM:
            tagger = Tagger(
                pretrain=False, learning_rates=[0.1], threshold_folds=FOLDS, random_state=self.seed
            )
            auc = self._fit(tagger, track_vectors(batch, NETWORK_BLOCKS), "Training networks")
            name = _name("a network", NETWORK_BLOCKS)
            candidates.append(Candidate(name, NETWORK_BLOCKS, tagger, auc))
        return sorted(candidates, key=lambda candidate: -candidate.auc)

    def paper(self, library: Library, ids: Ids) -> Candidate:
        """The 2008 system for the tracks `ids`, pretrained on the whole library's segments."""
        every = np.random.default_rng(self.seed).permutation(library.ids())

        def read() -> Iterator[Floats]:
            done = 0
            for part in library.batches(every):
                self.progress("Pretraining", done, len(every))
                yield np.concatenate(_segments(library, part))
                done += len(part)

        start = DenoisingAutoencoder(random_state=self.seed).fit_stream(read)
        tagger = Tagger(threshold_folds=FOLDS, random_state=self.seed)
        auc = self._fit(tagger, _segments(library, ids), "Training networks", autoencoder=start)
        name = _name("the 2008 paper's network", PAPER_BLOCKS)
        return Candidate(name, PAPER_BLOCKS, tagger, auc, by_segment=True)

    def _kernel(self, batch: Batch) -> Candidate:
        tagger = KernelTagger(weightings(batch.setup.blocks), random_state=self.seed)
        auc = self._fit(tagger, track_vectors(batch, BLOCKS), "Comparing blocks")
        names = [_name("kernel ridge", list(mix)) for mix in MIXES]
        ascending = sorted(tagger.validation_aucs_.items(), key=lambda item: item[1])
        others = {names[mix]: area for (mix, _, _), area in ascending if mix != tagger.weighting_}
        return Candidate(names[tagger.weighting_], BLOCKS, tagger, auc, others)

    def _fit(self, tagger: Tagger | KernelTagger, X: Tracks, task: str, **start: Any) -> float:
        progress = partial(self.progress, task)
        tagger.fit(X, self.Y, self.groups, presumed=self.presumed, progress=progress, **start)
        return mean_auc(self.Y, tagger.held_out_scores_)


def _segments(library: Library, ids: Ids) -> list[Floats]:
    return [
        track[:: -(-len(track) // SEGMENTS)].copy()
        for part in library.batches(ids, 256)
        for track in track_segments(Batch.stored(library, part), PAPER_BLOCKS)
    ]


def weightings(widths: Mapping[str, int]) -> Floats:
    """`MIXES` as a weight for each column of `BLOCKS`, given each block's width."""
    shares = [[mix.get(name, 0) / widths[name] for name in BLOCKS] for mix in MIXES]
    return np.repeat(np.array(shares, np.float32), [widths[name] for name in BLOCKS], axis=1)


def _name(model: str, blocks: Sequence[str]) -> str:
    return f"{model} on {' + '.join(blocks)}"
