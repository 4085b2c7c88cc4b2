import pickle
from fractions import Fraction

import gymnasium
import pytest
import rloracle
from rloracle import Model


def table_of(model, path):
    model.save(path)
    return sorted(path.read_text().splitlines())


@pytest.mark.parametrize(
    "case, name, options",
    [
        ("frozenlake-4x4", "FrozenLake-v1", {}),
        ("frozenlake-4x4:slippery=false", "FrozenLake-v1", {"is_slippery": False}),
        ("frozenlake-8x8", "FrozenLake8x8-v1", {}),
        ("frozenlake-8x8:slippery=false", "FrozenLake8x8-v1", {"is_slippery": False}),
        ("cliff-walking", "CliffWalking-v1", {}),
        ("CliffWalkingSlippery-v1", "CliffWalkingSlippery-v1", {}),
        ("taxi", "Taxi-v4", {}),
        ("Taxi-v4:rainy=true", "Taxi-v4", {"is_rainy": True}),
    ],
)
def test_the_catalogue_has_gymnasiums_tables(case, name, options, tmp_path):
    ours, theirs = Model(case), Model.from_gymnasium(gymnasium.make(name, **options))
    assert table_of(ours, tmp_path / "ours.csv") == table_of(theirs, tmp_path / "theirs.csv")
    assert ours.start.tolist() == theirs.start.tolist()


def test_the_older_rainy_taxi_differs_and_names_its_version(tmp_path):
    old = Model("Taxi-v3:rainy=true")
    new = Model.from_gymnasium(gymnasium.make("Taxi-v4", is_rainy=True))
    assert table_of(old, tmp_path / "old.csv") != table_of(new, tmp_path / "new.csv")
    assert "Gymnasium 1.2.3" in old.source
    assert f"Gymnasium {gymnasium.__version__}, Taxi-v4, is_rainy=True, table " in new.source


def test_termination_start_and_time_limit_are_taken():
    cliff = rloracle.solve(gymnasium.make("CliffWalking-v1"), gamma=0.5, policy="optimal")
    assert cliff.fractions("J") == -sum(Fraction(1, 2**step) for step in range(13))
    assert cliff.model.time_limit is None
    env = gymnasium.make("FrozenLake-v1", is_slippery=False, max_episode_steps=5)
    lake = pickle.loads(pickle.dumps(Model.from_gymnasium(env)))
    assert lake.time_limit == 5 and "is_slippery=False" in lake.source
    # The goal is six steps away.
    assert [rloracle.solve(lake, gamma=1, policy="optimal", horizon=h).J for h in (5, 6)] == [0, 1]


def test_indices_count_from_the_start_of_each_space():
    env = gymnasium.Env()
    env.observation_space = gymnasium.spaces.Discrete(2, start=-1)
    env.action_space = gymnasium.spaces.Discrete(1, start=5)
    env.P = {-1: {5: [(1.0, 0, 2.0, False)]}, 0: {5: [(1.0, 0, 6.0, True)]}}
    assert rloracle.solve(env, gamma=0.5, policy="uniform").v.tolist() == [5, 6]


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle"),
        (lambda: gymnasium.make("CartPole-v1"), "no table"),
        (lambda: gymnasium.make_vec("FrozenLake-v1", 2), "no table"),
        (lambda: gymnasium.wrappers.ClipReward(gymnasium.make("Taxi-v4"), -1, 1), "ClipReward"),
    ],
)
def test_a_table_that_is_not_the_environment_is_refused(make, message):
    with pytest.raises(rloracle.InputError, match=message):
        Model.from_gymnasium(make())
