"""Semi-gradient TD(lambda) with linear features, on and off policy."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._methods import Truth, method_plan, method_sample, method_truth, method_verdict
from ._numbers import Number
from ._options import PolicyLike
from ._subject import VerdictTerms, known_options
from .model import ModelLike, PathLike, StartLike
from .verdicts import CheckReport, Listing

if TYPE_CHECKING:
    from typing_extensions import Unpack


class LinearOptions(TypedDict, total=False):
    #: A file, an array [states, features], or a data frame with the states as a column or index.
    features: PathLike | ArrayLike
    gamma: Number
    policy: PolicyLike
    behaviour: PolicyLike
    start: StartLike
    lambda_: Number
    weights: ArrayLike
    threads: int


class TruthOptions(LinearOptions, total=False):
    weighting: PathLike | ArrayLike
    step_size: Number
    steps: int
    digits: int


class RowOptions(LinearOptions, total=False):
    row_steps: int
    time_limit: int
    convention: str | Iterable[str]
    batch: int


class VerdictOptions(RowOptions, VerdictTerms):
    pass


def linear(model: ModelLike, **options: Unpack[TruthOptions]) -> Truth:
    """`A`, `b`, the `fixed_point`, the `projection`, and the fate of expected updates.

    A time limit of the model plays no part in them.
    """
    given = known_options(options, TruthOptions)
    return method_truth("linear", model, time_limit=0, **given)


def plan_linear(model: ModelLike, **options: Unpack[VerdictOptions]) -> Listing:
    """Says how many `rows` check_linear needs, and which faults these weights can show."""
    given = known_options(options, VerdictOptions)
    return method_plan("linear", model, **given)


def check_linear(model: ModelLike, rows: Any, **options: Unpack[VerdictOptions]) -> CheckReport:
    """Judges mean updates at frozen weights: a file, a data frame, or an array [runs, features]."""
    given = known_options(options, VerdictOptions)
    return method_verdict("linear", rows, model, **given)


def sample_linear(
    model: ModelLike,
    rows: int,
    *,
    fault: str | None = None,
    seed: int | None = None,
    **options: Unpack[RowOptions],
) -> NDArray[np.float64]:
    """Rows of the reference learner, with a known `fault` if one is named."""
    given = known_options(options, RowOptions)
    return method_sample("linear", model, sample=rows, fault=fault, seed=seed, **given)
