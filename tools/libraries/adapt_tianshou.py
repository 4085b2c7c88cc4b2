"""Tianshou: returns are computed from a replay buffer, and losses in `_update_with_batch`.

Vectors go into a real buffer, with one sub-buffer for each sequence. The networks are stubs.
"""

from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
import torch
from adapter import SINGLE, Array, Check
from gymnasium.spaces import Box, Discrete
from tianshou.algorithm import A2C, DQN, PPO, Algorithm, Reinforce
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.modelfree.reinforce import ProbabilisticActorPolicy
from tianshou.algorithm.modelfree.sac import SACPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, VectorReplayBuffer
from torch import Tensor
from torch_stubs import advantages_used, distribution_with, giving, gradient, leaf, network


def stored(rewards: Array, terminated: Array, truncated: Array, obs_next: Any) -> tuple[Any, ...]:
    """Stores [time, batch] steps. Gives them sequence by sequence, the buffer, and their places."""
    buffer = VectorReplayBuffer(rewards.size, rewards.shape[1])
    steps = Batch(rew=rewards, terminated=terminated, truncated=truncated, obs_next=obs_next)
    steps.obs, steps.act = obs_next, np.zeros(rewards.shape, int)
    for step in steps:
        buffer.add(step)
    batch, indices = buffer.sample(0)
    return batch, buffer, indices


def episodic(
    result: int,
    rewards: Array,
    values: Array,
    next_values: Array,
    terminated: Array,
    truncated: Array,
    gamma: float,
    lam: float = 1.0,
) -> Any:
    steps = stored(rewards, terminated, truncated, next_values)
    results = Algorithm.compute_episodic_return(*steps, next_values.T, values.T, gamma, lam)
    return results[result].reshape(rewards.T.shape).T


def n_step_targets(
    rewards: Array, next_values: Array, terminated: Array, truncated: Array, gamma: float, n: int
) -> Any:
    def next_value(buffer: Any, indices: Array) -> Tensor:
        return torch.tensor(buffer.obs_next[indices])

    steps = stored(rewards, terminated, truncated, next_values)
    batch = Algorithm.compute_nstep_return(*steps, next_value, gamma, n)
    return batch.returns.reshape(rewards.T.shape).T


def dqn(online: Tensor, target: Tensor, **settings: object) -> Any:
    policy = DiscreteQLearningPolicy(
        model=giving((online, None)), action_space=Discrete(online.shape[1])
    )
    algorithm = DQN(policy=policy, optim=AdamOptimizerFactory(), target_update_freq=1, **settings)
    algorithm.model_old.module.forward = lambda *_, **__: (target, None)
    return algorithm


def dqn_batch(
    algorithm: Any,
    rewards: Array,
    terminated: Array,
    truncated: Array | None = None,
    next_legal: Array | None = None,
) -> Any:
    """The transitions with their targets. A mask is a part of the observation."""
    unread = rewards[None]
    obs = unread if next_legal is None else Batch(obs=unread, mask=next_legal[None])
    truncated = np.zeros_like(terminated) if truncated is None else truncated
    steps = stored(rewards[None], terminated[None], truncated[None], obs)
    return algorithm._preprocess_batch(*steps)


def q_target(next_q: Array, next_actions: Array, gamma: float, **steps: Array) -> Any:
    algorithm = dqn(-torch.tensor(next_q), torch.tensor(next_q), gamma=gamma, is_double=False)
    return dqn_batch(algorithm, **steps).returns[:, 0]


def double_q_target(
    next_q_online: Array, next_q_target: Array, gamma: float, **steps: Array
) -> Any:
    algorithm = dqn(torch.tensor(next_q_online), torch.tensor(next_q_target), gamma=gamma)
    return dqn_batch(algorithm, **steps).returns[:, 0]


def td_loss(
    values: Array, next_values: Array, gamma: float, delta: float | None = None, **steps: Array
) -> tuple[float, Tensor, Tensor]:
    q, next_q = leaf(values), leaf(next_values)
    algorithm = dqn(q[:, None], next_q[:, None], gamma=gamma, huber_loss_delta=delta)
    loss = algorithm._update_with_batch(dqn_batch(algorithm, **steps)).loss
    return loss, gradient(q), gradient(next_q)


def regression_loss(
    predictions: Array, targets: Array, delta: float | None = None
) -> tuple[float, Tensor]:
    ends = np.ones(len(targets), bool)
    return td_loss(predictions, 0 * targets, 1.0, delta, rewards=targets, terminated=ends)[:2]


def policy_of(outputs: Tensor, dist_fn: Callable[[Tensor], object]) -> Any:
    """Minibatches are shuffled, so an observation is the number of its row."""
    actor = network(lambda rows, **_: (outputs[rows], None))
    return ProbabilisticActorPolicy(
        actor=actor, dist_fn=dist_fn, action_space=Discrete(1), action_scaling=False
    )


def update(kind: Any, policy: Any, values: Tensor, given: dict[str, Array], **settings: Any) -> Any:
    """One step on one minibatch, in which what is not given is 0. Returns the loss."""
    critic = network(lambda rows: values[rows])
    settings = {"vf_coef": 0, "ent_coef": 0} | settings
    algorithm = kind(policy=policy, critic=critic, optim=AdamOptimizerFactory(), **settings)
    batch = Batch(obs=np.arange(len(values)), info=Batch())
    for name in ("act", "adv", "logp_old", "v_s", "returns"):
        batch[name] = torch.tensor(given[name]) if name in given else torch.zeros_like(values)
    return algorithm._update_with_batch(batch, batch_size=None, repeat=1).loss.mean


def ppo_loss(
    log_probs: Array, old_log_probs: Array, advantages: Array, clip: float, **settings: object
) -> tuple[float, Tensor]:
    varied, given = leaf(log_probs), {"logp_old": old_log_probs, "adv": advantages}
    settings = {"eps_clip": clip, "advantage_normalization": False} | settings
    loss = update(PPO, policy_of(varied, distribution_with), 0 * varied.detach(), given, **settings)
    return loss, gradient(varied)


def value_clip_loss(
    values: Array, old_values: Array, returns: Array, clip: float
) -> tuple[float, Tensor]:
    varied, given = leaf(values), {"v_s": old_values, "returns": returns}
    policy = policy_of(torch.zeros_like(varied), distribution_with)
    settings = {"value_clip": True, "eps_clip": clip, "advantage_normalization": False}
    return update(PPO, policy, varied, given, vf_coef=1, **settings), gradient(varied)


def policy_gradient_loss(
    logits: Array, actions: Array, returns: Array, values: Array, entropy_coef: float
) -> tuple[float, Tensor]:
    varied, given = leaf(logits), {"act": actions, "adv": returns - values}
    policy = policy_of(varied, lambda rows: torch.distributions.Categorical(logits=rows))
    return update(A2C, policy, torch.tensor(values), given, ent_coef=entropy_coef), gradient(varied)


def reinforce_loss(log_probs: Array, rewards: Array, gamma: float) -> tuple[float, Tensor]:
    varied, rows = leaf(log_probs), np.arange(len(rewards))[:, None]
    policy = policy_of(varied, distribution_with)
    algorithm = Reinforce(policy=policy, optim=AdamOptimizerFactory(), gamma=gamma)
    steps = stored(rewards[:, None], rows == rows[-1], np.zeros(rows.shape, bool), rows)
    batch = algorithm._preprocess_batch(*steps)
    loss = algorithm._update_with_batch(batch, batch_size=None, repeat=1).loss.mean
    return loss, gradient(varied)


def tanh_gaussian_log_prob(pre_tanh: Array, means: Array, log_stds: Array) -> Any:
    """The policy draws its own action, so the draw is what is replaced."""
    actor = giving(((torch.tensor(means), torch.tensor(log_stds).exp()), None))
    policy = SACPolicy(
        actor=actor, deterministic_eval=False, action_space=Box(-1, 1), action_scaling=False
    )
    with mock.patch.object(torch.distributions.Normal, "rsample") as draw:
        draw.return_value = torch.tensor(pre_tanh)
        return policy(Batch(obs=means, info=Batch())).log_prob[:, 0]


EPISODIC = "`compute_episodic_return`"

CHECKS = [
    Check("discounted_returns", f"{EPISODIC}, λ = 1", partial(episodic, 0)),
    Check("n_step_targets", "`compute_nstep_return`", n_step_targets),
    Check("lambda_returns", EPISODIC, partial(episodic, 0)),
    Check("gae", EPISODIC, partial(episodic, 1)),
    Check("q_target", "`DQN(is_double=False)`", q_target),
    Check("double_q_target", "`DQN`", double_q_target),
    Check("masked_double_q_target", "`DQN`", double_q_target),
    Check("squared_loss", "`DQN`", regression_loss),
    Check("huber_loss", "`DQN(huber_loss_delta=δ)`", regression_loss),
    Check("td_loss", "`DQN`", td_loss),
    Check("value_clip_loss", "`PPO(value_clip=True)`", value_clip_loss),
    Check(
        "policy_gradient_loss", "`A2C`", policy_gradient_loss, outputs=("loss", "logits_gradient")
    ),
    Check(
        "reinforce_loss",
        "`Reinforce`",
        reinforce_loss,
        "follows gamma-t-dropped, data-dependent-scaling:length",
        precisions=SINGLE,
    ),
    Check("ppo_loss", "`PPO`", ppo_loss, precisions=SINGLE),
    Check(
        "ppo_loss",
        "`PPO(dual_clip=3)`",
        partial(ppo_loss, dual_clip=3),
        "follows dual-clip:3",
        precisions=SINGLE,
    ),
    Check(
        "normalize_advantages",
        "`PPO`",
        lambda advantages: advantages_used(ppo_loss, advantages, advantage_normalization=True),
        "differs: one-sample-batch",
        {"epsilon": 1e-8},
        precisions=SINGLE,
    ),
    Check(
        "tanh_gaussian_log_prob",
        "`SACPolicy`",
        tanh_gaussian_log_prob,
        "float32 conforms; float64 follows tanh-epsilon:float32-eps",
        {"scale": 1},
    ),
]
