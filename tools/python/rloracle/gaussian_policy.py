"""A Gaussian policy on a quadratic bandit or a linear-quadratic regulator."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._methods import Truth, method_plan, method_sample, method_truth, method_verdict
from ._numbers import Number
from ._subject import VerdictTerms, known_options
from .verdicts import CheckReport, Listing

if TYPE_CHECKING:
    from typing_extensions import Unpack

Task: TypeAlias = Literal["bandit", "lqr"]
Entries: TypeAlias = "Number | ArrayLike | Iterable[Any]"


class TaskOptions(TypedDict, total=False):
    target: Entries
    cost: Entries
    mean: Entries
    dynamics: Entries
    control: Entries
    state_cost: Entries
    action_cost: Entries
    noise: Entries
    start_mean: Entries
    start_covariance: Entries
    gain: Entries
    offset: Entries
    std: Entries
    gamma: Number
    horizon: int
    baseline: Number
    threads: int


class RowOptions(TaskOptions, total=False):
    parameter: Literal["log-std", "std"]
    convention: str | Iterable[str]
    batch: int


class VerdictOptions(RowOptions, VerdictTerms):
    pass


def gaussian(task: Task, **options: Unpack[TaskOptions]) -> Truth:
    """The exact `J`, its gradients such as `gradient_log_std`, and REINFORCE's variances."""
    given = known_options(options, TaskOptions)
    return method_truth("gaussian", None, {"TASK": task}, **given)


def plan_gaussian(task: Task, **options: Unpack[VerdictOptions]) -> Listing:
    """Says which `columns` and how many `rows` check_gaussian needs."""
    given = known_options(options, VerdictOptions)
    return method_plan("gaussian", None, {"TASK": task}, **given)


def check_gaussian(task: Task, rows: Any, **options: Unpack[VerdictOptions]) -> CheckReport:
    """Judges REINFORCE's rows: a file, a data frame, or an array with the plan's columns."""
    given = known_options(options, VerdictOptions)
    return method_verdict("gaussian", rows, None, {"TASK": task}, **given)


def sample_gaussian(
    task: Task,
    rows: int,
    *,
    fault: str | None = None,
    seed: int | None = None,
    **options: Unpack[RowOptions],
) -> NDArray[np.float64]:
    """Rows of the reference REINFORCE, with a known `fault` if one is named."""
    given = known_options(options, RowOptions)
    return method_sample(
        "gaussian", None, {"TASK": task}, sample=rows, fault=fault, seed=seed, **given
    )
