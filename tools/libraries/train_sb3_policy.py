"""Stable-Baselines3's A2C and PPO, unmodified and in their own `learn` loops.

`sb3_update` is the whole of a user's side, and docs/actor-critic.md prints it.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gymnasium
import numpy as np
import rloracle
import torch
from method_trial import Trial, outcome
from stable_baselines3 import A2C, PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import DummyVecEnv

Wrap = Callable[[Any], Any]


def sb3_update(env: Any, seed: int, learner: Any = A2C, hook: Any = None, **extra: Any) -> Any:
    envs = DummyVecEnv([lambda each=each: each for each in env.parallel])
    task = dict(n_steps=env.n, gamma=env.gamma, gae_lambda=env.lambda_, ent_coef=env.entropy)
    plain = dict(learning_rate=0, max_grad_norm=np.inf, normalize_advantage=False) | extra
    agent = learner("MlpPolicy", envs, policy_kwargs={"net_arch": []}, seed=seed, **task, **plain)
    agent.policy.action_net.weight.data[:] = torch.tensor(env.logits.T)
    agent.policy.value_net.weight.data[:] = torch.tensor(env.initial)
    agent.learn(env.steps * envs.num_envs, callback=hook)
    return -agent.policy.action_net.weight.grad.T.numpy()


class MovePolicy(BaseCallback):  # type: ignore[misc, unused-ignore]
    """Puts the policy where earlier epochs might have left it, once the rollout is collected."""

    def __init__(self, logits: Any) -> None:
        super().__init__()
        self.logits = logits

    def _on_step(self) -> bool:
        return True

    def _on_rollout_end(self) -> None:
        self.model.policy.action_net.weight.data[:] = torch.tensor(self.logits.T)


def sb3_ppo_update(env: Any, seed: int, **extra: Any) -> Any:
    whole = dict(n_epochs=1, batch_size=env.n * len(env.parallel), clip_range=env.clip)
    return sb3_update(env, seed, PPO, MovePolicy(env.new_logits), **whole, **extra)


class TruncationAsTermination(gymnasium.Wrapper[Any, Any, Any, Any]):
    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward, terminated or truncated, False, info


class ResetsItself(gymnasium.Wrapper[Any, Any, Any, Any]):
    """At a time limit it shows the next episode's first state, as many simulators do."""

    pending: Any = None

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if truncated:
            self.pending = self.env.reset()
            observation = self.pending[0]
        return observation, reward, terminated, truncated, info

    def reset(self, **options: Any) -> Any:
        pending, self.pending = self.pending, None
        return pending or self.env.reset(**options)


def wrapped(update: Any, wrap: Wrap | None, **extra: Any) -> Callable[[Any, int], Any]:
    def run(env: Any, seed: int) -> Any:
        env.parallel = [wrap(each) if wrap else each for each in env.parallel]
        return update(env, seed, **extra)

    return run


def by_mean(update: Any, wrap: Wrap | None, **options: Any) -> str:
    function = wrapped(update, wrap)
    return outcome(rloracle.check_learner(function, observation="one-hot", batch=64, **options))


def by_angle(update: Any, wrap: Wrap | None, **options: Any) -> str:
    function = wrapped(update, wrap, max_grad_norm=0.5, normalize_advantage=True)
    # Beside advantages of deviation 1, the probe's entropy bonus would set the direction.
    terms: Any = dict(angle=10, normalised=True, entropy=0, observation="one-hot", batch=1024)
    return outcome(rloracle.check_learner(function, **terms, **options))


def trials() -> Iterator[Trial]:
    truncation = "truncation-as-termination"
    for name, update in ("a2c", sb3_update), ("ppo", sb3_ppo_update):
        subject = f"Stable-Baselines3 {name.upper()}"
        for check, judge in ("mean test", by_mean), ("within 10 degrees", by_angle):
            run = partial(judge, update, estimator=name)
            yield Trial(subject, check, partial(run, None))
            for wrap, fault in (
                (TruncationAsTermination, truncation),
                (ResetsItself, "bootstrap-from-reset-observation"),
            ):
                yield Trial(f"{subject}, {fault}", check, partial(run, wrap), f"fail: {fault}")
        declared = partial(
            by_mean, update, TruncationAsTermination, estimator=name, convention=truncation
        )
        yield Trial(f"{subject}, {truncation} declared", "mean test", declared)
