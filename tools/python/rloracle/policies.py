"""Any differentiable policy: the derivatives of J, sampled gradients, and the step of TRPO.

`features` is (states, features), the input of a linear layer of logits. `jacobian` is
(states, actions, parameters), each logit's derivative. Either may be a file.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._methods import Truth, method_plan, method_sample, method_truth, method_verdict
from .model import ModelLike
from .verdicts import CheckReport, Listing


def _in_rows(options: dict[str, Any]) -> dict[str, Any]:
    jacobian = options.get("jacobian")
    if np.ndim(jacobian) != 3:
        return options
    return options | {"jacobian": np.concatenate(np.asarray(jacobian))}


def derivatives(model: ModelLike, **options: Any) -> Truth:
    """`J`, `by_probability`, `by_logit` and, with features or a Jacobian, `by_parameter`."""
    return method_truth("derivatives", model, **_in_rows(options))


def check_derivatives(model: ModelLike, rows: Any, **options: Any) -> CheckReport:
    """Judges independent sampled gradients, (rows, parameters), by their exact mean."""
    return method_verdict("derivatives", rows, model, **_in_rows(options))


def plan_derivatives(model: ModelLike, **options: Any) -> Listing:
    """Says how many `rows` check_derivatives needs."""
    return method_plan("derivatives", model, **_in_rows(options))


def sample_derivatives(model: ModelLike, rows: int, **options: Any) -> NDArray[np.float64]:
    """Rows of the reference estimator, with a known `fault` if one is named."""
    return method_sample("derivatives", model, sample=rows, **_in_rows(options))


def trpo(model: ModelLike, **options: Any) -> Truth:
    """One step of TRPO or, given `new_policy`, the comparison of two policies.

    `samples` holds rows of (state, action, advantage); without it the step is the expected one.
    """
    return method_truth("trpo", model, **_in_rows(options))


def check_trpo(model: ModelLike, stepped: Any, **options: Any) -> CheckReport:
    """Judges the probabilities, (states, actions), that your step arrived at."""
    return method_verdict("trpo", stepped, model, **_in_rows(options))
