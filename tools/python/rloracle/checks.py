"""The checks, on arrays or files. Options have the command line's names and defaults.

`model` may also be a golden file, or "probe". In an array, states and actions are indices, and the
entries of terminal states and unavailable actions are not judged. A file or a DataFrame goes by
labels. A log is a structured array, a dict of columns, or rows of (state, action, reward,
next_state, terminated, truncated), to which next_action and updated_table may be added.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _logs
from ._numbers import Number
from ._subject import (
    EstimatorOptions,
    LearnerOptions,
    MeanTestOptions,
    ModelOptions,
    SharedOptions,
    Source,
    TableLike,
    subject_of,
)
from .errors import InputError
from .model import ModelLike
from .verdicts import CheckReport, Listing

if TYPE_CHECKING:
    from typing_extensions import Unpack


def check(
    model: ModelLike,
    rows: Any,
    *,
    estimator: str,
    batch: int | None = None,
    **options: Unpack[MeanTestOptions],
) -> CheckReport:
    """Judges independent rows, (rows, states) or (rows, states, actions), by their exact mean."""
    with subject_of(model, options, MeanTestOptions, estimator=estimator, batch=batch) as subject:
        by_action = _core.estimates_pairs(estimator)
        source = subject.labelled(rows, "rows") or subject.rows(rows, by_action).ravel()
        return CheckReport(_core.check(subject.arguments, source))


def plan(
    model: ModelLike,
    *,
    estimator: str,
    batch: int | None = None,
    **options: Unpack[MeanTestOptions],
) -> Listing:
    """Says how many `rows` check needs, and the `settings` that they must be made with."""
    with subject_of(model, options, MeanTestOptions, estimator=estimator, batch=batch) as subject:
        return Listing(_core.plan(subject.arguments))


def sample(
    model: ModelLike,
    *,
    estimator: str,
    rows: int | None = None,
    batch: int | None = None,
    fault: str | None = None,
    seed: int | None = None,
    **options: Unpack[EstimatorOptions],
) -> NDArray[np.float64]:
    """Rows of the reference estimator, with a known `fault` if one is named. NaN is no entry."""
    named = dict(estimator=estimator, rows=rows, batch=batch, fault=fault, seed=seed)
    with subject_of(model, options, EstimatorOptions, **named) as subject:
        sampled = _core.sample_rows(subject.arguments)
        return subject.spread(sampled, _core.estimates_pairs(estimator))


@dataclass(frozen=True, eq=False)
class SampledRun:
    """A run of a reference learner. The second tables are double Q-learning's or an actor's."""

    log: NDArray[np.void]
    initial: NDArray[np.float64]
    final: NDArray[np.float64]
    second_initial: NDArray[np.float64] | None
    second_final: NDArray[np.float64] | None


def sample_run(
    model: ModelLike,
    *,
    learner: str,
    fault: str | None = None,
    seed: int | None = None,
    **options: Unpack[LearnerOptions],
) -> SampledRun:
    """A run of the reference learner, as by `sample --learner`."""
    named = dict(learner=learner, fault=fault, seed=seed)
    with subject_of(model, options, LearnerOptions, **named) as subject:
        log, initial, final, by_action = _core.sample_run(subject.arguments)
    shape = subject.model.shape
    first = shape if by_action else shape[:1]
    size = int(np.prod(first))
    second = [
        table[size:].reshape(shape) if table[size:].size else None for table in (initial, final)
    ]
    return SampledRun(
        _logs.log_of(log), initial[:size].reshape(first), final[:size].reshape(first), *second
    )


def replay(
    model: ModelLike,
    log: Any,
    *,
    learner: str,
    final: TableLike,
    second_final: TableLike | None = None,
    precision: str | None = None,
    **options: Unpack[LearnerOptions],
) -> CheckReport:
    """Judges every update of a logged run, from the table `initial` to the table `final`."""
    named = dict(learner=learner, final=final, second_final=second_final, precision=precision)
    with subject_of(model, options, LearnerOptions, **named) as subject:
        return CheckReport(_core.replay(subject.arguments, subject.log(log)))


def transitions(
    model: ModelLike,
    log: Any,
    *,
    tolerance: Number | None = None,
    alpha: Number | None = None,
    beta: Number | None = None,
    no_start: bool = False,
    **options: Unpack[ModelOptions],
) -> CheckReport:
    """Judges an environment by the frequencies in a log of its steps."""
    named = dict(tolerance=tolerance, alpha=alpha, beta=beta, no_start=no_start)
    with subject_of(model, options, ModelOptions, **named) as subject:
        return CheckReport(_core.transitions(subject.arguments, subject.log(log)))


def accuracy(
    model: ModelLike,
    rows: Any,
    *,
    tolerance: Number | None = None,
    estimator: str | None = None,
    angle: Number | None = None,
    normalised: bool = False,
    share: Number | None = None,
    alpha: Number | None = None,
    beta: Number | None = None,
    loss: str | None = None,
    delta: Number | None = None,
    **options: Unpack[EstimatorOptions],
) -> CheckReport:
    """Judges whether the final tables of independent runs end near the values of `policy`.

    With the `estimator` "a2c" or "ppo", each row is a run's update, and is near if it points within
    `angle` degrees of the expected one. `normalised` says that its advantages were standardised.
    """
    if options.get("policy") is None and estimator is None:
        raise InputError('say whose values are learnt, as in policy="optimal"')
    named = dict(tolerance=tolerance, share=share, alpha=alpha, beta=beta, loss=loss, delta=delta)
    direction = dict(estimator=estimator, angle=angle, normalised=normalised)
    allowed = EstimatorOptions if estimator else SharedOptions
    with subject_of(model, options, allowed, **named, **direction) as subject:
        path = subject.labelled(rows, "rows")
        by_action = bool(estimator) or (not path and _logs.floats(rows, "rows").ndim == 3)
        source = path or subject.rows(rows, by_action).ravel()
        return CheckReport(_core.accuracy(subject.arguments, source, by_action))


def episodes(model: ModelLike, *, estimator: str, **options: Unpack[EstimatorOptions]) -> Listing:
    """Lists the `episodes` of a small model, and the `rows` that `expectation` wants estimated."""
    with subject_of(model, options, EstimatorOptions, estimator=estimator) as subject:
        return Listing(_core.episodes(subject.arguments))


def expectation(
    model: ModelLike,
    estimates: Any,
    *,
    estimator: str,
    precision: str | None = None,
    tolerance: Number | None = None,
    rounding: Number | None = None,
    **options: Unpack[EstimatorOptions],
) -> CheckReport:
    """Judges an estimator, without sampling, by its estimate for each row that `episodes` lists."""
    named = dict(estimator=estimator, precision=precision, tolerance=tolerance, rounding=rounding)
    with subject_of(model, options, EstimatorOptions, **named) as subject:
        source: Source | None = subject.labelled(estimates, "estimates")
        if source is None and _core.estimates_one_number(estimator):
            source = _logs.floats(estimates, "estimates").ravel()
        elif source is None:
            source = subject.rows(estimates, _core.estimates_pairs(estimator), "estimates").ravel()
        return CheckReport(_core.expectation(subject.arguments, source))
