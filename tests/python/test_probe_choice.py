"""The model `probe` is one case for a method, in Python and on the command line."""

import pytest
import rloracle


@pytest.mark.parametrize(
    "command, options, case",
    [
        ("a2c", {}, "probe-rollouts"),
        ("ppo", {}, "probe-rollouts"),
        ("dqn", {"loss": "huber"}, "probe-dqn"),
        ("derivatives", {}, "probe-episodes"),
    ],
)
def test_a_method_takes_the_probe_of_its_checks(command, options, case, program):
    method = getattr(rloracle, command)
    expected = method(case, **options).details
    words = [word for key, value in options.items() for word in (f"--{key}", value)]
    assert method("probe", **options).details == expected
    assert program(command, "probe", *words, "--json") == expected


def test_rows_of_derivatives_take_the_probe_of_their_estimator():
    for given, estimator in (None, "reinforce"), ("actor-critic", "actor-critic"):
        plan = rloracle.plan_derivatives("probe", estimator=given)
        assert plan.rows == rloracle.plan("probe", estimator=estimator).rows


def test_accuracy_takes_the_probe_of_dqn():
    tables = [rloracle.dqn("probe-dqn", loss="squared").least] * 7
    assert rloracle.accuracy("probe", tables, policy="optimal", loss="squared", tolerance=0.01)
