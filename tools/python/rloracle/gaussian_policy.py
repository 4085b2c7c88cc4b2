"""A Gaussian policy on a quadratic bandit or a linear-quadratic regulator."""

import os
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _logs
from ._methods import Truth, method_plan, method_sample, method_truth, method_verdict
from ._numbers import Number
from ._subject import known_options
from .errors import InputError
from .verdicts import CheckReport, Listing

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


class VerdictOptions(RowOptions, total=False):
    tolerance: Number
    rounding: Number
    alpha: Number
    beta: Number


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
    if not isinstance(rows, str | os.PathLike):
        columns = plan_gaussian(task, **given).columns
        if hasattr(rows, "columns"):
            if set(rows.columns) != set(columns):
                raise InputError(f"rows needs the columns {', '.join(columns)}")
            rows = rows[columns]
        rows = _logs.floats(rows, "rows")
        if rows.shape[1:] != (len(columns),):
            raise InputError(
                f"rows has the shape {rows.shape}; expected (samples, {len(columns)}), "
                f"for {', '.join(columns)}"
            )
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
