"""The model and the settings of a check, on their way to the command line's own readers.

Models, policies and arrays are handed over in memory. A DataFrame is read as the file that it would
write, so it alone goes through a scratch folder.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _logs
from ._numbers import Number
from ._options import PolicyLike, arguments, core_policy, option_name
from .errors import InputError
from .model import Model, ModelLike, PathLike, StartLike, as_model

TableLike: TypeAlias = "Number | PathLike | ArrayLike"
Source: TypeAlias = str | NDArray[np.float64]
_GIVEN = "the given "  # and the keyword: what messages call an input that is in no file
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
    rollouts: int
    entropy: Number
    new_policy: PolicyLike
    clip: Number


class LearnerOptions(RuleOptions, total=False):
    per_visit: bool
    actor_step_size: Number
    second_initial: TableLike
    loss: str
    delta: Number
    batch_size: int
    buffer_size: int
    target_every: int
    first_refresh: int
    polyak: Number


class VerdictTerms(TypedDict, total=False):
    tolerance: Number
    rounding: Number
    alpha: Number
    beta: Number


class MeanTestOptions(EstimatorOptions, VerdictTerms):
    pass


class TrialOptions(MeanTestOptions, LearnerOptions, total=False):
    precision: str
    angle: Number
    normalised: bool


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _subject_model(model: ModelLike, options: Mapping[str, Any]) -> Model:
    if not isinstance(model, str | os.PathLike):
        return as_model(model)
    name = os.fspath(model)
    # The options decide which model "probe" is. Tables cannot be read before it, so they are flags.
    given = {key: value if np.isscalar(value) else True for key, value in options.items()}
    core = _core.load_subject(arguments({"MODEL": [name]}, **given))
    return Model._of(core, None, name, _core.names_recipe(name))


class Subject:
    def __init__(self, model: ModelLike, options: dict[str, Any], cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        start = options.pop("start", None)
        self.model = _subject_model(model, options).with_start(start)
        options.setdefault("time_limit", self.model.time_limit)
        policies = {
            key: core_policy(self.model, options[key])
            for key in ("policy", "behaviour", "new_policy")
            if key in options and not is_path(options[key])
        }
        tables = {}
        for key in _TABLES:
            if key in options and not (is_path(options[key]) or np.isscalar(options[key])):
                table = _logs.floats(options[key], key)
                if table.ndim == 0:
                    options[key] = repr(float(table))
                else:
                    tables[key] = self._whole(table, key)
        options.update((key, _GIVEN + key) for key in (*policies, *tables))
        self.arguments = arguments({}, **options)
        self.arguments.set_model(self.model._core)
        for key, policy in policies.items():
            self.arguments.set_policy(option_name(key), policy)
        for key, table in tables.items():
            self.arguments.set_table(option_name(key), table.ravel(), by_action=table.ndim == 2)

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
        return file_of(table, name, self._cleanup)

    def log(self, log: Any) -> Source:
        return self.labelled(log, "log") or _logs.numbers_of(log)

    def _whole(self, table: NDArray[np.float64], name: str) -> NDArray[np.float64]:
        model = self.model
        if table.shape not in (model.shape, model.shape[:1]):
            raise InputError(
                f"{name} has the shape {table.shape}; expected (states,) = {model.shape[:1]} "
                f"or (states, actions) = {model.shape}"
            )
        return table


@contextmanager
def _scratch_folder() -> Iterator[str]:
    with TemporaryDirectory(prefix="rloracle-") as folder:
        try:
            yield folder
        except InputError as error:
            error.args = (str(error).replace(folder + os.sep, _GIVEN),)
            raise


def file_of(table: Any, name: str, cleanup: ExitStack, *, by_state: bool = False) -> str | None:
    """The file that holds a table with a header: its own, or that of a DataFrame.

    An array has none. A DataFrame that goes `by_state` may have the states as its index.
    """
    if hasattr(table, "to_csv") and hasattr(table, "columns"):
        path = Path(cleanup.enter_context(_scratch_folder()), name)
        table.to_csv(path, index=by_state and "state" not in table.columns)
        return str(path)
    return os.fspath(table) if is_path(table) else None


def known_options(options: Mapping[str, Any], allowed: Any) -> dict[str, Any]:
    """The options, unless one is no key of the TypedDict `allowed`."""
    for key in options.keys() - getattr(allowed, "__annotations__", {}).keys():
        raise TypeError(
            f"unexpected keyword argument {key!r}; the options are "
            + ", ".join(allowed.__annotations__)
        )
    return dict(options)


@contextmanager
def subject_of(
    model: ModelLike, options: Mapping[str, Any], allowed: Any, **named: Any
) -> Iterator[Subject]:
    """`options` must be keys of the TypedDict `allowed`."""
    known_options(options, allowed)
    given = {key: value for key, value in {**options, **named}.items() if value is not None}
    with ExitStack() as cleanup:
        yield Subject(model, given, cleanup)
