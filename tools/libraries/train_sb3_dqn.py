"""Stable-Baselines3's DQN, unchanged and in its own `learn` loop, against accuracy and replay.

The tolerance and the runs follow from the task. A run sees the gamble of `jackpot` about 1,000
times, so its buffer has the odds to within 0.01, and that is about the error of the fixed point.
The faults move it by 0.5 or more, and q* is 3 away. A tolerance of 0.1 is clear of both. Seven runs
are the fewest that can pass at error rates of 1%.

No episode of `jackpot` terminates, so replay runs on `probe-tables`. It has both kinds of end and,
unlike `probe-dqn`, needs no action masks, which this DQN lacks.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import gymnasium
import numpy as np
import rloracle
import torch
from method_trial import Trial, outcome
from numpy.typing import NDArray
from rloracle.envs import Env
from stable_baselines3 import DQN

Wrapper = Callable[[gymnasium.Env[Any, Any]], gymnasium.Env[Any, Any]]


def unwrapped(env: gymnasium.Env[Any, Any]) -> gymnasium.Env[Any, Any]:
    return env


class TruncationAsTermination(gymnasium.Wrapper[Any, Any, Any, Any]):
    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward, terminated or truncated, False, info


class TerminationAsTruncation(gymnasium.Wrapper[Any, Any, Any, Any]):
    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward, False, terminated or truncated, info


class ResetObservation(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Gives a new episode's first observation in place of the last one of the old."""

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if truncated:
            observation, _ = self.env.reset()
        return observation, reward, terminated, truncated, info


def learnt_table(seed: int, wrap: Wrapper = unwrapped) -> Any:
    env = wrap(Env("jackpot", time_limit=4, observation="one-hot"))
    pace: Any = dict(learning_rate=lambda left: 3e-3 * left, target_update_interval=40)
    task: Any = dict(gamma=0.8, batch_size=64, exploration_final_eps=1)
    agent = DQN("MlpPolicy", env, seed=seed, device="cpu", **pace, **task)
    return agent.learn(4000).q_net(torch.eye(2)).detach().numpy()


def judge_tables(tables: Any, loss: str = "huber") -> rloracle.CheckReport:
    task: Any = dict(policy="optimal", time_limit=4, behaviour="uniform")
    return rloracle.accuracy("jackpot", tables, loss=loss, tolerance=0.1, **task)


def judge_minibatches(wrap: Wrapper = unwrapped, tau: float = 1) -> rloracle.CheckReport:
    env = Env("probe-tables", time_limit=3, observation="one-hot", record=True)
    picks: Any = []
    linear: Any = dict(policy_kwargs={"net_arch": [], "optimizer_class": torch.optim.SGD})
    pace: Any = dict(learning_rate=0.5, tau=tau, target_update_interval=20, exploration_final_eps=1)
    agent = DQN("MlpPolicy", wrap(env), gamma=0.8, seed=0, device="cpu", **linear, **pace)
    for net in agent.q_net, agent.q_net_target:
        net.q_net[0].bias.requires_grad_(False).zero_()
    buffer: Any = agent.replay_buffer
    fetch = buffer._get_samples
    buffer._get_samples = lambda rows, env: picks.extend(rows) or fetch(rows, env)
    initial = agent.q_net(torch.eye(4)).detach().numpy()
    final = agent.learn(1000).q_net(torch.eye(4)).detach().numpy()
    rule: Any = dict(learner="dqn", loss="huber", step_size=0.5, batch_size=32)
    rule |= dict(target_every=5, polyak=tau)
    return rloracle.replay("probe-tables", env.log[picks], initial=initial, final=final, **rule)


@cache
def final_tables(wrap: Wrapper) -> NDArray[np.float32]:
    return np.array([learnt_table(seed, wrap) for seed in range(7)])


def accuracy_outcome(wrap: Wrapper, loss: str = "huber") -> str:
    return outcome(judge_tables(final_tables(wrap), loss))


def replay_outcome(wrap: Wrapper, tau: float = 1) -> str:
    return outcome(judge_minibatches(wrap, tau))


def trials() -> Iterator[Trial]:
    subject = "Stable-Baselines3 DQN"
    yield Trial(subject, "accuracy", partial(accuracy_outcome, unwrapped))
    yield Trial(
        subject, "accuracy against q*", partial(accuracy_outcome, unwrapped, "squared"), "fail"
    )
    yield Trial(subject, "replay", partial(replay_outcome, unwrapped))
    yield Trial(f"{subject}, Polyak", "replay", partial(replay_outcome, unwrapped, 0.25))
    planted = f"{subject}, planted fault"
    for wrap, fault in (
        (TruncationAsTermination, "truncation-as-termination"),
        (ResetObservation, "bootstrap-from-reset-observation"),
    ):
        yield Trial(planted, "accuracy", partial(accuracy_outcome, wrap), f"fail: {fault}")
        yield Trial(planted, "replay", partial(replay_outcome, wrap), f"fail: {fault}")
    past_the_end = partial(replay_outcome, TerminationAsTruncation)
    yield Trial(planted, "replay", past_the_end, "fail: terminal-bootstrapped")
