"""Each step of sb3-contrib's TRPO, in its own loop, against the exact step on its batch."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import rloracle
import torch
from rloracle.envs import Env
from sb3_contrib import TRPO
from trial import Trial, outcome

UPDATES = 20


def _steps(limit: float, tries: int, **declared: Any) -> str:
    learner = TRPO(
        "MlpPolicy",
        Env("loop", time_limit=8),
        n_steps=64,
        batch_size=64,
        normalize_advantage=False,
        target_kl=limit,
        line_search_max_iter=tries,
        policy_kwargs=dict(net_arch=[]),
        seed=0,
    )
    layer = learner.policy.action_net
    features = np.hstack([np.eye(3), np.ones((3, 1))])  # the last is the layer's bias
    settings = dict(features=features, kl_limit=limit, tries=tries, damping=learner.cg_damping)
    outcomes: Counter[str] = Counter()
    for _ in range(UPDATES):
        old = layer(torch.eye(3)).softmax(1).detach().numpy()
        learner.learn(learner.n_steps, reset_num_timesteps=False)
        batch = learner.rollout_buffer
        samples = np.hstack([batch.observations, batch.actions, batch.advantages])
        new = layer(torch.eye(3)).softmax(1).detach().numpy()
        given = settings | declared | dict(policy=old, samples=samples)
        outcomes[outcome(rloracle.check_trpo("loop", new, **given))] += 1
    return ", ".join(sorted(outcomes))


def trials() -> Iterator[Trial]:
    check = f"{UPDATES} steps, each to 0.1%"
    for limit, tries in ((0.01, 10), (0.5, 10), (0.5, 1)):
        yield Trial(
            f"sb3-contrib TRPO, KL limit {limit}, tries {tries}",
            check,
            partial(_steps, limit, tries, convention="kl-reversed", tolerance=0.001),
        )
