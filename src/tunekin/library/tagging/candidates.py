"""The models and blocks that `train tags` chooses between."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tunekin.learn.autoencoder import DenoisingAutoencoder
from tunekin.learn.kernel_tagger import KernelTagger
from tunekin.learn.tagger import Tagger
from tunekin.learn.validation import FOLDS, BaseTagger, Groups, mean_auc
from tunekin.library.batch import Batch
from tunekin.library.core import Library
from tunekin.library.records import Floats, Ids, Progress
from tunekin.library.tagging import track_segments, track_vectors
from tunekin.library.tagging.labels import Labels

MIXES: list[dict[str, float]] = [
    {"embedding": 2, "tags": 1, "texture": 2, "aggregate": 1},
    {"embedding": 2, "tags": 1},
    {"texture": 2, "aggregate": 1},
]
"""How much each block counts in the kernel. The first wins a tie."""
KERNEL_BLOCKS = list(MIXES[0])
NETWORK_BLOCKS = ["embedding", "aggregate"]
PAPER_BLOCKS = ["aggregate"]
NETWORK_FROM = 500
"""The labelled tracks from which a network is worth trying beside the kernel."""
SEGMENTS = 8
"""The most that a network learns of one track."""


@dataclass(frozen=True)
class Candidate:
    name: str
    blocks: list[str]
    tagger: BaseTagger
    auc: float
    others: dict[str, float]
    """The mean held-out ROC-AUC of the variants that it beat."""


@dataclass(frozen=True)
class Trial:
    """Fits candidates to one set of labels. They share a seed, and so their folds."""

    library: Library
    labels: Labels
    groups: Groups
    seed: int
    progress: Progress

    def defaults(self) -> list[Candidate]:
        if len(self.labels.ids) < NETWORK_FROM:
            return [self.kernel()]
        tagger = Tagger(learning_rates=[0.01], threshold_folds=FOLDS, random_state=self.seed)
        return [self.kernel(), self._network("a network", NETWORK_BLOCKS, tagger, None)]

    def kernel(self) -> Candidate:
        batch = Batch.stored(self.library, self.labels.ids)
        tagger = KernelTagger(weightings(batch.setup.blocks), random_state=self.seed).fit(
            track_vectors(batch, KERNEL_BLOCKS),
            self.labels.matrix,
            self.groups,
            presumed=self.labels.presumed,
            progress=partial(self.progress, "Comparing blocks"),
        )
        names = [_name("kernel ridge", list(mix)) for mix in MIXES]
        ascending = sorted(tagger.validation_aucs_.items(), key=lambda item: item[1])
        others = {names[mix]: auc for (mix, _, _), auc in ascending if mix != tagger.weighting_}
        auc = mean_auc(self.labels.matrix, tagger.held_out_scores_)
        return Candidate(names[tagger.weighting_], KERNEL_BLOCKS, tagger, auc, others)

    def paper(self) -> Candidate:
        """The 2008 system, pretrained on the segments of the whole library."""
        ids = np.random.default_rng(self.seed).permutation(self.library.ids())

        def read() -> Iterator[Floats]:
            for done, part in enumerate(self.library.batches(ids)):
                self.progress("Pretraining", done * len(part), len(ids))
                yield np.concatenate(self._segments(part, PAPER_BLOCKS))

        autoencoder = DenoisingAutoencoder(random_state=self.seed).fit_stream(read)
        tagger = Tagger(threshold_folds=FOLDS, random_state=self.seed)
        return self._network("the 2008 paper's network", PAPER_BLOCKS, tagger, autoencoder)

    def _network(
        self, model: str, blocks: list[str], tagger: Tagger, start: DenoisingAutoencoder | None
    ) -> Candidate:
        tagger.fit(
            self._segments(self.labels.ids, blocks),
            self.labels.matrix,
            self.groups,
            autoencoder=start,
            presumed=self.labels.presumed,
            progress=partial(self.progress, "Training networks"),
        )
        auc = mean_auc(self.labels.matrix, tagger.held_out_scores_)
        return Candidate(_name(model, blocks), blocks, tagger, auc, {})

    def _segments(self, ids: Ids, blocks: list[str]) -> list[Floats]:
        return [
            track[:: -(-len(track) // SEGMENTS)].copy()
            for part in self.library.batches(ids, 256)
            for track in track_segments(Batch.stored(self.library, part), blocks)
        ]


def weightings(widths: Mapping[str, int]) -> Floats:
    """`MIXES` as a weight for each column of `KERNEL_BLOCKS`, given each block's width."""
    shares = [[mix.get(name, 0) / widths[name] for name in KERNEL_BLOCKS] for mix in MIXES]
    return np.repeat(np.float32(shares), [widths[name] for name in KERNEL_BLOCKS], axis=1)


def _name(model: str, blocks: Sequence[str]) -> str:
    return f"{model} on {' + '.join(blocks)}"
