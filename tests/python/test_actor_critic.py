"""A2C and PPO as a user writes them in NumPy, through check_learner."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import rloracle


def gae(errors, gamma, lambda_):
    """The advantage of the first of the steps that remain of an episode and of its rollout."""
    return sum((gamma * lambda_) ** k * error for k, error in enumerate(errors))


def plain_update(
    env, seed, *, ppo=False, ends=lambda terminated, truncated: terminated, scale=False, total=gae
):
    random, v, samples = np.random.default_rng(seed), env.initial, []
    limits = env.policy.cumsum(axis=1)
    for each in env.parallel:
        state, _ = each.reset()
        for _ in range(env.rollouts):
            steps, errors = [], []
            for _ in range(env.n):
                action = int(limits[state].searchsorted(random.random()))
                after, reward, terminated, truncated, _ = each.step(action)
                error = reward + env.gamma * v[after] * (not ends(terminated, truncated)) - v[state]
                steps.append((state, action, error, terminated or truncated))
                state = each.reset()[0] if terminated or truncated else after
            for s, a, error, done in reversed(steps):
                errors = [error] if done else [error, *errors]
                samples.append((s, a, total(errors, env.gamma, env.lambda_)))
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


#: None of these is a known fault, so only the probe's design exposes them.
WRONG_SUMS = {
    "two terms": lambda e, gamma, lambda_: gae(e[:2], gamma, lambda_),
    "three terms": lambda e, gamma, lambda_: gae(e[:3], gamma, lambda_),
    "one weight": lambda e, gamma, lambda_: e[0] + gamma * lambda_ * sum(e[1:]),
    "no gamma": lambda e, gamma, lambda_: gae(e, 1, lambda_),
    "no lambda": lambda e, gamma, lambda_: gae(e, gamma, 1),
    "gamma for lambda": lambda e, gamma, lambda_: gae(e, gamma, gamma),
    "lambda 0.95": lambda e, gamma, lambda_: gae(e, gamma, 0.95),
}


@pytest.mark.parametrize("estimator", ["a2c", "ppo"])
@pytest.mark.parametrize("fault", WRONG_SUMS)
def test_a_wrong_sum_of_td_errors_fails(estimator, fault):
    def update(env, seed):
        return plain_update(env, seed, ppo=estimator == "ppo", total=WRONG_SUMS[fault])

    report = rloracle.check_learner(update, estimator=estimator, batch=50, budget=100)
    assert report.verdict == "fail"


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


@pytest.mark.parametrize(
    "method, options",
    [
        (rloracle.a2c, dict(gae_lambda=1)),
        (rloracle.a2c, dict(clip=0.1)),
        (rloracle.ppo, dict(clip_range=0.9)),
        (rloracle.dqn, dict(loss="huber", tau=1)),
    ],
)
def test_unknown_keywords_are_refused(method, options):
    with pytest.raises(TypeError, match="unexpected keyword"):
        method("probe", **options)


def test_rows_in_memory_are_judged_by_angle():
    rows = rloracle.sample("probe", estimator="a2c", rows=8, batch=2000)
    assert rloracle.accuracy("probe", rows / 7, estimator="a2c", angle=10)
    assert rloracle.accuracy("probe", -rows, estimator="a2c", angle=10).verdict == "fail"


def test_the_manual_prints_the_lines_that_check_stable_baselines3():
    root = Path(__file__).parents[2]
    source = (root / "tools/libraries/train_sb3_policy.py").read_text()
    lines = source[source.index("def sb3_update") : source.index("\n\nclass MovePolicy")]
    assert lines in (root / "docs/actor-critic.md").read_text()
