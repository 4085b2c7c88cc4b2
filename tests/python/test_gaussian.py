from fractions import Fraction

import numpy as np
import pytest
import rloracle


def test_arrays_and_fractions_are_read_exactly():
    truth = rloracle.gaussian(
        "bandit", target=np.array([1, 0]), cost=[[2, 1], [1, 1]], std=[Fraction(1, 3), 0.1]
    )
    assert truth.fractions("J") == -2 - Fraction(2, 9) - Fraction(1, 100)
    assert truth.gradient_mean.tolist() == [4, 2]


def test_a_matrix_of_one_column_keeps_its_shape():
    truth = rloracle.gaussian("lqr", dynamics=np.eye(2) / 2, control=np.ones((2, 1)), gamma=0.5)
    assert truth.gradient_gain.shape == (1, 2)


def test_rows_are_judged():
    count = rloracle.plan_gaussian("lqr").rows
    assert rloracle.check_gaussian("lqr", rloracle.sample_gaussian("lqr", count).astype("float32"))
    faulty = rloracle.sample_gaussian("lqr", count, fault="gradient-negated")
    assert rloracle.check_gaussian("lqr", faulty).cause == "gradient-negated"


def test_mistakes_are_refused():
    with pytest.raises(rloracle.InputError, match="expected 4, for mean:0"):
        rloracle.check_gaussian("bandit", np.zeros((100, 2)))
    with pytest.raises(TypeError, match="sigma"):
        rloracle.gaussian("bandit", sigma=2)
    with pytest.raises(rloracle.DomainError, match="not stable"):
        rloracle.gaussian("lqr", dynamics=2, control=1, gamma=0.9)
