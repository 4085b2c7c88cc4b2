"""Any differentiable policy: the derivatives of J, sampled gradients, and the step of TRPO."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._methods import Truth, method_plan, method_sample, method_truth, method_verdict
from ._numbers import Number
from ._options import PolicyLike
from ._subject import TableLike, VerdictTerms, known_options
from .model import ModelLike, PathLike, StartLike
from .verdicts import CheckReport, Listing

if TYPE_CHECKING:
    from typing_extensions import Unpack


class PolicyOptions(TypedDict, total=False):
    gamma: Number
    policy: PolicyLike
    start: StartLike
    #: A file, or (states, features): the input of a linear layer of logits.
    features: PathLike | ArrayLike
    #: A file, or (states, actions, parameters): each logit's derivative.
    jacobian: PathLike | ArrayLike
    threads: int


class RowOptions(PolicyOptions, total=False):
    weights: ArrayLike
    estimator: str
    baseline: TableLike
    table: TableLike
    time_limit: int
    convention: str | Iterable[str]
    batch: int


class VerdictOptions(RowOptions, VerdictTerms):
    pass


class StepOptions(PolicyOptions, total=False):
    #: A file, or rows of (state, action, advantage). Without it the step is the expected one.
    samples: PathLike | ArrayLike
    kl_limit: Number
    damping: Number
    shrink: Number
    tries: int
    convention: str | Iterable[str]


def derivatives(
    model: ModelLike,
    *,
    weights: ArrayLike | None = None,
    digits: int | None = None,
    out: PathLike | None = None,
    **options: Unpack[PolicyOptions],
) -> Truth:
    """`J`, `by_probability`, `by_logit` and, with features or a Jacobian, `by_parameter`.

    A time limit of the model plays no part in them.
    """
    given = known_options(options, PolicyOptions) | dict(weights=weights, digits=digits, out=out)
    return method_truth("derivatives", model, time_limit=0, **given)


def check_derivatives(
    model: ModelLike, rows: Any, **options: Unpack[VerdictOptions]
) -> CheckReport:
    """Judges independent sampled gradients, (rows, parameters), by their exact mean."""
    return method_verdict("derivatives", rows, model, **known_options(options, VerdictOptions))


def plan_derivatives(model: ModelLike, **options: Unpack[VerdictOptions]) -> Listing:
    """Says how many `rows` check_derivatives needs."""
    return method_plan("derivatives", model, **known_options(options, VerdictOptions))


def sample_derivatives(
    model: ModelLike,
    rows: int,
    *,
    fault: str | None = None,
    seed: int | None = None,
    **options: Unpack[RowOptions],
) -> NDArray[np.float64]:
    """Rows of the reference estimator, with a known `fault` if one is named."""
    given = known_options(options, RowOptions)
    return method_sample("derivatives", model, sample=rows, fault=fault, seed=seed, **given)


def trpo(
    model: ModelLike,
    *,
    new_policy: PolicyLike | None = None,
    digits: int | None = None,
    out: PathLike | None = None,
    **options: Unpack[StepOptions],
) -> Truth:
    """One step of TRPO or, given `new_policy`, the comparison of two policies."""
    given = known_options(options, StepOptions)
    return method_truth("trpo", model, new_policy=new_policy, digits=digits, out=out, **given)


def check_trpo(
    model: ModelLike,
    stepped: Any,
    *,
    tolerance: Number | None = None,
    **options: Unpack[StepOptions],
) -> CheckReport:
    """Judges the probabilities, (states, actions), that your step arrived at."""
    given = known_options(options, StepOptions)
    return method_verdict("trpo", stepped, model, tolerance=tolerance, **given)
