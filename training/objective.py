"""What the starter network is trained to do."""

import torch
from torch import nn
from torch.nn import functional

from training.network import TEACHER_SIZE, WIDTH, Outputs, Starter
from training.teacher import Teacher
from tunekin.features.spectra import PATCH_FRAMES

Batch = dict[str, torch.Tensor]

_GOALS = {"msd": 1, "mtt": 1, "tags": 2, "signature": 0.05, "noise": 0.3}
# Each stage must tell, linearly, what the same stage of the first teacher says. That is thousands
# of targets a patch where the embedding gives 200, and the network learns several times as fast.
_HINTS = {"front": 3, "middle": 3, "pooled": 2, "drive": 1}


def total(losses: dict[str, torch.Tensor], progress: float) -> torch.Tensor:
    """The hints fade as `progress` goes from 0 to 1."""
    fading = max(1 - 1.2 * progress, 0.2)
    weights = _GOALS | {name: weight * fading for name, weight in _HINTS.items()}
    return sum(weights[name] * loss for name, loss in losses.items())


def _signature(signature: torch.Tensor, track: torch.Tensor) -> torch.Tensor:
    """InfoNCE: each patch must pick its partner out from the patches of other tracks."""
    partner = torch.arange(len(track)) ^ 1
    unit = functional.normalize(signature)
    hidden = track[:, None] == track
    hidden[torch.arange(len(track)), partner] = False
    return functional.cross_entropy((unit @ unit.T / 0.1).masked_fill(hidden, -1e9), partner)


class Objective(nn.Module):
    """The losses. Teachers' outputs are scaled so that a loss is a share of their variance."""

    def __init__(self, network: Starter, sample: Batch) -> None:
        super().__init__()
        self.teachers = {"msd": Teacher("MSD"), "mtt": Teacher("MTT")}
        self.variance = {
            n: sample[n][sample[n][:, 0].isfinite()].var(0).mean() for n in self.teachers
        }
        self.scales = {}
        for name, wanted in self._hints(sample).items():
            spread, mean = torch.std_mean(wanted.flatten(0, -2), 0)
            # The drive keeps its zero, since that is where it is rectified.
            self.scales[name] = mean * (name != "drive"), spread + 0.05 * spread.mean()
        sizes = {name: len(mean) for name, (mean, _) in self.scales.items()}
        self.to_front = nn.Conv1d(network.front_size, sizes["front"], 3, padding=1)
        self.to_middle = nn.Conv1d(WIDTH, sizes["middle"], 1)
        self.to_pooled = nn.Linear(network.pooled_size, sizes["pooled"])

    def _hints(self, batch: Batch) -> Batch:
        """The first teacher's stages, channels last, at the network's rate of every other frame."""
        inside = self.teachers["msd"].inside(batch["hints"])
        return {
            "front": batch["hints"][:, :PATCH_FRAMES].unflatten(1, (-1, 2)).flatten(2),
            "middle": functional.max_pool1d(inside.middle.float(), 2).mT,
            "pooled": inside.pooled,
            "drive": inside.drive,
        }

    def _hint_losses(self, out: Outputs, batch: Batch) -> Batch:
        told = {
            "front": self.to_front(out.front).mT,
            "middle": self.to_middle(out.middle).mT,
            "pooled": self.to_pooled(out.pooled),
            "drive": out.drive[:, :TEACHER_SIZE],
        }
        losses = {}
        for name, wanted in self._hints(batch).items():
            mean, spread = self.scales[name]
            losses[name] = functional.smooth_l1_loss(told[name], (wanted - mean) / spread)
        return losses

    def forward(self, network: Starter, batch: Batch) -> Batch:
        out = network(batch["patch"])
        music = batch["track"] >= 0
        losses = {"tags": torch.zeros(())}
        for name, teacher in self.teachers.items():
            known = music & batch[name][:, 0].isfinite()
            got, wanted = getattr(out, name)[known], batch[name][known]
            losses[name] = functional.mse_loss(got, wanted) / self.variance[name]
            losses["tags"] += functional.binary_cross_entropy_with_logits(
                teacher.logits(got), teacher.logits(wanted).sigmoid()
            )
        losses["signature"] = _signature(out.signature, batch["track"])
        losses["noise"] = functional.binary_cross_entropy_with_logits(out.noise, (~music).float())
        return losses | self._hint_losses(out, batch)
