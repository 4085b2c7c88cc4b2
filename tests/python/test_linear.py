from fractions import Fraction

import numpy as np
import pytest
import rloracle

FEATURES = np.array([[1, 0.1], [0, 2], [1, 1], [0, 0]])


def test_features_in_every_form():
    def fixed_point(features):
        truth = rloracle.linear("short-corridor", policy="uniform", features=features)
        return list(truth.fractions("fixed_point"))

    assert fixed_point(FEATURES) == fixed_point(FEATURES.astype(np.float32))
    assert fixed_point(FEATURES) == fixed_point([[1, Fraction(1, 10)], [0, 2], [1, 1], [0, 0]])
    assert fixed_point(np.eye(4, 3, dtype=bool)) == [-12, -10, -6]
    for wrong in (FEATURES[0], FEATURES[:3], FEATURES * np.nan):
        with pytest.raises(rloracle.InputError, match="features"):
            fixed_point(wrong)


def test_a_data_frame_goes_by_label():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(np.eye(3), index=[3, 2, 1], columns=["c", "b", "a"])
    for features in (frame, frame.rename_axis("state").reset_index()):
        truth = rloracle.linear("short-corridor", policy="uniform", features=features)
        assert list(truth.fixed_point) == [-6, -10, -12]
        assert truth.labels("feature") == ["c", "b", "a"]


def test_a_weighting_by_state():
    truth = rloracle.linear("short-corridor", policy="uniform", weighting=np.array([1, 0, 1, 0]))
    assert list(truth.projection) == [(-12 - 6) / 2]


def test_rows_are_judged():
    task = {"weights": [-6, 9, -3, 12], "lambda_": 0.8}
    rows = rloracle.sample_linear("boyan", 2 * rloracle.plan_linear("boyan", **task).rows, **task)
    assert rloracle.check_linear("boyan", rows, **task)
    faulty = rloracle.sample_linear("boyan", 2000, fault="terminal-bootstrapped", **task)
    assert rloracle.check_linear("boyan", faulty, **task).cause == "terminal-bootstrapped"
    with pytest.raises(rloracle.InputError, match="shape"):
        rloracle.check_linear("boyan", rows.T, **task)
