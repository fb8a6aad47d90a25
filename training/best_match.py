"""A convolution followed by a maximum over frequency, with a sparse gradient.

Only the winning position of each filter and frame has a gradient. PyTorch computes it at all of
them, which made this one layer five sixths of a training step.
"""

import numba
import numpy as np
import torch
from torch.nn import functional


@numba.njit
def _maximum(matches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(batch, filters, positions, frames) -> the maximum over positions, and where it is."""
    best = matches[:, :, 0].copy()
    where = np.zeros(best.shape, np.int32)
    for b, f, position in np.ndindex(matches.shape[:3]):
        row, top, place = matches[b, f, position], best[b, f], where[b, f]
        for t in range(len(row)):
            place[t] = position if row[t] > top[t] else place[t]
            top[t] = max(row[t], top[t])
    return best, where


@numba.njit(fastmath=True)
def _add_winners(total, padded, where, slope, stride) -> None:
    """Add each winning window of `padded` (batch, frames, bands), times its slope, to `total`."""
    for b, f, t in np.ndindex(where.shape):
        for lag in range(total.shape[1]):
            window, row = padded[b, t * stride + lag, where[b, f, t] :], total[f, lag]
            for band in range(len(row)):
                row[band] += slope[b, f, t] * window[band]


def _matches(padded: torch.Tensor, filters: torch.Tensor, stride: int) -> torch.Tensor:
    images, kernels = padded.transpose(1, 2).contiguous(), filters.transpose(1, 2)
    return functional.conv2d(images[:, None], kernels[:, None], None, (1, stride))


class _BestMatch(torch.autograd.Function):
    @staticmethod
    @torch.amp.custom_fwd(device_type="cpu", cast_inputs=torch.float32)
    def forward(ctx, padded, filters, stride):
        parts = [_maximum(_matches(few, filters, stride).numpy()) for few in padded.split(4)]
        best, where = map(np.concatenate, zip(*parts, strict=True))
        ctx.kept = filters.shape, padded.numpy(), where, stride
        return torch.from_numpy(best)

    @staticmethod
    def backward(ctx, slope):
        shape, padded, where, stride = ctx.kept
        total = torch.zeros(shape)
        _add_winners(total.numpy(), padded, where, slope.contiguous().numpy(), stride)
        return None, total, None


def best_match(patches: torch.Tensor, filters: torch.Tensor, stride: int) -> torch.Tensor:
    """(batch, frames, bands), (filters, frames, bands) -> (batch, filters, frames / stride)."""
    margin = filters.shape[1] // 2
    padded = functional.pad(patches, (0, 0, margin, margin))
    if torch.onnx.is_in_onnx_export():
        reach = int(patches.shape[2]) - int(filters.shape[2]) + 1
        return functional.max_pool2d(_matches(padded, filters, stride), (reach, 1))[:, :, 0]
    return _BestMatch.apply(padded, filters, stride)
