"""Finite Markov decision processes, from wherever users keep them."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _layouts
from ._gymnasium_table import read_table
from ._numbers import Number, as_array, fraction, indices, numbers, text
from .errors import InputError

if TYPE_CHECKING:
    import gymnasium

PathLike: TypeAlias = str | os.PathLike[str]
ModelLike: TypeAlias = "Model | PathLike | gymnasium.Env[Any, Any]"
StartLike: TypeAlias = "PathLike | int | Mapping[Any, Number] | Sequence[Number] | ArrayLike"


class Model:
    """A finite MDP in exact numbers, which never changes and can be pickled.

    `Model(name)` reads a CSV or JSON file, or builds a case such as "random-walk:states=19".
    The `from_` methods take what is in memory. Arrays are indexed in the order of `states` and
    `actions`; labels that are all integers are ordered by value.
    """

    def __init__(self, name_or_path: PathLike) -> None:
        self._origin = os.fspath(name_or_path)
        self._core = _core.load_model(self._origin)
        self._is_case = _core.names_recipe(self._origin)
        self._time_limit: int | None = None

    @classmethod
    def _of(
        cls,
        core: _core.Model,
        time_limit: int | None = None,
        origin: str = "",
        is_case: bool = False,
    ) -> Model:
        model = cls.__new__(cls)
        model._core, model._time_limit = core, time_limit
        model._origin, model._is_case = origin, is_case
        return model

    @classmethod
    def from_rows(
        cls, rows: Iterable[Sequence[Any] | Mapping[str, Any]], *, start: StartLike | None = None
    ) -> Model:
        """From rows (state, action, next_state, probability, reward[, terminated]).

        A row may also be a dict with those keys, and `rows` a pandas DataFrame with those columns.
        """
        if hasattr(rows, "to_dict"):
            rows = rows.to_dict("records")
        lines = ",\n".join(json.dumps(_json_row(row)) for row in rows)
        core = _core.parse_model(f'{{"outcomes": [{lines}]}}', "rows", strict=False)
        return cls._of(core).with_start(start)

    @classmethod
    def from_mdptoolbox(
        cls,
        P: Any,
        R: Any,
        *,
        start: StartLike | None = None,
        terminal: ArrayLike = (),
        states: Sequence[object] | None = None,
        actions: Sequence[object] | None = None,
    ) -> Model:
        """From pymdptoolbox's layout.

        P is (actions, states, states), or a dense or sparse matrix for each action. R is
        (states, actions), (states,), or like P. The reward -inf makes an action unavailable.
        `terminal` lists the indices of states that have no actions; `states` and `actions` give
        labels.
        """
        rows = _layouts.mdptoolbox_rows(P, R)
        return cls._of(_read_rows(rows, terminal, states, actions)).with_start(start)

    @classmethod
    def from_quantecon(
        cls,
        R: Any,
        Q: Any,
        *,
        s_indices: ArrayLike | None = None,
        a_indices: ArrayLike | None = None,
        start: StartLike | None = None,
        terminal: ArrayLike = (),
        states: Sequence[object] | None = None,
        actions: Sequence[object] | None = None,
    ) -> Model:
        """From either layout of QuantEcon's DiscreteDP.

        R is (states, actions) and Q is (states, actions, states); or, with `s_indices` and
        `a_indices`, R is (pairs,) and Q is (pairs, states), dense or sparse. The rest is as in
        `from_mdptoolbox`.
        """
        if s_indices is None and a_indices is None:
            rows = _layouts.quantecon_product_rows(R, Q)
        elif s_indices is None or a_indices is None:
            raise InputError("give both s_indices and a_indices, or neither")
        else:
            rows = _layouts.quantecon_pair_rows(R, Q, s_indices, a_indices)
        return cls._of(_read_rows(rows, terminal, states, actions)).with_start(start)

    @classmethod
    def from_gymnasium(cls, env: gymnasium.Env[Any, Any]) -> Model:
        """From an environment with a table `P`, with its start distribution and time limit.

        `source` records Gymnasium's version, the options and a hash of the table.
        """
        table = read_table(env)
        core = _read_rows(table.rows, name=table.name, source=table.source)
        return cls._of(core, table.time_limit).with_start(table.start)

    def with_start(self, start: StartLike | None) -> Model:
        """The same model with another start distribution; None keeps its own.

        That is a state's label, a file, an array by state, or a dict of probabilities by label.
        """
        if start is None:
            return self
        if isinstance(start, int | np.integer) or (
            isinstance(start, str) and (start in self.states or not os.path.exists(start))
        ):
            start = {start: 1}
        if isinstance(start, str | os.PathLike):
            core = self._core.with_start_file(os.fspath(start))
        elif isinstance(start, Mapping):
            shares = as_array(list(start.values()), "start")
            core = self._core.with_start(self._state_indices(start), numbers(shares))
        else:
            shares = self._by_state(start, "start")
            core = self._core.with_start(np.arange(len(shares)), numbers(shares))
        return self._of(core, self._time_limit, self._origin, self._is_case)

    def save(self, path: PathLike) -> None:
        """Writes a JSON model or, to a name that ends in .csv, the table of outcomes."""
        self._core.save(os.fspath(path), as_table=os.fspath(path).lower().endswith(".csv"))

    @property
    def name(self) -> str:
        return self._core.name

    @property
    def description(self) -> str:
        return self._core.description

    @property
    def source(self) -> str:
        return self._core.source

    @cached_property
    def states(self) -> tuple[str, ...]:
        """The labels, in the order of every array's first axis."""
        return tuple(self._core.states())

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """The labels, in the order of every array's second axis."""
        return tuple(self._core.actions())

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of states and actions."""
        return self._core.shape()

    @property
    def available(self) -> NDArray[np.bool_]:
        """By state and action. A terminal state has no available action."""
        return self._by_pair(True, False, bool)

    @property
    def gamma(self) -> Fraction | None:
        """The model's own discount."""
        ratio = self._core.discount()
        return ratio and fraction(ratio)

    @property
    def start(self) -> NDArray[np.float64] | None:
        """The start distribution, by state."""
        return self._core.start()

    @property
    def time_limit(self) -> int | None:
        """That of a Gymnasium environment. `solve` heeds it only when given it as `horizon`."""
        return self._time_limit

    @property
    def policies(self) -> tuple[str, ...]:
        """The names of the model's own policies."""
        return tuple(self._core.policy_names())

    @property
    def grid(self) -> list[list[int | None]]:
        """Rows of state indices, with None for a wall; empty if the model has no layout."""
        return self._core.grid

    def __repr__(self) -> str:
        states, actions = self.shape
        size = f"{states} states, {actions} actions, {self._core.outcome_count()} outcomes"
        return f"<Model {self.name}: {size}>" if self.name else f"<Model: {size}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # A case goes by name: the formulas of some would fill gigabytes.
        if self._is_case:
            return _unpickle_case, (self._origin, self._core.start_json())
        return _unpickle, (self._core.json(), self._time_limit)

    def _state_indices(self, labels: Iterable[object]) -> NDArray[np.int64]:
        return indices(self._core.state_indices([str(label) for label in labels]), "states")

    def _action_indices(self, labels: Iterable[object]) -> NDArray[np.int64]:
        return indices(self._core.action_indices([str(label) for label in labels]), "actions")

    def _by_state(self, values: object, name: str) -> NDArray[Any]:
        array = as_array(values, name)
        if array.shape != self.shape[:1]:
            raise InputError(
                f"{name} has the shape {array.shape}; expected (states,) = {self.shape[:1]}"
            )
        return array

    def _by_pair(self, entries: object, elsewhere: object, dtype: type) -> NDArray[Any]:
        """Spreads what the extension lists by pair over an array of states by actions."""
        table: NDArray[Any] = np.full(self.shape, elsewhere, dtype=dtype)
        table.reshape(-1)[self._core.pair_cells()] = entries
        return table


def as_model(model: ModelLike) -> Model:
    """Takes a Model, a file, the name of a case, or a Gymnasium environment."""
    if isinstance(model, Model):
        return model
    if isinstance(model, str | os.PathLike):
        return Model(model)
    if hasattr(model, "unwrapped"):
        return Model.from_gymnasium(model)
    raise TypeError(
        f"expected a Model, a file, a case or a Gymnasium environment, not {type(model).__name__}"
    )


def _unpickle(json_text: str, time_limit: int | None) -> Model:
    return Model._of(_core.parse_model(json_text, "pickle", strict=True), time_limit)


def _unpickle_case(name: str, start: str | None) -> Model:
    core = _core.load_case(name)
    return Model._of(core.with_start_json(start) if start else core, origin=name, is_case=True)


def _json_cell(cell: object) -> object:
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, int | np.integer) and abs(int(cell)) < 2**63:
        return int(cell)
    if cell is None or (isinstance(cell, float) and math.isfinite(cell)):
        return cell
    return text(cell)


def _json_row(row: Sequence[Any] | Mapping[str, Any]) -> object:
    if isinstance(row, Mapping):
        return {key: _json_cell(cell) for key, cell in row.items()}
    return [_json_cell(cell) for cell in row]


def _labels(labels: Sequence[object] | None, count: int, kind: str) -> int | list[str]:
    if labels is not None and len(labels) != count:
        raise InputError(f"there are {len(labels)} labels for {count} {kind}; give one for each")
    return count if labels is None else [str(label) for label in labels]


def _read_rows(
    rows: _layouts.PairRows,
    terminal: ArrayLike = (),
    states: Sequence[object] | None = None,
    actions: Sequence[object] | None = None,
    name: str = "arrays",
    source: str = "",
) -> _core.Model:
    return _core.model_of_arrays(
        name,
        source,
        _labels(states, rows.shape[0], "states"),
        _labels(actions, rows.shape[1], "actions"),
        rows.states,
        rows.actions,
        rows.first_outcome,
        rows.next_states,
        numbers(rows.probabilities),
        rows.terminated,
        numbers(rows.rewards),
        rows.rewards_by_outcome,
        indices(terminal, "terminal"),
    )
