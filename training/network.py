"""The starter network: log-mel patches -> an embedding and the scores of the teachers' tags."""

from typing import NamedTuple

import torch
from torch import nn

from training.best_match import best_match
from tunekin.features.spectra import N_MELS, PATCH_FRAMES


class Bank(NamedTuple):
    """Filters that slide over time and frequency, and report their best match in each frame."""

    filters: int
    frames: int
    bands: int
    stride: int  # in time: 1 or 2


BANKS = (Bank(16, 5, 38, 2), Bank(16, 3, 67, 2), Bank(16, 5, 12, 1), Bank(16, 15, 1, 1))
WIDTH = 96
WHOLE_SPECTRUM_FILTERS = 32
TEACHER_SIZE = 200
SIGNATURE_SIZE = 64
_WINDOW = PATCH_FRAMES // 2
_WINDOW_HOP = 62  # two windows then cover a 5 s segment


class Outputs(NamedTuple):
    msd: torch.Tensor  # (batch, 200): the first teacher's embedding
    mtt: torch.Tensor  # (batch, 200): the second's
    signature: torch.Tensor  # (batch, 64): alike for two parts of one track, learned without labels
    noise: torch.Tensor  # (batch,): the logit that this is steady noise and not music
    front: torch.Tensor  # (batch, channels, frames / 2), for the hint loss


def _temporal(inputs: int, outputs: int, span: int, stride: int = 1) -> nn.Module:
    conv = nn.Conv1d(inputs, outputs, span, stride, span // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm1d(outputs), nn.ReLU())


class Starter(nn.Module):
    def __init__(self, banks: tuple[Bank, ...] = BANKS) -> None:
        super().__init__()
        self.strides = [bank.stride for bank in banks]
        self.banks = nn.ParameterList(
            torch.randn(b.filters, b.frames, b.bands) * 0.5 / (b.frames * b.bands) ** 0.5
            for b in banks
        )
        self.spectrum = _temporal(N_MELS, WHOLE_SPECTRUM_FILTERS, 5, 2)
        matches = sum(2 * bank.filters // bank.stride for bank in banks)
        self.match_norm = nn.BatchNorm1d(matches)
        self.front_size = 2 * matches + WHOLE_SPECTRUM_FILTERS
        self.squeeze = nn.Conv1d(self.front_size, WIDTH, 1)
        self.middle = nn.ModuleList(
            [_temporal(WIDTH, WIDTH, 5), _temporal(WIDTH, WIDTH, 3), _temporal(WIDTH, WIDTH, 3)]
        )
        pooled = 2 * (matches + WHOLE_SPECTRUM_FILTERS + 3 * WIDTH)
        self.pooled_norm = nn.BatchNorm1d(pooled)
        self.hidden = nn.Sequential(nn.Linear(pooled, 512), nn.GELU())
        self.out = nn.Linear(512, 2 * TEACHER_SIZE + SIGNATURE_SIZE + 1)

    def _matches(self, patches: torch.Tensor) -> torch.Tensor:
        """(batch, frames, bands) -> (batch, channels, frames / 2)."""
        found = []
        for filters, stride in zip(self.banks, self.strides, strict=True):
            best = best_match(patches, filters, stride)
            found += [best] if stride == 2 else [best[..., ::2], best[..., 1::2]]
        return self.match_norm(torch.cat(found, 1))

    def forward(self, patches: torch.Tensor) -> Outputs:
        """`patches` is (batch, frames, bands), with an even number of frames.

        Input longer than a patch is pooled in overlapping windows: each adds `batch` rows.
        """
        patches = patches - 3
        matches, spectrum = self._matches(patches), self.spectrum(patches.transpose(1, 2))
        front = torch.cat([matches, torch.relu(matches), spectrum], 1)
        layers = [self.middle[0](self.squeeze(front))]
        for layer in self.middle[1:]:
            layers.append(layers[-1] + layer(layers[-1]))
        frames = torch.cat([matches, spectrum, *layers], 1)
        starts = range(0, int(frames.shape[2]) - _WINDOW + 1, _WINDOW_HOP)
        windows = [frames[..., start : start + _WINDOW] for start in starts]
        pooled = torch.cat([torch.cat([w.mean(2), w.max(2).values], 1) for w in windows])
        out = self.out(self.hidden(self.pooled_norm(pooled)))
        msd, mtt, signature, noise = out.split([TEACHER_SIZE, TEACHER_SIZE, SIGNATURE_SIZE, 1], 1)
        return Outputs(msd, mtt, signature, noise[:, 0], front)
