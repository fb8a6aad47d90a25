"""The teachers: musicnn's two checkpoints, evaluated without their dead filters.

Weight decay left most first-layer filters with a constant output. Skipping them labels patches
many times faster. `benchmarks/starter.py` scores the student against musicnn's own code.
"""

import numpy as np
import torch
from torch.nn import functional

from training.corpus import WORK

PATCH_FRAMES = 187
_EPSILON = 1e-3  # Keras's, in batch normalisation
_DEAD_VARIANCE = 1e-5


class Teacher:
    def __init__(self, name: str) -> None:
        self._arrays = dict(np.load(WORK / f"{name}.npz"))
        self.tags = self._arrays["tags"].tolist()

    def _get(self, layer: str, index: int, field: str) -> torch.Tensor:
        return torch.from_numpy(self._arrays[f"{layer}{f'_{index}' if index else ''}/{field}"])

    def _affine(self, index: int) -> tuple[torch.Tensor, torch.Tensor]:
        """A batch normalisation as (scale, shift)."""
        gamma, beta, mean, variance = (
            self._get("batch_normalization", index, field)
            for field in ("gamma", "beta", "moving_mean", "moving_variance")
        )
        scale = gamma / torch.sqrt(variance + _EPSILON)
        return scale, beta - mean * scale

    def _live(self, conv: int) -> torch.Tensor:
        return self._get("batch_normalization", conv + 1, "moving_variance") > _DEAD_VARIANCE

    def _front(self, conv: int, patches: torch.Tensor) -> torch.Tensor:
        """(batch, frames, bands) -> (batch, frames, live filters), pooled over frequency."""
        live = self._live(conv)
        kernel = self._get("conv2d", conv, "kernel")[..., live].permute(3, 2, 0, 1)
        scale, shift = (part[live] for part in self._affine(conv + 1))
        # The maximum commutes with everything after the convolution, up to the scale's sign.
        sign = torch.sign(scale)
        span = kernel.shape[2]
        padded = functional.pad(patches, (0, 0, (span - 1) // 2, span // 2))[:, None]
        peak = functional.conv2d(padded, kernel * sign[:, None, None, None]).amax(3).mT
        return torch.relu(peak * sign + self._get("conv2d", conv, "bias")[live]) * scale + shift

    def _middle(self, conv: int, frames: torch.Tensor) -> torch.Tensor:
        kernel = self._get("conv2d", conv, "kernel")[:, :, 0].permute(2, 1, 0)
        out = functional.conv1d(frames.mT, kernel, self._get("conv2d", conv, "bias"), padding=3)
        scale, shift = self._affine(conv + 1)
        return torch.relu(out.mT) * scale + shift

    def logits(self, embedding: torch.Tensor) -> torch.Tensor:
        return embedding @ self._get("dense", 1, "kernel") + self._get("dense", 1, "bias")

    @torch.no_grad()
    def __call__(self, patches: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Log-mel patches (batch, 187, 96) -> the embedding (batch, 200) and the outputs of the
        live first-layer filters (batch, 187, filters)."""
        scale, shift = self._affine(0)
        hints = torch.cat([self._front(conv, patches * scale + shift) for conv in range(5)], 2)
        resting = [self._get("batch_normalization", conv + 1, "beta") for conv in range(5)]
        front = torch.cat(resting).repeat(*hints.shape[:2], 1)
        front[..., torch.cat([self._live(conv) for conv in range(5)])] = hints
        layers = [front, self._middle(5, front)]
        for conv in (6, 7):
            layers.append(layers[-1] + self._middle(conv, layers[-1]))
        frames = torch.cat(layers, 2)
        pooled = torch.stack([frames.amax(1), frames.mean(1)], 2).flatten(1)
        scale, shift = self._affine(9)
        hidden = (pooled * scale + shift) @ self._get("dense", 0, "kernel")
        scale, shift = self._affine(10)
        return torch.relu(hidden + self._get("dense", 0, "bias")) * scale + shift, hints
