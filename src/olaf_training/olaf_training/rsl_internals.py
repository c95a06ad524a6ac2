"""The only module that reaches into rsl_rl's networks. Check it when rsl_rl is upgraded."""

import torch
from rsl_rl.models import MLPModel
from torch import Tensor


def linear_layers(model: MLPModel) -> list[torch.nn.Linear]:
    return [layer for layer in model.mlp if isinstance(layer, torch.nn.Linear)]


def normalisation(model: MLPModel) -> tuple[Tensor, Tensor]:
    """The mean and divisor with which the network sees (observation − mean) / divisor."""
    normaliser = model.obs_normalizer
    return normaliser.mean, normaliser.std + normaliser.eps


def set_normalisation(model: MLPModel, mean: Tensor, divisor: Tensor, samples: int) -> None:
    """The inverse of `normalisation`, as if fitted to so many samples. rsl_rl has no setter."""
    normaliser = model.obs_normalizer
    normaliser._mean[0] = mean.to(normaliser._mean)
    normaliser._std[0] = divisor.to(normaliser._std) - normaliser.eps
    normaliser._var.copy_(normaliser._std**2)
    normaliser.count.fill_(samples)


def log_noise(actor: MLPModel) -> Tensor:
    """The logarithm of each action's standard deviation. Changing it changes the actor."""
    return actor.distribution.log_std_param.data
