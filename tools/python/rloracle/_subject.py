"""The model and the settings of a check, on their way to the command line's own readers.

Those read models and small tables from files, so what is in memory goes through a scratch folder,
in full digits. Rows and logs, which may be long, are handed over directly.
"""

from __future__ import annotations

import csv
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _logs
from ._numbers import Number
from ._options import PolicyLike, arguments, core_policy
from .errors import InputError
from .model import Model, ModelLike, PathLike, StartLike, as_model

TableLike: TypeAlias = "Number | PathLike | ArrayLike"
Source: TypeAlias = str | NDArray[np.float64]
_TABLES = "initial final second_initial second_final baseline table second_table".split()  # noqa: SIM905


class ModelOptions(TypedDict, total=False):
    policy: PolicyLike
    start: StartLike
    time_limit: int
    threads: int


class SharedOptions(ModelOptions, total=False):
    gamma: Number
    behaviour: PolicyLike
    epsilon: Number
    initial: TableLike
    convention: str | Iterable[str]


class RuleOptions(SharedOptions, total=False):
    step_size: Number
    steps: int
    n: int
    lambda_: Number


class EstimatorOptions(RuleOptions, total=False):
    group_size: int
    baseline: TableLike
    table: TableLike
    second_table: TableLike


class LearnerOptions(RuleOptions, total=False):
    per_visit: bool
    actor_step_size: Number
    second_initial: TableLike


class MeanTestOptions(EstimatorOptions, total=False):
    tolerance: Number
    rounding: Number
    alpha: Number
    beta: Number


class TrialOptions(MeanTestOptions, LearnerOptions, total=False):
    precision: str


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


class Subject:
    def __init__(self, folder: Path, model: ModelLike, options: dict[str, Any]) -> None:
        self._folder = folder
        start = options.pop("start", None)
        if isinstance(model, str | os.PathLike):
            name = os.fspath(model)
            core = _core.load_subject(name, options.get("estimator"), options.get("learner"))
            self.model = Model._of(core, None, name, _core.names_recipe(name)).with_start(start)
        else:
            self.model = as_model(model).with_start(start)
            name = self.model._origin if self.model._is_case else str(folder / "model.json")
            if not self.model._is_case:
                self.model.save(name)
        if (start is not None or not _is_path(model)) and (text := self.model._core.start_json()):
            options["start"] = self._file("start.json", text)
        options.setdefault("time_limit", self.model.time_limit)
        for key in ("policy", "behaviour"):
            if key in options and not _is_path(options[key]):
                policy = core_policy(self.model, options[key])
                options[key] = self._file(key, _core.policy_table(self.model._core, policy))
        for key in _TABLES:
            if key in options and not (_is_path(options[key]) or np.isscalar(options[key])):
                options[key] = self._table_file(key, options[key])
        listed = {"MODEL": [name]}
        if named := options.pop("convention", None):
            listed["--convention"] = [named] if isinstance(named, str) else list(named)
        self.arguments = arguments(listed, **options)

    def defined(self, by_action: bool) -> NDArray[np.bool_]:
        """The entries that checks judge: available actions, or the states that have some."""
        available = self.model.available
        return available if by_action else np.asarray(available.any(axis=1))

    def rows(self, rows: Any, by_action: bool, name: str = "rows") -> NDArray[np.float64]:
        """The defined entries of whole tables; or those entries alone, in order."""
        array, defined = _logs.floats(rows, name), self.defined(by_action)
        if array.shape[1:] == defined.shape:
            return np.ascontiguousarray(array[:, defined])
        if array.shape[1:] != (defined.sum(),):
            axes = "states, actions" if by_action else "states"
            raise InputError(
                f"{name} has the shape {array.shape}; expected (rows, {axes}) = "
                f"(rows, {', '.join(map(str, defined.shape))})"
            )
        return array

    def spread(self, columns: ArrayLike, by_action: bool) -> NDArray[np.float64]:
        """Whole tables from rows of the defined entries, with NaN in the others."""
        defined = self.defined(by_action)
        rows = np.reshape(columns, (-1, defined.sum()))
        tables = np.full((len(rows), *defined.shape), np.nan)
        tables[:, defined] = rows
        return tables

    def labelled(self, table: Any, name: str) -> str | None:
        """The file that holds a table with a header: its own, or that of a DataFrame."""
        if hasattr(table, "to_csv") and hasattr(table, "columns"):
            return self._file(name, table.to_csv(index=False))
        return os.fspath(table) if _is_path(table) else None

    def log(self, log: Any) -> Source:
        return self.labelled(log, "log") or _logs.numbers_of(log)

    def rows_file(self, rows: Any) -> str:
        by_action = _logs.floats(rows, "rows").ndim == 3
        states, actions = self.model.states, self.model.actions
        header = [
            f"{states[cell[0]]}:{actions[cell[1]]}" if by_action else states[cell[0]]
            for cell in np.argwhere(self.defined(by_action))
        ]
        return self._csv("rows", [header, *self.rows(rows, by_action).tolist()])

    def _table_file(self, name: str, values: Any) -> str:
        table, model = _logs.floats(values, name), self.model
        if table.ndim == 0:
            return repr(float(table))
        if table.shape not in (model.shape, model.shape[:1]):
            raise InputError(
                f"{name} has the shape {table.shape}; expected (states,) = {model.shape[:1]} "
                f"or (states, actions) = {model.shape}"
            )
        labels = (model.states, model.actions)
        rows = [
            [*(labels[axis][i] for axis, i in enumerate(cell)), float(value)]
            for cell, value in np.ndenumerate(table)
        ]
        return self._csv(name, [[*("state", "action")[: table.ndim], "value"], *rows])

    def _csv(self, name: str, rows: list[list[Any]]) -> str:
        with (self._folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
        return file.name

    def _file(self, name: str, text: str) -> str:
        (self._folder / name).write_text(text, encoding="utf-8")
        return str(self._folder / name)


@contextmanager
def subject_of(
    model: ModelLike, options: Mapping[str, Any], allowed: Any, **named: Any
) -> Iterator[Subject]:
    """`options` must be keys of the TypedDict `allowed`."""
    for key in options.keys() - allowed.__annotations__.keys():
        raise TypeError(
            f"unexpected keyword argument {key!r}; the options are "
            + ", ".join(allowed.__annotations__)
        )
    given = {key: value for key, value in {**options, **named}.items() if value is not None}
    with TemporaryDirectory(prefix="rloracle-") as folder:
        try:
            yield Subject(Path(folder), model, given)
        except InputError as error:
            error.args = (str(error).replace(folder + os.sep, "the given "),)
            raise
