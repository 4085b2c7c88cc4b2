"""Brings other libraries' arrays into the one layout that the extension reads.

Only shapes are checked here. The extension checks the numbers.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._numbers import as_array, indices
from .errors import InputError, LimitError

_MOST_ACTIONS = 10_000_000


@dataclass
class PairRows:
    """A compressed sparse matrix with a row for each state-action pair."""

    shape: tuple[int, int]
    states: NDArray[np.int64]
    actions: NDArray[np.int64]
    first_outcome: NDArray[np.int64]
    next_states: NDArray[np.int64]
    probabilities: NDArray[Any]
    rewards: NDArray[Any]
    rewards_by_outcome: bool = False
    terminated: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, dtype=bool))


Compressed = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[Any]]


def _is_sparse(matrix: object) -> bool:
    return hasattr(matrix, "tocsr")


def _matrix(values: Any, name: str) -> Any:
    return values if _is_sparse(values) else as_array(values, name)


def _dense(values: Any, name: str) -> NDArray[Any]:
    return as_array(values.toarray() if _is_sparse(values) else values, name)


def _require_shape(matrix: Any, shape: tuple[int, ...], name: str, meaning: str) -> None:
    if matrix.shape != shape:
        raise InputError(f"{name} has the shape {matrix.shape}; expected {meaning} = {shape}")


def _compressed(matrix: Any, name: str) -> Compressed:
    if _is_sparse(matrix):
        rows = matrix.tocsr()
        return indices(rows.indptr, name), indices(rows.indices, name), as_array(rows.data, name)
    present = matrix != 0
    first = np.concatenate([[0], np.cumsum(np.count_nonzero(present, axis=1))])
    return first, np.flatnonzero(present) % matrix.shape[1], matrix[present]


def _joined(parts: Sequence[NDArray[Any]], name: str) -> NDArray[Any]:
    if len({part.itemsize for part in parts if part.dtype.kind == "f"}) > 1:
        raise InputError(f"{name} mixes float32 and float64; give all matrices one type")
    # An identity matrix of integers must not widen its float32 neighbours.
    narrow = any(part.dtype == np.float32 for part in parts)
    return np.concatenate(parts, dtype=np.float32 if narrow else None, casting="unsafe")


def _is_matrix_list(values: Any) -> bool:
    if isinstance(values, np.ndarray) and values.dtype != object:
        return values.ndim == 3
    if _is_sparse(values) or not isinstance(values, Sequence | np.ndarray) or len(values) == 0:
        return False
    return _is_sparse(values[0]) or as_array(values[0], "an array").ndim == 2


def _by_action(values: Any, name: str, states: int | None = None) -> list[Any]:
    matrices = [_matrix(matrix, f"{name}[{k}]") for k, matrix in enumerate(values)]
    size = matrices[0].shape[-1] if states is None else states
    for k, matrix in enumerate(matrices):
        _require_shape(matrix, (size, size), f"{name}[{k}]", "(states, states)")
    return matrices


def _at_outcomes(rewards: Any, part: Compressed) -> NDArray[Any]:
    first, columns, _ = part
    rows = np.repeat(np.arange(len(first) - 1), np.diff(first))
    table = rewards.tocsr() if _is_sparse(rewards) else rewards
    return as_array(table[rows, columns], "R").ravel() if len(rows) else np.zeros(0, table.dtype)


def mdptoolbox_rows(transitions: Any, rewards: Any) -> PairRows:
    if not _is_matrix_list(transitions) or len(transitions) == 0:
        raise InputError(
            "P must be an array (actions, states, states), or a matrix for each action"
        )
    parts = [_compressed(matrix, "P") for matrix in _by_action(transitions, "P")]
    actions, states = len(parts), len(parts[0][0]) - 1
    by_outcome = _is_matrix_list(rewards)
    if by_outcome:
        if len(rewards) != actions:
            raise InputError(f"R has {len(rewards)} matrices; expected one per action, {actions}")
        matrices = zip(_by_action(rewards, "R", states), parts, strict=True)
        paid = _joined([_at_outcomes(*both) for both in matrices], "R")
    elif (table := _dense(rewards, "R")).shape == (states,):
        paid = np.tile(table, actions)
    else:
        _require_shape(table, (states, actions), "R", "(states, actions)")
        paid = table.T.ravel()
    lengths = np.concatenate([[0], *(np.diff(part[0]) for part in parts)])
    return PairRows(
        (states, actions),
        np.tile(np.arange(states), actions),
        np.repeat(np.arange(actions), states),
        np.cumsum(lengths),
        np.concatenate([part[1] for part in parts]),
        _joined([part[2] for part in parts], "P"),
        paid,
        by_outcome,
    )


def quantecon_product_rows(rewards: Any, transitions: Any) -> PairRows:
    table = _dense(rewards, "R")
    if table.ndim != 2 or _is_sparse(transitions):
        raise InputError(
            "give R as (states, actions) and a dense Q as (states, actions, states); "
            "or give R and Q by pair, with s_indices and a_indices"
        )
    states, actions = table.shape
    cube = as_array(transitions, "Q")
    _require_shape(cube, (states, actions, states), "Q", "(states, actions, states)")
    return PairRows(
        (states, actions),
        np.repeat(np.arange(states), actions),
        np.tile(np.arange(actions), states),
        *_compressed(cube.reshape(states * actions, states), "Q"),
        table.ravel(),
    )


def quantecon_pair_rows(
    rewards: Any, transitions: Any, s_indices: ArrayLike, a_indices: ArrayLike
) -> PairRows:
    matrix = _matrix(transitions, "Q")
    if len(matrix.shape) != 2:
        raise InputError(f"Q has the shape {matrix.shape}; expected (pairs, states)")
    pairs, size = matrix.shape
    states, actions = indices(s_indices, "s_indices"), indices(a_indices, "a_indices")
    paid = _dense(rewards, "R")
    for array, name in ((paid, "R"), (states, "s_indices"), (actions, "a_indices")):
        _require_shape(array, (pairs,), name, "(rows of Q,)")
    shape = (size, int(actions.max(initial=0)) + 1)
    if shape[1] > _MOST_ACTIONS:
        raise LimitError(f"a_indices goes past {_MOST_ACTIONS:,}; number the actions from 0")
    return PairRows(shape, states, actions, *_compressed(matrix, "Q"), paid)
