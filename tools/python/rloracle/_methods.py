"""What the methods of the deep family share: their call, and the quantities that it returns."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _logs
from ._numbers import as_array, read_fraction
from ._options import arguments
from ._printed import Printed
from ._subject import Source, file_of, subject_of
from .errors import DomainError, InputError
from .model import ModelLike
from .verdicts import CheckReport, Listing


def _entrywise(read: Callable[[str], object], texts: object) -> Any:
    array = np.asarray(texts, dtype=object)
    return np.frompyfunc(lambda text: None if text is None else read(text), 1, 1)(array)


class Truth(Printed):
    """A method's true quantities. Each is an attribute: the nearest doubles, NaN for no entry."""

    def __init__(self, report: _core.Report) -> None:
        super().__init__(report)
        self._entries: dict[str, Any] = {
            name: np.reshape(*entry) if isinstance(entry, tuple) else entry
            for name, entry in report.entries()
        }

    def _fields(self) -> dict[str, Any]:
        return self._entries

    def _written(self, name: str) -> Any:
        self._field(name)
        return (self.details["settings"] | self.details["results"])[name]

    def __getattr__(self, name: str) -> Any:
        entry = self._field(name)
        if not isinstance(entry, np.ndarray):
            return entry
        return entry.copy() if entry.ndim else float(entry)

    def fractions(self, name: str) -> Any:
        """The exact values as Fraction, with None for no entry."""
        if "exact" not in self._written(name):
            raise DomainError(f"{name} has proven digits; take bounds() in place of fractions()")
        return self.bounds(name)[0]

    def bounds(self, name: str) -> tuple[Any, Any]:
        """Proven lower and upper bounds, shaped as by `fractions`. They are equal if exact."""
        entry = self._written(name)
        lower, upper = (entry.get(end, entry.get("exact")) for end in ("lower", "upper"))
        return _entrywise(read_fraction, lower), _entrywise(read_fraction, upper)

    def labels(self, axis: str) -> list[str]:
        return list(self.details["axes"][axis])


#: The axes of the options that take a table of numbers.
_TABLE_AXES = {
    "features": ("states", "features"),
    "jacobian": ("states", "actions", "parameters"),
    "samples": ("samples", "3"),
}


def _rows_of(table: Any, name: str, command: str) -> NDArray[Any]:
    array, axes = as_array(table, name), _TABLE_AXES[name]
    if array.ndim != len(axes) or not array.size:
        raise InputError(f"{name} has the shape {array.shape}; expected ({', '.join(axes)})")
    if command == "linear":
        _core.require_linear_width(array.shape[-1])
    if name != "samples":
        _core.require_few_features(array.size // array.shape[-1], array.shape[-1])
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or an infinity; give finite numbers")
    return (array.astype(int) if array.dtype.kind == "b" else array).reshape(-1, array.shape[-1])


@contextmanager
def _call(
    command: str,
    model: "ModelLike | None",
    positional: Mapping[str, str],
    options: Mapping[str, Any],
) -> Iterator[_core.Arguments]:
    given = {key: value for key, value in options.items() if value is not None}
    with ExitStack() as cleanup:
        for name in given.keys() & _TABLE_AXES:
            given[name] = file_of(given[name], name, cleanup, by_state=True) or _rows_of(
                given[name], name, command
            )
        if model is not None:
            subject = cleanup.enter_context(subject_of(model, {}, None, command=command, **given))
            shape = np.shape(options["jacobian"]) if "jacobian" in given else ()
            if len(shape) == 3 and shape[:2] != subject.model.shape:
                raise InputError(
                    f"jacobian has the shape {shape}; expected (states, actions, parameters), "
                    f"beginning with {subject.model.shape}"
                )
            yield subject.arguments
            return
        yield arguments({name: [text] for name, text in positional.items()}, **given)


def method_truth(
    name: str, model: "ModelLike | None", positional: Mapping[str, str] = {}, /, **options: Any
) -> Truth:
    """Runs the command `name` on a model or, without one, on other `positional` arguments."""
    with _call(name, model, positional, options) as given:
        return Truth(_core.method(given, name, None))


def method_verdict(
    name: str,
    rows: Any,
    model: "ModelLike | None",
    positional: Mapping[str, str] = {},
    /,
    **options: Any,
) -> CheckReport:
    """The same with --check. `rows` is a file, a DataFrame, or an array of one row to a line."""
    with ExitStack() as cleanup:
        source: Source | None = file_of(rows, "rows", cleanup)
        width = 0
        if source is None:
            array = np.ascontiguousarray(_logs.floats(rows, "rows"))
            if array.ndim < 2:
                raise InputError(f"rows has the shape {array.shape}; expected (rows, columns)")
            source, width = array.ravel(), math.prod(array.shape[1:])
        given = cleanup.enter_context(_call(name, model, positional, options))
        given.row_width = width
        return CheckReport(_core.method(given, name, source))


def method_plan(
    name: str, model: "ModelLike | None", positional: Mapping[str, str] = {}, /, **options: Any
) -> Listing:
    """The same with --plan."""
    with _call(name, model, positional, {**options, "plan": True}) as given:
        return Listing(_core.method(given, name, None))


def method_sample(
    name: str, model: "ModelLike | None", positional: Mapping[str, str] = {}, /, **options: Any
) -> NDArray[np.float64]:
    """The same with --sample, given as `sample=`: rows of the columns that the plan lists."""
    with _call(name, model, positional, options) as given:
        names, rows = _core.method_rows(given, name)
    return np.reshape(rows, (-1, len(names)))
