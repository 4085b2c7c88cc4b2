"""Stable-Baselines3: the formulas are inside `collect_rollouts` and `train`, so those are run.

Returns and targets come from an environment that plays a vector back. Losses come from one
injected minibatch, with stubs for the networks.
"""

from functools import partial
from types import SimpleNamespace
from typing import Any
from unittest import mock

import gymnasium
import numpy as np
import torch
from adapter import SINGLE, Array, Check, by_column
from gymnasium.spaces import Box, Discrete
from stable_baselines3 import A2C, DQN, PPO, TD3
from stable_baselines3.common import distributions
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import ReplayBufferSamples, RolloutBufferSamples
from stable_baselines3.common.vec_env import DummyVecEnv
from torch import Tensor
from torch_stubs import advantages_used, giving, gradient, leaf


def playback(
    rewards: Array, values: Array, next_values: Array, terminated: Array, truncated: Array
) -> Any:
    """An environment whose observations are the values, [time] or [time, actions]."""
    observed, next_observed = (x.reshape(len(rewards), -1) for x in (values, next_values))
    starts = np.flatnonzero(np.append(True, terminated | truncated)) % len(rewards)
    resets = iter(observed[starts])
    steps = zip(next_observed, rewards, terminated, truncated, strict=True)
    env: Any = gymnasium.Env()
    env.observation_space = Box(-np.inf, np.inf, observed.shape[1:])
    env.action_space = Discrete(1)
    env.reset = lambda **_: (next(resets), {})
    env.step = lambda _: (*next(steps), {})
    return env


def idle_env(action_space: Any) -> Any:
    env: Any = gymnasium.Env()
    env.observation_space, env.action_space = Box(-1, 1), action_space
    return env


def model_of(algorithm: Any, env: Any, **settings: object) -> Any:
    model = algorithm("MlpPolicy", env, policy_kwargs={"net_arch": []}, device="cpu", **settings)
    model.set_logger(Logger(None, []))
    return model


def rollout(result: str, gamma: float, lam: float = 1, **steps: Array) -> Any:
    """A2C and PPO share this code. The critic gives back the observation."""
    length, batch = steps["rewards"].shape
    columns = [{name: x[:, b] for name, x in steps.items()} for b in range(batch)]
    env = DummyVecEnv([partial(playback, **column) for column in columns])
    model = model_of(A2C, env, n_steps=length, gamma=gamma, gae_lambda=lam)
    model.policy.value_net = torch.nn.Identity()
    _, callback = model._setup_learn(length * batch)
    model.collect_rollouts(env, callback, model.rollout_buffer, length)
    return getattr(model.rollout_buffer, result)


def dqn_step(predictions: Tensor, gamma: float, n: int, **steps: Array) -> tuple[Tensor, float]:
    """Plays the steps into the replay buffer, trains on all of them, and gives targets and loss."""
    length = len(predictions)
    sizes = {"buffer_size": length, "learning_starts": length, "train_freq": 1}
    model = model_of(DQN, playback(**steps), gamma=gamma, n_steps=n, **sizes)
    model.learn(length)
    model.q_net, model.q_net_target = giving(predictions[:, None]), torch.nn.Identity()
    buffer = model.replay_buffer
    buffer.sample = lambda *_, **__: buffer._get_samples(np.arange(length))
    losses = torch.nn.functional
    with mock.patch.object(losses, "smooth_l1_loss", wraps=losses.smooth_l1_loss) as watched:
        model.train(gradient_steps=1)
    return watched.call_args.args[1][:, 0], model.logger.name_to_value["train/loss"]


def n_step_targets(**given: Any) -> Tensor:
    return dqn_step(leaf(given["rewards"]), **given)[0]


def q_target(
    rewards: Array, terminated: Array, truncated: Array, next_q: Array, gamma: float
) -> Any:
    steps = {"rewards": rewards, "terminated": terminated, "truncated": truncated}
    return n_step_targets(values=0 * next_q, next_values=next_q, gamma=gamma, n=1, **steps)


def huber_loss(predictions: Array, targets: Array) -> tuple[float, Tensor]:
    q, ends, zeros = leaf(predictions), np.ones(len(targets), bool), 0 * targets
    _, loss = dqn_step(
        q, 1, 1, rewards=targets, values=zeros, next_values=zeros, terminated=ends, truncated=~ends
    )
    return loss, gradient(q)


def td_loss(
    values: Array, rewards: Array, terminated: Array, next_values: Array, gamma: float
) -> tuple[float, Tensor, Tensor]:
    """TD3 with one critic. Its first step leaves the actor alone."""
    q, next_q, unread = leaf(values), leaf(next_values), torch.zeros(len(values), 1)
    model = model_of(TD3, idle_env(Box(-1, 1)), gamma=gamma, buffer_size=1)
    optimizer = model.critic.optimizer
    model.critic, model.critic_target = giving([q[:, None]]), giving([next_q[:, None]])
    model.critic.optimizer = optimizer
    dones = torch.tensor(terminated, dtype=q.dtype)[:, None]
    batch = ReplayBufferSamples(unread, unread, unread, dones, torch.tensor(rewards)[:, None])
    model.replay_buffer.sample = lambda *_, **__: batch
    model.train(gradient_steps=1)
    return model.logger.name_to_value["train/critic_loss"], gradient(q), gradient(next_q)


def train_on(algorithm: Any, given: dict[str, Tensor], **settings: object) -> Any:
    """One step on one minibatch, in which what is not given is 0. Returns what was logged."""
    zeros = torch.zeros_like(next(iter(given.values())), requires_grad=True)
    defaults = {"normalize_advantage": False, "vf_coef": 0}
    once = {"n_epochs": 1} if algorithm is PPO else {}
    model = model_of(algorithm, idle_env(Discrete(1)), **(defaults | once | settings))
    evaluated = [given.get(name, zeros) for name in ("values", "log_prob", "entropy")]
    model.policy.evaluate_actions = lambda *_: evaluated
    batch = RolloutBufferSamples(*(given.get(name, zeros) for name in RolloutBufferSamples._fields))
    model.rollout_buffer = SimpleNamespace(
        get=lambda batch_size: [batch], values=np.zeros(1), returns=np.zeros(1)
    )
    model.train()
    return model.logger.name_to_value


def ppo_loss(
    log_probs: Array, old_log_probs: Array, advantages: Array, clip: float, **settings: object
) -> tuple[float, Tensor]:
    given = {
        "log_prob": leaf(log_probs),
        "old_log_prob": torch.tensor(old_log_probs),
        "advantages": torch.tensor(advantages),
    }
    logged = train_on(PPO, given, clip_range=clip, **settings)
    return logged["train/loss"], gradient(given["log_prob"])


def value_loss(
    values: Array, old_values: Array, returns: Array, clip: float | None
) -> tuple[float, Tensor]:
    given = {
        "values": leaf(values),
        "old_values": torch.tensor(old_values),
        "returns": torch.tensor(returns),
    }
    schedule = None if clip is None else lambda _: clip
    logged = train_on(PPO, given, vf_coef=1, clip_range_vf=schedule)
    return logged["train/loss"], gradient(given["values"])


def sampled_kl(log_probs: Array, other_log_probs: Array) -> list[float]:
    """Only the mean is logged, so each sample is a minibatch. The old policy drew the actions."""
    pairs = zip(leaf(other_log_probs)[:, None], torch.tensor(log_probs)[:, None], strict=True)
    return [
        train_on(PPO, {"log_prob": new, "old_log_prob": old})["train/approx_kl"]
        for new, old in pairs
    ]


def policy_gradient_loss(
    logits: Array, actions: Array, returns: Array, values: Array, entropy_coef: float
) -> tuple[Tensor, Tensor]:
    """A2C does not log its total loss, so that is read as it is differentiated."""
    varied = leaf(logits)
    policy = categorical(varied)
    given = {
        "log_prob": policy.log_prob(torch.tensor(actions)),
        "entropy": policy.entropy(),
        "advantages": torch.tensor(returns - values),
    }
    with mock.patch.object(torch.autograd, "backward", wraps=torch.autograd.backward) as watched:
        train_on(A2C, given, ent_coef=entropy_coef)
    return watched.call_args.args[0], gradient(varied)


def a2c_advantages(advantages: Array) -> Tensor:
    """The gradient of A2C's loss in a log-probability is -advantage / batch."""
    flat = advantages.ravel()
    given = {"log_prob": leaf(0 * flat), "advantages": torch.tensor(flat)}
    train_on(A2C, given, normalize_advantage=True)
    return -flat.size * gradient(given["log_prob"]).double().reshape(advantages.shape)


def categorical(logits: Array | Tensor) -> Any:
    family = distributions.CategoricalDistribution(logits.shape[1])
    return family.proba_distribution(torch.as_tensor(logits))


def gaussian(means: Array, log_stds: Array) -> Any:
    family = distributions.DiagGaussianDistribution(means.shape[1])
    return family.proba_distribution(torch.tensor(means), torch.tensor(log_stds))


def gaussian_kl(means: Array, log_stds: Array, other_means: Array, other_log_stds: Array) -> Tensor:
    """The library leaves the sum over dimensions to its caller."""
    other = gaussian(other_means, other_log_stds)
    return distributions.kl_divergence(gaussian(means, log_stds), other).sum(1)


def tanh_gaussian_log_prob(pre_tanh: Array, means: Array, log_stds: Array) -> Any:
    family = distributions.SquashedDiagGaussianDistribution(means.shape[1])
    policy = family.proba_distribution(torch.tensor(means), torch.tensor(log_stds))
    return policy.log_prob(torch.tensor(pre_tanh).tanh(), torch.tensor(pre_tanh))


ROLLOUTS = "`collect_rollouts`"
EPSILON = {"epsilon": 1e-8}

CHECKS = [
    Check(
        "discounted_returns", f"{ROLLOUTS}, λ = 1", partial(rollout, "returns"), precisions=SINGLE
    ),
    Check(
        "n_step_targets",
        "`DQN.train`, `NStepReplayBuffer`",
        by_column(n_step_targets),
        precisions=SINGLE,
    ),
    Check("lambda_returns", ROLLOUTS, partial(rollout, "returns"), precisions=SINGLE),
    Check("gae", ROLLOUTS, partial(rollout, "advantages"), precisions=SINGLE),
    Check("q_target", "`DQN.train`", q_target, fixed={"next_legal": 1}, precisions=SINGLE),
    Check(
        "squared_loss",
        "`PPO.train`",
        lambda predictions, targets: value_loss(predictions, predictions, targets, None),
    ),
    Check("huber_loss", "`DQN.train`", huber_loss, fixed={"delta": 1}, precisions=SINGLE),
    Check("td_loss", "`TD3.train`", td_loss),
    Check("value_clip_loss", "`PPO.train`", value_loss, "follows clipped-value-only"),
    Check(
        "policy_gradient_loss",
        "`A2C.train`",
        policy_gradient_loss,
        outputs=("loss", "logits_gradient"),
    ),
    Check("ppo_loss", "`PPO.train`", ppo_loss),
    Check(
        "normalize_advantages",
        "`PPO.train`",
        lambda advantages: advantages_used(ppo_loss, advantages, normalize_advantage=True),
        "follows lone-sample-unchanged",
        EPSILON,
    ),
    Check(
        "normalize_advantages", "`A2C.train`", a2c_advantages, "differs: one-sample-batch", EPSILON
    ),
    Check("sampled_kl", "`PPO.train`", sampled_kl),
    Check(
        "softmax_log_prob",
        "`CategoricalDistribution`",
        lambda logits, actions: categorical(logits).log_prob(torch.tensor(actions)),
    ),
    Check(
        "softmax_entropy", "`CategoricalDistribution`", lambda logits: categorical(logits).entropy()
    ),
    Check(
        "softmax_kl",
        "`kl_divergence`",
        lambda logits, other_logits: distributions.kl_divergence(
            categorical(logits), categorical(other_logits)
        ),
    ),
    Check(
        "gaussian_log_prob",
        "`DiagGaussianDistribution`",
        lambda actions, means, log_stds: gaussian(means, log_stds).log_prob(torch.tensor(actions)),
    ),
    Check(
        "gaussian_entropy",
        "`DiagGaussianDistribution`",
        lambda log_stds: gaussian(0 * log_stds, log_stds).entropy(),
    ),
    Check("gaussian_kl", "`kl_divergence`", gaussian_kl),
    Check(
        "tanh_gaussian_log_prob",
        "`SquashedDiagGaussianDistribution`",
        tanh_gaussian_log_prob,
        "float32 conforms; float64 follows tanh-epsilon:before-scale",
        {"scale": 1},
    ),
]
