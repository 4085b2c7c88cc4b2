"""A2C and PPO as a user writes them in NumPy, through check_learner."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import rloracle


def plain_update(
    env, seed, *, ppo=False, ends=lambda terminated, truncated: terminated, scale=False
):
    random, v, samples = np.random.default_rng(seed), env.initial, []
    limits = env.policy.cumsum(axis=1)
    for each in env.parallel:
        state, _ = each.reset()
        for _ in range(env.rollouts):
            steps, later = [], 0
            for _ in range(env.n):
                action = int(limits[state].searchsorted(random.random()))
                after, reward, terminated, truncated, _ = each.step(action)
                error = reward + env.gamma * v[after] * (not ends(terminated, truncated)) - v[state]
                steps.append((state, action, error, terminated or truncated))
                state = each.reset()[0] if terminated or truncated else after
            for s, a, error, done in reversed(steps):
                later = error + env.gamma * env.lambda_ * later * (not done)
                samples.append((s, a, later))
    s, a, advantage = map(np.array, zip(*samples, strict=True))
    if scale:
        advantage = (advantage - advantage.mean()) / advantage.std()
    logits = env.new_logits if ppo else env.logits
    new = np.exp(logits)
    ratio = new[s, a] / env.policy[s, a]
    moves = np.where(advantage > 0, ratio < 1 + env.clip, ratio > 1 - env.clip)
    scores = np.eye(env.action_count)[a] - new[s]
    bonus = -new * (logits - (new * logits).sum(axis=1, keepdims=True))
    update = np.zeros_like(new)
    np.add.at(update, s, (moves * ratio * advantage)[:, None] * scores + env.entropy * bonus[s])
    return update / len(s)


def stops_at_truncation(env, seed):
    return plain_update(env, seed, ends=lambda terminated, truncated: terminated or truncated)


def test_right_code_passes_alone_and_in_parallel():
    assert rloracle.check_learner(plain_update, estimator="a2c", rollouts=2)
    assert rloracle.check_learner(
        lambda env, seed: plain_update(env, seed, ppo=True), estimator="ppo", batch=50
    )


def test_a_convention_is_named_and_passes_once_declared():
    report = rloracle.check_learner(stops_at_truncation, estimator="a2c", batch=50)
    assert report.cause == "truncation-as-termination"
    assert rloracle.check_learner(
        stops_at_truncation, estimator="a2c", batch=50, convention=report.cause
    )


def test_normalised_advantages_point_where_they_are_declared_to():
    def normalised(env, seed):
        return plain_update(env, seed, ppo=True, scale=True)

    terms = dict(estimator="ppo", angle=10, batch=500, budget=10)
    declared = rloracle.check_learner(normalised, normalised=True, **terms)
    undeclared = rloracle.check_learner(normalised, **terms)
    assert declared and 2 * declared.median_distance < undeclared.median_distance


def test_runs_that_are_not_as_told_are_refused():
    def only_the_first(env, seed):
        env.parallel = [env]
        return plain_update(env, seed)

    with pytest.raises(rloracle.InputError, match="unequally"):
        rloracle.check_learner(only_the_first, estimator="a2c", batch=4)
    with pytest.raises(rloracle.InputError, match="ignores its seed"):
        rloracle.check_learner(lambda env, seed: plain_update(env, 0), estimator="a2c", batch=64)
    with pytest.raises(rloracle.InputError, match="parallel"):
        rloracle.check_learner(plain_update, estimator="td0", batch=4)


def test_ppo_at_ratio_one_is_a2c():
    options = dict(policy="uniform", n=7, entropy=0, rollouts=2)
    update = rloracle.a2c("probe", **options).fractions("update")
    gradient = rloracle.ppo("probe", new_policy="uniform", **options).fractions("gradient")
    assert isinstance(update[0, 0], Fraction) and (update == gradient).all()


def test_rows_in_memory_are_judged_by_angle():
    rows = rloracle.sample("probe", estimator="a2c", rows=8, batch=2000)
    assert rloracle.accuracy("probe", rows / 7, estimator="a2c", angle=10)
    assert rloracle.accuracy("probe", -rows, estimator="a2c", angle=10).verdict == "fail"


def test_the_manual_prints_the_lines_that_check_stable_baselines3():
    root = Path(__file__).parents[2]
    source = (root / "tools/libraries/train_sb3_policy.py").read_text()
    lines = source[source.index("def sb3_update") : source.index("\n\nclass MovePolicy")]
    assert lines in (root / "docs/actor-critic.md").read_text()
