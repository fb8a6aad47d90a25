"""The teachers: musicnn's two checkpoints, evaluated without their dead filters.

Weight decay left most first-layer filters with a constant output. Skipping them labels patches
many times faster. `benchmarks/starter.py` scores the student against musicnn's own code.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from training.corpus import WORK

PATCH_FRAMES = 187
_EPSILON = 1e-3  # Keras's, in batch normalisation
_DEAD_VARIANCE = 1e-5
_FRONT = range(5)  # the convolutions that hear the patch; the next three follow them in time


class Inside(NamedTuple):
    """What a teacher computes between its first layer and its embedding."""

    middle: torch.Tensor  # (batch, 64, frames): its last layer over time
    pooled: torch.Tensor  # (batch, values): the live layers' maxima and means over time
    drive: torch.Tensor  # (batch, 200): the embedding before it is rectified


def _pool(frames: torch.Tensor) -> torch.Tensor:
    return torch.stack([frames.amax(2), frames.mean(2)], 2).float()


class Teacher:
    def __init__(self, name: str) -> None:
        self._arrays = dict(np.load(WORK / f"{name}.npz"))
        self.tags = self._arrays["tags"].tolist()
        self._alive = torch.cat([self._live(conv) for conv in _FRONT])
        resting = torch.cat([self._get("batch_normalization", c + 1, "beta") for c in _FRONT])
        self._resting = (resting * ~self._alive)[None, :, None]
        self._kernels = {
            conv: self._get("conv2d", conv, "kernel")[:, :, 0].permute(2, 1, 0).contiguous()
            for conv in (5, 6, 7)
        }
        dead = self._resting.repeat(1, 1, PATCH_FRAMES)
        self._from_dead = functional.conv1d(dead, self._kernels[5], padding=3)
        self._kernels[5] = self._kernels[5][:, self._alive]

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

    def _middle(
        self, conv: int, frames: torch.Tensor, rest: torch.Tensor | int = 0
    ) -> torch.Tensor:
        bias = self._get("conv2d", conv, "bias")
        out = functional.conv1d(frames, self._kernels[conv], bias, padding=3) + rest
        scale, shift = self._affine(conv + 1)
        return torch.addcmul(shift[:, None], torch.relu(out), scale[:, None])

    @torch.no_grad()
    def inside(self, hints: torch.Tensor) -> Inside:
        """From the live first-layer filters' outputs, (batch, 187, filters)."""
        layers = [self._middle(5, hints.mT, self._from_dead)]
        for conv in (6, 7):
            layers.append(layers[-1] + self._middle(conv, layers[-1]))
        first, *later = map(_pool, (hints.mT, *layers))
        front = self._resting.repeat(len(hints), 1, 2)
        front[:, self._alive] = first
        scale, shift = self._affine(9)
        with torch.autocast("cpu", enabled=False):
            pooled = torch.cat([front, *later], 1).flatten(1) * scale + shift
            drive = pooled @ self._get("dense", 0, "kernel") + self._get("dense", 0, "bias")
        # Most channels of the first layer over time are dead too.
        return Inside(layers[-1], torch.cat([first, *later[1:]], 1).flatten(1), drive)

    def logits(self, embedding: torch.Tensor) -> torch.Tensor:
        return embedding @ self._get("dense", 1, "kernel") + self._get("dense", 1, "bias")

    @torch.no_grad()
    def __call__(self, patches: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Log-mel patches (batch, 187, 96) -> the embedding (batch, 200) and the outputs of the
        live first-layer filters (batch, 187, filters)."""
        scale, shift = self._affine(0)
        hints = torch.cat([self._front(conv, patches * scale + shift) for conv in _FRONT], 2)
        scale, shift = self._affine(10)
        return torch.relu(self.inside(hints).drive) * scale + shift, hints
