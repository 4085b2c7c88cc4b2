"""Transition logs as arrays. The extension takes and gives them as rows of eight numbers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._numbers import as_array
from .errors import InputError

#: The last two are the learner's own choices, and -1 where it noted none.
LOG = np.dtype(
    [
        ("state", np.int64),
        ("action", np.int64),
        ("reward", np.float64),
        ("next_state", np.int64),
        ("terminated", np.bool_),
        ("truncated", np.bool_),
        ("next_action", np.int64),
        ("updated_table", np.int64),
    ]
)
_COLUMNS: tuple[str, ...] = LOG.names or ()
_REQUIRED = _COLUMNS[:6]


def log_of(numbers: NDArray[np.float64]) -> NDArray[np.void]:
    rows = numbers.reshape(-1, len(_COLUMNS))
    log = np.empty(len(rows), LOG)
    for name, column in zip(_COLUMNS, rows.T, strict=True):
        log[name] = column
    return log


def floats(values: object, name: str) -> NDArray[np.float64]:
    array = as_array(values, name)
    try:
        return np.array(array, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} holds something other than numbers; give an array") from None


def numbers_of(log: Any) -> NDArray[np.float64]:
    """From a structured array, a dict of columns, or rows in the order of the columns."""
    names = list(log) if isinstance(log, Mapping) else getattr(log, "dtype", LOG["state"]).names
    if names is None:
        rows = floats(log, "the log")
        if rows.ndim != 2 or not len(_REQUIRED) <= rows.shape[1] <= len(_COLUMNS):
            raise InputError(
                f"the log has the shape {rows.shape}; give a row ({', '.join(_REQUIRED)}) for "
                "each step"
            )
        columns = dict(zip(_COLUMNS, rows.T, strict=False))
    else:
        columns = {name: floats(log[name], name) for name in _COLUMNS if name in names}
    if missing := [name for name in _REQUIRED if name not in columns]:
        raise InputError(f"the log has no column {missing[0]}; give {', '.join(_REQUIRED)}")
    shape = (columns["state"].size,)
    if any(column.shape != shape for column in columns.values()):
        raise InputError("the log's columns differ in shape; give each one number for each step")
    return np.column_stack([columns.get(name, np.full(shape, -1.0)) for name in _COLUMNS]).ravel()
