"""Stand-ins for networks, so that a library's own loss sees the numbers of a vector."""

import warnings
from collections.abc import Callable
from typing import Any

import torch
from adapter import Array
from torch import Tensor

# The table reports the NaN that a batch of one gives.
warnings.filterwarnings("ignore", r"std\(\): degrees of freedom")


def leaf(x: Array) -> Tensor:
    """A network's output, which keeps its gradient. No optimiser knows it, or clips it."""
    return torch.tensor(x, requires_grad=True)


def gradient(x: Tensor) -> Tensor:
    return torch.zeros_like(x) if x.grad is None else x.grad


def network(forward: Callable[..., object]) -> torch.nn.Module:
    """A module that computes `forward`, with one idle parameter for optimisers to hold."""
    module = torch.nn.Module()
    module.idle = torch.nn.Parameter(torch.zeros(1))
    module.forward = forward
    return module


def giving(output: object) -> torch.nn.Module:
    return network(lambda *_, **__: output)


def distribution_with(log_probs: Tensor) -> Any:
    """A distribution under which the actions of a batch have these log-probabilities."""
    distribution = torch.distributions.Categorical(logits=torch.zeros(len(log_probs), 1))
    distribution.log_prob = lambda _: log_probs
    return distribution


def advantages_used(
    ppo_loss: Callable[..., tuple[object, Tensor]], advantages: Array, **settings: object
) -> Tensor:
    """At ratio 1, the gradient of PPO's loss in a log-probability is -advantage / batch."""
    flat = advantages.ravel()
    _, slopes = ppo_loss(0 * flat, 0 * flat, flat, clip=0.2, **settings)
    return -flat.size * slopes.double().reshape(advantages.shape)
