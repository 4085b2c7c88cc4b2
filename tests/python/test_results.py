"""Results make their text and JSON late, and a Truth's doubles do not pass through either."""

import copy
import pickle

import numpy as np
import pytest
import rloracle

TRUTHS = {
    "gaps": lambda: rloracle.derivatives("six-cell", policy="uniform"),
    "enclosures": lambda: rloracle.derivatives("short-corridor", weights=[0, 1], digits=3),
    "words": lambda: rloracle.linear("boyan", lambda_=0.5, step_size=0.5, steps=3),
    "flags": lambda: rloracle.trpo("short-corridor", policy="mostly-left"),
    "overflow": lambda: rloracle.gaussian("bandit", target="1e400"),
}


@pytest.mark.parametrize("name", TRUTHS)
def test_each_attribute_is_that_of_the_json(name):
    truth = TRUTHS[name]()
    for key, entry in (truth.details["settings"] | truth.details["results"]).items():
        found = getattr(truth, key)
        if isinstance(entry, dict):
            np.testing.assert_array_equal(found, np.array(entry["float"], float), strict=True)
        else:
            assert found == entry and type(found) is type(entry)


def test_changing_an_array_leaves_the_truth_alone():
    truth = rloracle.linear("boyan")
    truth.fixed_point[:] = 0
    assert truth.fixed_point.tolist() == [-24, -16, -8, 0]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_results_that_were_never_read_can_be_copied(duplicate):
    truth = duplicate(rloracle.linear("boyan"))
    assert truth.fixed_point[0] == truth.fractions("fixed_point")[0] == -24
    assert truth == rloracle.linear("boyan") != rloracle.linear("boyan", lambda_=0.5)
    assert duplicate(rloracle.plan("probe", estimator="td0")).estimator == "td0"
    rows = rloracle.sample("probe", estimator="td0", rows=600, fault="terminal-bootstrapped")
    report = duplicate(rloracle.check("probe", rows, estimator="td0"))
    assert not report and str(report).startswith("FAIL") and report.cause == "terminal-bootstrapped"
