"""SOAP (Vyas et al., arXiv 2409.11321): Adam along the principal axes of each layer's gradients.

A walk is periodic, so a policy's inputs are strongly correlated. Adam spends PPO's small steps on
the few directions that vary most, and a soft landing lies in the others.
"""

from typing import Any

import torch
from torch import Tensor
from torch.optim.optimizer import ParamsT

_MOMENTUM = 0.9
_MEMORY = 0.99  # of squared gradients and covariances
_WARM_UP = 50  # steps
_DAMPING = 1e-3  # of the usual gradient; an input that never varies must not get full steps


class Soap(torch.optim.Optimizer):
    """The axes are found anew every `refresh` steps. Vectors get plain Adam."""

    def __init__(self, parameters: ParamsT, lr: float = 3e-4, refresh: int = 40) -> None:
        super().__init__(parameters, {"lr": lr, "refresh": refresh})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    state = self.state[parameter]
                    direction = _direction(state, parameter.grad, group["refresh"])
                    parameter.sub_(direction, alpha=group["lr"] * min(state["age"] / _WARM_UP, 1))


def _direction(state: dict[str, Any], gradient: Tensor, refresh: int) -> Tensor:
    if not state:
        state.update(age=0, mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
        if gradient.ndim == 2:
            state["covariances"] = [gradient.new_zeros(size, size) for size in gradient.shape]
            state["axes"] = [torch.eye(size, device=gradient.device) for size in gradient.shape]
    state["age"] += 1
    state["mean"].lerp_(gradient, 1 - _MOMENTUM)
    if gradient.ndim != 2:
        return _adam(state, gradient, state["mean"])
    left, right = state["axes"]
    turned = _adam(state, left.T @ gradient @ right, left.T @ state["mean"] @ right)
    for covariance, rows in zip(state["covariances"], (gradient, gradient.T), strict=True):
        covariance.lerp_(rows @ rows.T, 1 - _MEMORY)
    if (state["age"] - 1) % refresh == 0:
        axes = [torch.linalg.eigh(each.double())[1].float() for each in state["covariances"]]
        state["square"] = (axes[0].T @ left) ** 2 @ state["square"] @ (right.T @ axes[1]) ** 2
        state["axes"] = axes
    return left @ turned @ right.T


def _adam(state: dict[str, Any], gradient: Tensor, mean: Tensor) -> Tensor:
    state["square"].lerp_(gradient**2, 1 - _MEMORY)
    square = state["square"] / (1 - _MEMORY ** state["age"])
    size = square.sqrt() + _DAMPING * square.mean().sqrt() + 1e-12
    return mean / (1 - _MOMENTUM ** state["age"]) / size
