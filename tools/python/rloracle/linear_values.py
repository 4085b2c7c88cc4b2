"""Semi-gradient TD(lambda) with linear features, on and off policy."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _logs
from ._methods import Truth, method_plan, method_sample, method_truth, method_verdict
from ._numbers import Number, as_array, text
from ._options import PolicyLike
from ._subject import known_options, scratch_folder
from .errors import InputError
from .model import ModelLike, PathLike, StartLike
from .verdicts import CheckReport, Listing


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


class VerdictOptions(RowOptions, total=False):
    tolerance: Number
    rounding: Number
    alpha: Number
    beta: Number


@contextmanager
def _prepared(options: Mapping[str, Any], kind: Any) -> Iterator[dict[str, Any]]:
    """The options, with the features as the command line takes them."""
    known_options(options, kind)
    features = options.get("features")
    if features is None or isinstance(features, str | os.PathLike):
        yield dict(options)
    elif hasattr(features, "to_csv"):
        with scratch_folder() as folder:
            path = Path(folder, "features")
            features.to_csv(path, index="state" not in features.columns)
            yield {**options, "features": path}
    else:
        table = as_array(features, "features")
        if table.ndim != 2 or not table.size:
            raise InputError(f"features has the shape {table.shape}; expected (states, features)")
        if table.dtype.kind == "f" and not np.isfinite(table).all():
            raise InputError("features holds NaN or an infinity; give finite numbers")
        rows = table.astype(int) if table.dtype.kind == "b" else table
        yield {**options, "features": ";".join(",".join(map(text, row)) for row in rows)}


def linear(model: ModelLike, **options: Unpack[TruthOptions]) -> Truth:
    """`A`, `b`, the `fixed_point`, the `projection`, and the fate of expected updates.

    A time limit of the model plays no part in them.
    """
    with _prepared(options, TruthOptions) as given:
        return method_truth("linear", model, time_limit=0, **given)


def plan_linear(model: ModelLike, **options: Unpack[VerdictOptions]) -> Listing:
    """Says how many `rows` check_linear needs, and which faults these weights can show."""
    with _prepared(options, VerdictOptions) as given:
        return method_plan("linear", model, **given)


def check_linear(model: ModelLike, rows: Any, **options: Unpack[VerdictOptions]) -> CheckReport:
    """Judges mean updates at frozen weights: a file, a data frame, or an array [runs, features]."""
    with _prepared(options, VerdictOptions) as given:
        if not isinstance(rows, str | os.PathLike) and not hasattr(rows, "to_csv"):
            rows = _logs.floats(rows, "rows")
            task = {key: given[key] for key in given.keys() & LinearOptions.__optional_keys__}
            width = method_sample("linear", model, sample=1, **task).shape[1]
            if rows.shape[1:] != (width,):
                raise InputError(f"rows has the shape {rows.shape}; expected (runs, {width})")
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
    with _prepared(options, RowOptions) as given:
        return method_sample("linear", model, sample=rows, fault=fault, seed=seed, **given)
