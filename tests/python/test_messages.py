"""What errors say, and that input past a limit is an error before it can fill the memory."""

import json
import subprocess
import sys

import numpy as np
import pytest
import rloracle
from rloracle import InputError, LimitError


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rloracle.solve("loop", gamma=2), "^`gamma` takes a number from 0 to 1, not '2'"),
        (
            lambda: rloracle.solve(rloracle.Model.from_rows([(0, 0, 0, 1, 1)])),
            "as in `gamma=0.99`$",
        ),
        (lambda: rloracle.solve("loop", exact=True, digits=5), "^`exact` and `digits` exclude"),
        (lambda: rloracle.plan("probe", estimator="td0", step_size=2), "^`step_size` takes"),
        (lambda: rloracle.a2c("probe", lambda_=2), "^`lambda_` takes"),
        (lambda: rloracle.sample_linear("boyan", 0), "^`rows` takes"),
        (
            lambda: rloracle.plan("loop", estimator="td0", initial=[0, np.nan, 0]),
            "^`initial` has no",
        ),
        (lambda: rloracle.solve("loop", gamma="a --b"), "^`gamma`: 'a --b' is not a number"),
    ],
)
def test_errors_name_keywords(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_notices_name_keywords():
    with pytest.warns(rloracle.Notice, match="the policy is uniform; `policy` takes"):
        rloracle.solve("loop")


def test_a_files_name_stays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "--my-model.csv").write_text("state,action\n")
    with pytest.raises(InputError, match=r"^--my-model\.csv"):
        rloracle.Model("--my-model.csv")


# 600 numbers of 100,000 digits are past the 50 million digits of a file.
LONG = [f"{k + 1}e-99990" for k in range(600)]
GARNET = "garnet:states=600,actions=1"


@pytest.mark.parametrize(
    "call",
    [
        lambda: rloracle.Model.from_mdptoolbox(np.eye(600)[None], np.array(LONG)),
        lambda: rloracle.Model(GARNET).with_start(LONG),
        lambda: rloracle.solve(GARNET, policy=np.array(LONG)[:, None]),
        lambda: rloracle.iterate(GARNET, steps=1, initial=LONG),
        lambda: rloracle.iterate(GARNET, steps=1, initial=LONG[0]),
        lambda: rloracle.dqn(GARNET, loss="squared", initial=LONG[0]),
        lambda: rloracle.linear(GARNET, features=np.array(LONG)[:, None]),
        lambda: rloracle.gaussian("bandit", target=LONG),
        lambda: rloracle.update("softmax-score", probabilities=LONG, taken=1),
    ],
)
def test_long_numbers_in_memory_have_the_limit_of_a_file(call):
    with pytest.raises(LimitError, match="50 million digits"):
        call()


def test_an_array_of_features_has_the_limit_of_a_file():
    with pytest.raises(LimitError, match="features"):
        rloracle.derivatives(GARNET, features=np.broadcast_to(1.0, (600, 20_000)))


WIDE_LAYER = """
import resource, numpy as np, rloracle
resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
model = "garnet:states=100,actions=1000,branching=1"
rloracle.derivatives(model, policy="uniform", features=np.ones((100, 1000)), threads=1)
"""


def test_a_layer_that_cannot_fit_is_refused():
    child = subprocess.run([sys.executable, "-B", "-c", WIDE_LAYER], capture_output=True, text=True)
    assert "LimitError: a linear layer of 100000000 nonzero entries" in child.stderr


@pytest.mark.parametrize(
    ("key", "value", "allowed"),
    [
        ("step_size", 0, "above 0 and at most 1"),
        ("epsilon", 2, "from 0 to 1"),
        ("clip", 0, "above 0"),
    ],
)
def test_a_probe_and_an_option_have_one_range(tmp_path, key, value, allowed):
    path = tmp_path / "model.json"
    path.write_text(json.dumps({"outcomes": [[0, 0, 0, 1, 1]], "probe": {key: value}}))
    with pytest.raises(InputError, match=f"it must be {allowed}$"):
        rloracle.Model(path)
    estimator = {"step_size": "td0", "epsilon": "sarsa-error", "clip": "ppo"}[key]
    with pytest.raises(InputError, match=f"takes a number {allowed}, not"):
        rloracle.plan("probe", estimator=estimator, **{key: value})
