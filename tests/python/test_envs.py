import copy
import pickle

import gymnasium
import numpy as np
import pytest
import rloracle
from gymnasium.utils.env_checker import check_env
from rloracle import InputError
from rloracle.envs import Env, RecordLog

SMALL_CASES = [case.name for case in rloracle.cases() if case.name != "car-rental"]


def wander(env, steps, seed=0):
    rng, seen = np.random.default_rng(seed), []
    _, info = env.reset(seed=seed)
    for chance in rng.random(steps):
        actions = np.flatnonzero(info.get("action_mask", np.ones(env.action_space.n)))
        state, reward, terminated, truncated, info = env.step(actions[int(chance * len(actions))])
        seen.append((state, reward, terminated, truncated))
        if terminated or truncated:
            _, info = env.reset()
    return seen


@pytest.mark.filterwarnings("error::UserWarning", "ignore::rloracle.Notice")
@pytest.mark.parametrize("name", SMALL_CASES)
def test_every_case_passes_check_env(name):
    check_env(gymnasium.make(f"rloracle/{name}-v0").unwrapped)


@pytest.mark.filterwarnings("error::UserWarning", "ignore::rloracle.Notice")
def test_one_hot_observations_with_a_limit_and_parameters():
    env = gymnasium.make("rloracle/random-walk-v0", states=7, observation="one-hot", time_limit=2)
    check_env(env.unwrapped)
    plain = wander(Env("random-walk:states=7", time_limit=2), 50)
    assert [(int(x.argmax()), *rest) for x, *rest in wander(env, 50)] == plain
    assert [step[3] for step in plain] == [False, True] * 25


def test_the_steps_have_gymnasiums_own_frequencies():
    table = gymnasium.make("FrozenLake-v1").unwrapped.P
    env = Env(gymnasium.make("FrozenLake-v1"), record=True)
    wander(env, 30_000)
    assert env.time_limit == 100
    for action in range(4):
        reached = env.log["next_state"][(env.log["state"] == 0) & (env.log["action"] == action)]
        for state in range(16):
            chance = sum(p for p, after, *_ in table[0][action] if after == state)
            assert abs(np.mean(reached == state) - chance) <= 6 * np.sqrt(chance / len(reached))


def test_the_seed_decides_and_a_copy_goes_on_alike():
    env = Env("loop", record=True)
    assert wander(env, 50, seed=1) == wander(Env("loop"), 50, seed=1) != wander(env, 50, seed=2)
    env.reset()
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env]
    for one in copies:
        for _ in range(30):
            one.step(0)
            one.reset()
    assert copies[0].log.tolist() == copies[1].log.tolist() == env.log.tolist()


def test_masks_and_unavailable_actions():
    env = Env("probe-replay", record=True)
    _, info = env.reset(options={"state": 2})
    assert info["action_mask"].tolist() == [0, 1, 1] == env.action_masks().tolist()
    assert env.action_space.sample(info["action_mask"]) in (1, 2)
    with pytest.warns(rloracle.Notice, match="first available"):
        env.step(0)
    assert env.log["action"].tolist() == [1]
    strict = Env("probe-replay", strict=True)
    strict.reset(options={"state": 2})
    for action, message in [(0, "not available"), (3, "0 to 2"), (-1, "0 to 2"), (1.0, "integer")]:
        with pytest.raises(InputError, match=message):
            strict.step(action)
    with pytest.raises(InputError, match="terminal"):
        strict.reset(options={"state": 3})


def test_a_probe_has_the_time_limit_that_its_checks_assume():
    def longest_episode(env):
        env.reset(seed=0)
        longest = age = 0
        for _ in range(2000):
            *_, terminated, truncated, _ = env.step(0)
            age += 1
            longest = max(longest, age)
            if terminated or truncated:
                age = 0
                env.reset()
        return longest

    assert Env("probe-tables").time_limit == longest_episode(Env("probe-tables")) == 3
    unlimited = Env("probe-tables", time_limit=0)
    assert longest_episode(pickle.loads(pickle.dumps(unlimited))) > 3
    assert unlimited.time_limit is None and Env("loop").time_limit is None


def test_no_step_follows_the_end():
    env = Env("loop", time_limit=1)
    env.reset()
    env.step(0)
    with pytest.raises(InputError, match="call reset"):
        env.step(0)


def test_vector_environments_agree():
    def run(mode, **more):
        envs = gymnasium.make_vec("rloracle/loop-v0", 2, mode, vector_kwargs=more, time_limit=5)
        envs.reset(seed=3)
        steps = [envs.step(np.array([t % 2, 1])) for t in range(40)]
        assert len(envs.call("action_masks")) == 2
        envs.close()
        return [[x.tolist() for x in (*step[:4], step[4]["action_mask"])] for step in steps]

    steps = run("sync")
    assert steps == run("async", context="spawn")
    assert any(any(step[3]) for step in steps)


def test_the_wrapper_records_what_the_environment_does():
    inner = Env("probe-replay", time_limit=4, record=True)
    env = RecordLog(inner)
    wander(env, 100)
    assert env.log.tolist() == inner.log.tolist() and len(env.log) == 100
    with pytest.raises(InputError, match="Discrete"):
        RecordLog(gymnasium.make("CartPole-v1"))


def test_a_foreign_environment_is_judged_by_its_log():
    model = rloracle.Model.from_gymnasium(gymnasium.make("FrozenLake-v1", desc=["SF", "HG"]))
    for slippery, verdict in [(True, "pass"), (False, "fail")]:
        env = RecordLog(gymnasium.make("FrozenLake-v1", desc=["SF", "HG"], is_slippery=slippery))
        wander(env, 20_000)
        assert rloracle.transitions(model, env.log, tolerance=0.15).verdict == verdict
