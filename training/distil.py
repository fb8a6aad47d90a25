"""Trains the starter network from random weights to match both teachers."""

import time
from pathlib import Path

import numpy as np
import torch

from training import shards
from training.corpus import save
from training.muon import BFLOAT16, Muon
from training.network import Starter
from training.objective import Batch, Objective, total
from tunekin.features.spectra import PATCH_FRAMES

BATCH_PAIRS = 32


def tensors(rows: np.ndarray) -> Batch:
    """Shard rows -> float tensors, in which patches 2i and 2i + 1 are a pair."""
    batch = {
        name: torch.from_numpy(rows[name].copy()).flatten(0, 1).float()
        for name in ("patch", "hints", "msd", "mtt")
    }
    batch["patch"] = batch["patch"][:, :PATCH_FRAMES] * shards.PATCH_STEP
    batch["track"] = torch.from_numpy(rows["track"].repeat(2))
    return batch


@torch.no_grad()
def _development_losses(network: Starter, objective: Objective) -> str:
    network.eval()
    parts = [
        objective(network, tensors(rows)) for rows in np.split(shards.load(shards.DEVELOPMENT), 25)
    ]
    network.train()
    return " ".join(f"{name} {np.mean([p[name] for p in parts]):.4f}" for name in parts[0])


def _batch(stock: list[np.ndarray], step: int) -> Batch:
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
        total(losses, step / steps).backward()
        for optimiser, rate in zip(optimisers, rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 30, 1 - step / steps)
            optimiser.step()
            optimiser.zero_grad()
        if (step + 1) % 500 == 0 or step + 1 == steps:
            states = [part.state_dict() for part in stateful]
            save(checkpoint, lambda file, state: torch.save(state, file), (step + 1, states))
            report = _development_losses(network, objective)
            print(f"step {step + 1}, {time.process_time():.0f} s: {report}", flush=True)
