"""REINFORCE on torch.distributions, in float32, against the Gaussian policy's exact moments."""

from collections.abc import Callable, Iterator
from functools import partial

import rloracle
import torch
from method_trial import Trial, outcome
from torch.distributions import Distribution, Independent, MultivariateNormal, Normal

Policy = Callable[[torch.Tensor, torch.Tensor], Distribution]


def normal(mean: torch.Tensor, std: torch.Tensor) -> Distribution:
    return Independent(Normal(mean, std), 1)


def std_as_covariance(mean: torch.Tensor, std: torch.Tensor) -> Distribution:
    return MultivariateNormal(mean, torch.diag_embed(std))


def tensor(truth: rloracle.Truth, name: str) -> torch.Tensor:
    return torch.tensor(getattr(truth, name), dtype=torch.float32)


def copies(parameter: torch.Tensor, count: int) -> torch.Tensor:
    """One for each row, so that a single backward pass gives every episode's own gradient."""
    return parameter.expand(count, *parameter.shape).clone().requires_grad_()


def quadratic(x: torch.Tensor, matrix: torch.Tensor) -> torch.Tensor:
    return ((x @ matrix) * x).sum(-1)


def bandit(policy: Policy = normal, *, reparameterised: bool = False) -> str:
    torch.manual_seed(0)
    get = partial(tensor, rloracle.gaussian("bandit"))
    count = rloracle.plan_gaussian("bandit").rows
    mean, log_std = copies(get("mean"), count), copies(get("std").log(), count)
    actions = policy(mean, log_std.exp())
    action = actions.rsample() if reparameterised else actions.sample()
    reward = -quadratic(action.detach() - get("target"), get("cost"))
    rows = torch.autograd.grad((reward * actions.log_prob(action)).sum(), [mean, log_std])
    return outcome(rloracle.check_gaussian("bandit", torch.cat(rows, 1).numpy()))


def regulator(*, discounts_steps: bool = True) -> str:
    torch.manual_seed(0)
    truth = rloracle.gaussian("lqr")
    get = partial(tensor, truth)
    count = 2 * rloracle.plan_gaussian("lqr").rows
    gain, log_std = copies(get("gain"), count), copies(get("std").log(), count)
    x = MultivariateNormal(get("start_mean"), get("start_covariance")).sample((count,))
    noise = MultivariateNormal(torch.zeros(x.shape[1]), get("noise"))
    log_probs, rewards = [], []
    for _ in range(truth.horizon):
        actions = normal((gain @ x[..., None])[..., 0], log_std.exp())
        action = actions.sample()
        log_probs.append(actions.log_prob(action))
        rewards.append(-quadratic(x, get("state_cost")) - quadratic(action, get("action_cost")))
        x = x @ get("dynamics").T + action @ get("control").T + noise.sample((count,))
    to_go = objective = torch.zeros(count)
    for t in reversed(range(truth.horizon)):
        to_go = rewards[t] + truth.gamma * to_go
        objective = objective + (truth.gamma**t if discounts_steps else 1) * to_go * log_probs[t]
    by_gain, by_log_std = torch.autograd.grad(objective.sum(), [gain, log_std])
    rows = torch.cat([by_gain.flatten(1), by_log_std], 1)
    return outcome(rloracle.check_gaussian("lqr", rows.numpy()))


def trials() -> Iterator[Trial]:
    yield Trial("PyTorch REINFORCE with `Normal`", "gaussian bandit", bandit)
    yield Trial(
        "The same with `rsample`",
        "gaussian bandit",
        partial(bandit, reparameterised=True),
        "fail: action-not-detached",
    )
    yield Trial(
        "The same with the deviations as a covariance",
        "gaussian bandit",
        partial(bandit, std_as_covariance),
        "fail: std-as-variance",
    )
    yield Trial("PyTorch REINFORCE with `Normal`", "gaussian lqr", regulator)
    yield Trial(
        "The same without the factor gamma^t",
        "gaussian lqr",
        partial(regulator, discounts_steps=False),
        "fail: gamma-t-dropped",
    )
