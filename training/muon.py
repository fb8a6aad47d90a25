"""Muon (Jordan et al., 2024): momentum, with each matrix's update made orthogonal.

PyTorch's own takes only 2-D weights and always works in bfloat16, which many CPUs emulate slowly.
"""

import torch

BFLOAT16 = torch.cpu.get_capabilities().get("avx512_bf16", False)  # then twice as fast


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Push the singular values towards 1, by five Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = (matrix / (matrix.norm() + 1e-12)).to(torch.bfloat16 if BFLOAT16 else torch.float32)
    for _ in range(5):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix


class Muon(torch.optim.Optimizer):
    def __init__(self, weights, lr: float, momentum: float = 0.9, decay: float = 0.02) -> None:
        super().__init__(weights, {"lr": lr, "momentum": momentum, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                mean = self.state[weight].setdefault("mean", torch.zeros_like(weight))
                mean.lerp_(weight.grad, 1 - group["momentum"])
                ahead = weight.grad.lerp(mean, group["momentum"])
                weight.mul_(1 - group["lr"] * group["decay"])
                weight.sub_(_orthogonalised(ahead.flatten(1)).view_as(weight), alpha=group["lr"])
