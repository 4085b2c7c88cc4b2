"""The table that sets rloracle's Gymnasium environment beside Gymnasium's own FrozenLake."""

import time
from argparse import Namespace
from typing import Any

from report import figure, print_row, start_table

STEPS = 100_000
REPEATS = 5


def _seconds(env: Any, actions: list[int]) -> float:
    env.reset(seed=1)
    start = time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return time.process_time() - start


def environment(options: Namespace) -> None:
    # Imported here, since the other tables do without them.
    import gymnasium
    import numpy as np

    start_table(
        f"Steps per CPU second, resets included, beside Gymnasium {gymnasium.__version__}",
        ["lake", "wrappers", "Gymnasium", "rloracle", "ratio"],
    )
    actions = np.random.default_rng(1).integers(4, size=STEPS).tolist()
    for name in ("FrozenLake-v1", "FrozenLake8x8-v1"):
        theirs = gymnasium.make(name)
        spec = gymnasium.envs.registration.EnvSpec(
            name, "rloracle.envs:Env", max_episode_steps=gymnasium.spec(name).max_episode_steps
        )
        ours = gymnasium.make(spec, model=theirs.unwrapped)
        for wrappers, pair in [
            ("those of `make`", (theirs, ours)),
            ("none", (theirs.unwrapped, ours.unwrapped)),
        ]:
            best = np.min(
                [[_seconds(env, actions) for env in pair] for _ in range(REPEATS)], axis=0
            )
            print_row([name, wrappers, *map(figure, STEPS / best), figure(best[0] / best[1])])
