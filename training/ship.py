"""Turns a trained network into the package's weights folder."""

import hashlib
import json
from pathlib import Path

import numpy as np
import torch
from torch import nn

from training import distil, shards, spaces, vocabulary
from training.corpus import clips
from training.network import TEACHER_SIZE, Starter
from training.tracks import measured
from tunekin.features.catalog import BLOCKS, WEIGHTS
from tunekin.features.starter import OUTPUTS

# The export folds layers together, so the parameters are kept too, to tune or train further.
_PARAMETERS = Path("training/network.npz")
_SCORE_SLOPE = 2  # the teachers are rarely sure, so their logits are stretched about the threshold


class Shipped(nn.Module):
    """The network with the outputs that the package reads, `starter.OUTPUTS`.

    The embedding is the first teacher's, then the leading principal components of the second's.
    """

    def __init__(self, network: Starter) -> None:
        super().__init__()
        self.network = network
        mtt = distil.tensors(np.concatenate([shards.load(n)[:] for n in range(2)]))["mtt"]
        mtt = mtt[mtt[:, 0].isfinite()]
        self.mtt_centre = mtt.mean(0)
        components = torch.linalg.svd(mtt - self.mtt_centre, full_matrices=False).Vh
        self.mtt_components = components[: len(BLOCKS["embedding"]) - TEACHER_SIZE].T / 2
        probes = torch.cat([torch.zeros(1, 2 * TEACHER_SIZE), torch.eye(2 * TEACHER_SIZE)])
        logits = vocabulary.merged_logits(*probes.chunk(2, 1))
        self.tag_bias, self.tag_weights = logits[0], logits[1:] - logits[0]

    def keep_tags(self, thresholds: dict[str, float]) -> None:
        """Drop the other tags, and move each threshold to a logit of 0."""
        kept = [list(vocabulary.GROUPS).index(tag) for tag in thresholds]
        self.tag_weights = _SCORE_SLOPE * self.tag_weights[:, kept]
        self.tag_bias = _SCORE_SLOPE * (self.tag_bias[kept] - torch.tensor([*thresholds.values()]))

    def forward(self, mel: torch.Tensor) -> tuple[torch.Tensor, ...]:
        out = self.network(mel)
        return (
            torch.cat([out.msd, (out.mtt - self.mtt_centre) @ self.mtt_components], 1),
            nn.functional.normalize(out.signature),
            torch.cat([out.msd, out.mtt], 1) @ self.tag_weights + self.tag_bias,
            out.noise.sigmoid()[:, None],
        )


@torch.no_grad()
def heard_tracks(model: Shipped, stored: bool = False) -> list[spaces.Rows]:
    """Every training track's statistics and network outputs, a row a segment."""
    tracks = []
    for clip in clips():
        rows = measured(clip, stored)
        mel = torch.from_numpy(rows.pop("mel")).float()
        outputs = [out.unflatten(0, (-1, len(mel))).mean(0).numpy() for out in model(mel)]
        tracks.append(rows | dict(zip(OUTPUTS, outputs, strict=True)))
    return tracks


@torch.no_grad()
def _agreement(model: Shipped) -> np.ndarray:
    """Each candidate tag's correlation with the teachers, on the held-out artists' patches."""
    batch = distil.tensors(shards.load(shards.DEVELOPMENT))
    ours = torch.cat([model(patches)[2] for patches in batch["patch"].split(50)])
    theirs = vocabulary.merged_logits(batch["msd"], batch["mtt"])
    return torch.cosine_similarity(ours - ours.mean(0), theirs - theirs.mean(0), 0).numpy()


def shipped_network() -> Starter:
    network = Starter()
    with np.load(_PARAMETERS) as arrays:
        network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    return network


def ship(network: Starter) -> None:
    np.savez(_PARAMETERS, **network.state_dict())
    model = Shipped(network).eval()
    tracks = heard_tracks(model)
    track_logits = np.array([rows["tag_logits"].mean(axis=0) for rows in tracks])
    thresholds = vocabulary.thresholds(track_logits, _agreement(model))
    model.keep_tags(thresholds)
    example = torch.from_numpy(measured(clips()[0])["mel"][:1]).float()
    files = WEIGHTS / "starter.onnx", WEIGHTS / "projections.npz"
    torch.onnx.export(
        model, example, files[0], input_names=["mel"], output_names=OUTPUTS, dynamo=False
    )
    np.savez(files[1], **spaces.fit(tracks, heard_tracks(model, stored=True)))
    manifest = {
        "weights": hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8],
        "tags": {tag: vocabulary.GROUPS[tag] for tag in thresholds},
    }
    (WEIGHTS / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")
