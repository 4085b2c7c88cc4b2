import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import rloracle
from distributed import Client, LocalCluster
from plain_learners import (
    actor_critic,
    double_q_learning,
    episode,
    q_learning,
    reinforce,
    returns,
    sarsa,
    td0,
)
from rloracle import InputError, check_learner


@pytest.mark.parametrize(
    ("function", "how"),
    [
        (q_learning, {"learner": "q-learning", "precision": "float64"}),
        (partial(q_learning, dtype=np.float32), {"learner": "q-learning"}),
        (q_learning, {"learner": "q-learning", "model": "probe-tables", "step_size": 0.3}),
        (q_learning, {"learner": "q-learning", "model": gymnasium.make("Taxi-v4"), "gamma": 0.9}),
        (sarsa, {"learner": "sarsa"}),
        (double_q_learning, {"learner": "double-q-learning"}),
        (td0, {"learner": "td0", "model": "probe-tables"}),
        (actor_critic, {"learner": "actor-critic"}),
        (actor_critic, {"learner": "actor-critic", "model": "probe-tables"}),
        (td0, {"estimator": "td0"}),
        (td0, {"estimator": "td0", "initial": [1, 2, 30, 4], "steps": 20}),
        (reinforce, {"estimator": "reinforce"}),
        (returns, {"estimator": "return"}),
    ],
)
def test_right_code_passes(function, how):
    assert check_learner(function, **how)


@pytest.mark.parametrize("seed", range(20))
def test_the_seed_does_not_decide(seed):
    assert check_learner(q_learning, "q-learning", seed=seed)
    assert not check_learner(partial(q_learning, fault="step-size"), "q-learning", seed=seed)


@pytest.mark.parametrize(
    "fault", ["max-over-illegal-actions", "truncation-as-termination", "wrong-discount"]
)
def test_replay_names_the_fault(fault):
    report = check_learner(partial(q_learning, fault=fault), "q-learning")
    assert (bool(report), report.verdict, report.cause) == (False, "fail", fault)


def test_the_mean_test_goes_on_until_it_names_the_fault():
    faulty = partial(td0, fault="wrong-discount")
    early, late = (check_learner(faulty, estimator="td0", budget=runs) for runs in (100, None))
    assert (early.verdict, early.cause) == ("fail", None)
    assert (late.verdict, late.cause) == ("fail", "wrong-discount")
    assert late.runs > check_learner(td0, estimator="td0").runs


def test_a_convention_passes_once_it_is_declared():
    function, name = partial(td0, fault="truncation-as-termination"), "truncation-as-termination"
    assert check_learner(function, estimator="td0").cause == name
    assert check_learner(function, estimator="td0", convention=name)


def test_a_spent_budget_is_inconclusive_false_and_loud():
    with pytest.warns(rloracle.Notice, match="INCONCLUSIVE"):
        report = check_learner(td0, estimator="td0", budget=10)
    assert (bool(report), report.verdict, report.runs, report.rows) == (
        False,
        "inconclusive",
        10,
        10,
    )
    assert "budget is spent" in report.text


def test_sarsa_is_told_to_note_its_actions():
    report = check_learner(partial(sarsa, notes=False), "sarsa", budget=4)
    assert report.verdict == "inconclusive" and "note_next_action" in report.text


def two_episodes(env, seed):
    return reinforce(env, seed) + reinforce(env, seed + 1)


def from_state_0(env, seed):
    episode(env, np.random.default_rng(seed), state=0)
    return env.policy


@pytest.mark.parametrize(
    ("function", "how", "message"),
    [
        (partial(td0, fault="no-seed"), {"estimator": "td0"}, "ignores its seed"),
        (partial(td0, fault="few-seeds"), {"estimator": "td0"}, "ignores its seed"),
        (lambda env, seed: reinforce(env, 0), {"estimator": "reinforce"}, "ignores its seed"),
        (partial(td0, extra_steps=1), {"estimator": "td0"}, "took 201 steps"),
        (partial(td0, fault="other-policy"), {"estimator": "td0"}, "does not follow the policy"),
        (partial(td0, fault="own-limit"), {"estimator": "td0"}, "left an episode"),
        (partial(td0, fault="zeros"), {"estimator": "td0"}, "table of zeros"),
        (two_episodes, {"estimator": "reinforce"}, "made of 1 episode .* ran 2"),
        (from_state_0, {"estimator": "reinforce"}, "let reset choose"),
        (partial(q_learning, fault="zeros"), {"learner": "q-learning"}, "table of zeros"),
        (partial(q_learning, extra_steps=9), {"learner": "q-learning"}, "took 209 steps"),
        (td0, {"learner": "td0"}, "not available .*probe-tables"),
        (partial(double_q_learning, notes=False), {"learner": "double-q-learning"}, "note_updated"),
        (q_learning, {"learner": "double-q-learning"}, "return two arrays"),
        (lambda env, seed: env.initial.T, {"learner": "sarsa"}, r"shape \(3, 4\).*\(4, 3\)"),
        (lambda env, seed: None, {"learner": "sarsa"}, "returned a NoneType"),
        (lambda env, seed: {}, {"learner": "sarsa"}, "returned a dict"),
        (lambda env, seed: env.initial, {"learner": "sarsa"}, "took no step"),
        (lambda env, seed: env.step(0), {"learner": "sarsa"}, "call reset first"),
        (td0, {}, "either a learner"),
        (td0, {"learner": "td0", "tolerance": 1}, "does not apply"),
        (td0, {"estimator": "sarsa-error"}, "not made by running episodes"),
    ],
)
def test_a_run_that_is_not_as_ordered_gets_a_message(function, how, message):
    with pytest.raises(InputError, match=message):
        check_learner(function, **how)


def test_an_exception_keeps_its_cause():
    with pytest.raises(rloracle.Error, match=r"raised ZeroDivisionError.*seed \d+") as caught:
        check_learner(lambda env, seed: 1 / 0, "q-learning")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def reports(executor):
    faulty = partial(q_learning, fault="wrong-discount")
    return [
        check_learner(faulty, "q-learning", executor=executor).details,
        check_learner(td0, estimator="td0", executor=executor).details,
    ]


def test_no_executor_changes_the_report():
    alone = reports(None)
    with ThreadPoolExecutor(3) as threads:
        assert reports(threads) == alone
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        assert reports(processes) == alone
        with pytest.raises(InputError, match="not available"):
            check_learner(td0, "td0", executor=processes)
    local = dict(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with LocalCluster(**local) as cluster, Client(cluster) as client:
        assert reports(client.get_executor()) == alone


def run_python(*arguments, cwd):
    path = [str(Path(__file__).parent), str(Path(rloracle.__file__).parents[1])]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(path), "CI": "", "BUILD_NUMBER": ""}
    command = [sys.executable, "-B", *arguments]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)


def test_pytest_shows_the_whole_report(tmp_path):
    calls = [
        "check_learner(partial(q_learning, fault='step-size'), 'q-learning')",
        "check_learner(td0, estimator='td0', budget=10)",
    ]
    (tmp_path / "test_mine.py").write_text(
        "from functools import partial\nfrom plain_learners import *\n"
        "from rloracle import check_learner\n"
        f"def test_a(): assert {calls[0]}\n"
        f"def test_b(): assert {calls[1]}.verdict == 'pass'\n"
    )
    result = run_python("-m", "pytest", "-q", cwd=tmp_path)
    assert "2 failed" in result.stdout
    for call in calls:
        text = eval(call).text
        assert len(text) > 240 and text in result.stdout


def test_it_needs_no_gymnasium(tmp_path):
    code = (
        "import sys; sys.modules['gymnasium'] = None; import rloracle, plain_learners\n"
        "print(rloracle.check_learner(plain_learners.q_learning, 'q-learning'))"
    )
    expected = check_learner(q_learning, "q-learning").text
    assert run_python("-c", code, cwd=tmp_path).stdout.strip() == expected
