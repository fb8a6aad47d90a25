"""Trains the starter network from random weights to match both teachers."""

import time
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from training import shards
from training.corpus import save
from training.muon import BFLOAT16, Muon
from training.network import Starter
from training.teacher import Teacher
from tunekin.features.spectra import PATCH_FRAMES

BATCH_PAIRS = 32
LOSS_WEIGHTS = {"msd": 1, "mtt": 0.3, "tags": 2, "hints": 1, "signature": 0.03, "noise": 0.3}


def tensors(rows: np.ndarray) -> dict[str, torch.Tensor]:
    """Shard rows -> float tensors, in which patches 2i and 2i + 1 are a pair."""
    batch = {
        name: torch.from_numpy(rows[name].copy()).flatten(0, 1).float()
        for name in ("patch", "hints", "msd", "mtt")
    }
    batch["patch"] = batch["patch"][:, :PATCH_FRAMES] * shards.PATCH_STEP
    batch["track"] = torch.from_numpy(rows["track"].repeat(2))
    return batch


class Objective(nn.Module):
    """The losses. Teachers' outputs are scaled so that a loss is a share of their variance."""

    def __init__(self, network: Starter, sample: dict[str, torch.Tensor]) -> None:
        super().__init__()
        self.teachers = {"msd": Teacher("MSD"), "mtt": Teacher("MTT")}
        self.variance = {
            n: sample[n][sample[n][:, 0].isfinite()].var(0).mean() for n in self.teachers
        }
        self.hint_spread, self.hint_mean = torch.std_mean(sample["hints"], (0, 1))
        self.to_hints = nn.Conv1d(network.front_size, 2 * len(self.hint_mean), 3, padding=1)

    def _hints(self, front: torch.Tensor, hints: torch.Tensor) -> torch.Tensor:
        """The first layer must tell, linearly, what the first teacher's says in every frame."""
        wanted = (hints[:, :PATCH_FRAMES] - self.hint_mean) / self.hint_spread
        return functional.smooth_l1_loss(self.to_hints(front).mT.reshape(wanted.shape), wanted)

    @staticmethod
    def _signature(signature: torch.Tensor, track: torch.Tensor) -> torch.Tensor:
        """InfoNCE: each patch must pick its partner out from the patches of other tracks."""
        partner = torch.arange(len(track)) ^ 1
        unit = functional.normalize(signature)
        hidden = track[:, None] == track
        hidden[torch.arange(len(track)), partner] = False
        return functional.cross_entropy((unit @ unit.T / 0.1).masked_fill(hidden, -1e9), partner)

    def forward(self, network: Starter, batch: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        out = network(batch["patch"])
        music = batch["track"] >= 0
        losses = {
            "hints": self._hints(out.front, batch["hints"]),
            "signature": self._signature(out.signature, batch["track"]),
            "noise": functional.binary_cross_entropy_with_logits(out.noise, (~music).float()),
            "tags": torch.zeros(()),
        }
        for name, teacher in self.teachers.items():
            known = music & batch[name][:, 0].isfinite()
            got, wanted = getattr(out, name)[known], batch[name][known]
            losses[name] = functional.mse_loss(got, wanted) / self.variance[name]
            losses["tags"] += functional.binary_cross_entropy_with_logits(
                teacher.logits(got), teacher.logits(wanted).sigmoid()
            )
        return losses


@torch.no_grad()
def _development_losses(network: Starter, objective: Objective) -> str:
    network.eval()
    parts = [
        objective(network, tensors(rows)) for rows in np.split(shards.load(shards.DEVELOPMENT), 25)
    ]
    network.train()
    return " ".join(f"{name} {np.mean([p[name] for p in parts]):.4f}" for name in LOSS_WEIGHTS)


def _batch(stock: list[np.ndarray], step: int) -> dict[str, torch.Tensor]:
    """The same step always gives the same batch, so a resumed run goes on as it would have."""
    steps_an_epoch = len(stock) * shards.PAIRS // BATCH_PAIRS
    epoch, place = divmod(step, steps_an_epoch)
    order = np.random.default_rng(epoch).permutation(len(stock) * shards.PAIRS)
    picks = (divmod(i, shards.PAIRS) for i in order[place * BATCH_PAIRS :][:BATCH_PAIRS])
    return tensors(np.concatenate([stock[shard][row : row + 1] for shard, row in picks]))


def train(network: Starter, checkpoint: Path, n_shards: int, steps: int, lr=0.03) -> None:
    """Train `network` in place, resuming from `checkpoint` if it is there."""
    stock = [shards.load(number) for number in range(n_shards)]
    objective = Objective(network, tensors(stock[0][:500]))
    matrices = [w for w in network.parameters() if w.ndim == 3] + [network.hidden[0].weight]
    others = [
        p
        for p in (*network.parameters(), *objective.parameters())
        if all(p is not m for m in matrices)
    ]
    optimisers = [
        Muon(matrices, lr),
        torch.optim.AdamW(others, 2e-3, (0.9, 0.98), weight_decay=0.05, fused=True),
    ]
    stateful, start = [network, objective, *optimisers], 0
    rates = [optimiser.defaults["lr"] for optimiser in optimisers]
    if checkpoint.exists():
        start, states = torch.load(checkpoint)
        for part, state in zip(stateful, states, strict=True):
            part.load_state_dict(state)
    for step in range(start, steps):
        with torch.autocast("cpu", enabled=BFLOAT16):
            losses = objective(network, _batch(stock, step))
        weights = LOSS_WEIGHTS | {"hints": LOSS_WEIGHTS["hints"] * max(2 - 3 * step / steps, 0.2)}
        sum(weights[name] * loss for name, loss in losses.items()).backward()
        for optimiser, rate in zip(optimisers, rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 30, 1 - step / steps)
            optimiser.step()
            optimiser.zero_grad()
        if (step + 1) % 500 == 0 or step + 1 == steps:
            states = [part.state_dict() for part in stateful]
            save(checkpoint, lambda file, state: torch.save(state, file), (step + 1, states))
            report = _development_losses(network, objective)
            print(f"step {step + 1}, {time.process_time():.0f} s: {report}", flush=True)
