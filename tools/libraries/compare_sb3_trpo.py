"""Each step of sb3-contrib's TRPO, in its own loop, against the exact step on its batch."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import rloracle
import torch
from method_trial import Trial, outcome
from rloracle.envs import Env
from sb3_contrib import TRPO

#: Short runs, since long steps soon leave a policy with nothing to change.
RUNS, UPDATES = 10, 2


def _run(seed: int, limit: float, tries: int) -> Iterator[str]:
    learner = TRPO(
        "MlpPolicy",
        Env("loop", time_limit=8),
        n_steps=64,
        batch_size=64,
        normalize_advantage=False,
        target_kl=limit,
        line_search_max_iter=tries,
        policy_kwargs=dict(net_arch=[]),
        seed=seed,
    )
    layer = learner.policy.action_net
    features = np.hstack([np.eye(3), np.ones((3, 1))])  # the last is the layer's bias
    settings = dict(features=features, kl_limit=limit, tries=tries, damping=learner.cg_damping)
    for _ in range(UPDATES):
        old = layer(torch.eye(3)).softmax(1).detach().numpy()
        learner.learn(learner.n_steps, reset_num_timesteps=False)
        batch = learner.rollout_buffer
        samples = np.hstack([batch.observations, batch.actions, batch.advantages])
        new = layer(torch.eye(3)).softmax(1).detach().numpy()
        given: Any = settings | dict(policy=old, samples=samples, convention="kl-reversed")
        yield outcome(rloracle.check_trpo("loop", new, tolerance=0.001, **given))


def _steps(limit: float, tries: int) -> str:
    return ", ".join(sorted({x for seed in range(RUNS) for x in _run(seed, limit, tries)}))


def trials() -> Iterator[Trial]:
    for limit, tries in ((0.01, 10), (0.3, 10), (0.3, 1)):
        subject = f"sb3-contrib TRPO, KL limit {limit}, tries {tries}"
        yield Trial(subject, f"{RUNS * UPDATES} steps, each to 0.1%", partial(_steps, limit, tries))
