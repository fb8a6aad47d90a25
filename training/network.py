"""The starter network: log-mel patches -> an embedding and the scores of the teachers' tags."""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from training.best_match import best_match
from tunekin.features.spectra import N_MELS, PATCH_FRAMES


class Bank(NamedTuple):
    """Filters that slide over time and frequency, and report their best match in each frame."""

    filters: int
    frames: int
    bands: int
    stride: int  # in time: 1 or 2
    top: int = N_MELS  # it hears the bands below this one


BANKS = (
    Bank(16, 5, 38, 2),  # timbre
    Bank(16, 3, 67, 2),
    Bank(16, 7, 8, 1, top=68),  # single partials, and their glides
    Bank(16, 15, 1, 1),  # onsets
    Bank(16, 63, 1, 2),  # rhythm
)
WIDTH = 96
WHOLE_SPECTRUM_FILTERS = 32
HIDDEN = 384
TEACHER_SIZE = 200
SIGNATURE_SIZE = 64
_WINDOW = PATCH_FRAMES // 2
_WINDOW_HOP = 62  # two windows then cover a 5 s segment


class Outputs(NamedTuple):
    msd: torch.Tensor  # (batch, 200): the first teacher's embedding
    mtt: torch.Tensor  # (batch, 200): the second's
    signature: torch.Tensor  # (batch, 64): alike for two parts of one track, learned without labels
    noise: torch.Tensor  # (batch,): the logit that this is steady noise and not music
    # The stages on the way, for the hint losses:
    front: torch.Tensor  # (batch, channels, frames / 2)
    middle: torch.Tensor  # (batch, WIDTH, frames / 2)
    pooled: torch.Tensor  # (batch, values)
    drive: torch.Tensor  # (batch, 400): both embeddings before they are rectified


def _temporal(inputs: int, outputs: int, span: int, stride: int = 1) -> nn.Module:
    conv = nn.Conv1d(inputs, outputs, span, stride, span // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm1d(outputs), nn.ReLU())


class Starter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.banks = nn.ParameterList(
            torch.randn(b.filters, b.frames, b.bands) * 0.5 / (b.frames * b.bands) ** 0.5
            for b in BANKS
        )
        self.spectrum = _temporal(N_MELS, WHOLE_SPECTRUM_FILTERS, 5, 2)
        matches = sum(2 * bank.filters // bank.stride for bank in BANKS)
        self.match_norm = nn.BatchNorm1d(matches)
        self.front_size = 2 * matches + WHOLE_SPECTRUM_FILTERS
        self.squeeze = nn.Conv1d(self.front_size, WIDTH, 1)
        self.middle = nn.ModuleList(
            [_temporal(WIDTH, WIDTH, 5), _temporal(WIDTH, WIDTH, 3), _temporal(WIDTH, WIDTH, 3)]
        )
        self.pooled_size = 2 * (matches + WHOLE_SPECTRUM_FILTERS + 3 * WIDTH)
        self.pooled_norm = nn.BatchNorm1d(self.pooled_size)
        self.hidden = nn.Sequential(nn.Linear(self.pooled_size, HIDDEN), nn.GELU())
        self.out = nn.Linear(self.pooled_size + HIDDEN, 2 * TEACHER_SIZE + SIGNATURE_SIZE + 1)
        self.floor = nn.Parameter(torch.zeros(2 * TEACHER_SIZE))
        self.gain = nn.Parameter(torch.ones(2 * TEACHER_SIZE))

    def _matches(self, patches: torch.Tensor) -> torch.Tensor:
        """(batch, frames, bands) -> (batch, channels, frames / 2)."""
        found = []
        for filters, bank in zip(self.banks, BANKS, strict=True):
            best = best_match(patches[..., : bank.top], filters, bank.stride)
            found += [best] if bank.stride == 2 else [best[..., ::2], best[..., 1::2]]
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
        pooled = self.pooled_norm(pooled)
        out = self.out(torch.cat([0.3 * pooled, self.hidden(pooled)], 1)).float()
        drive, signature, noise = out.split([2 * TEACHER_SIZE, SIGNATURE_SIZE, 1], 1)
        # The teachers' embeddings are rectified. A soft corner allows for the network's doubt.
        msd, mtt = (self.floor + self.gain * functional.softplus(5 * drive) / 5).chunk(2, 1)
        return Outputs(msd, mtt, signature, noise[:, 0], front, layers[-1], pooled, drive)
