"""What the methods of the deep family share: their call, and the quantities that it returns."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _logs
from ._numbers import read_fraction
from ._options import arguments
from ._subject import Subject, subject_of
from .errors import DomainError
from .model import ModelLike
from .verdicts import CheckReport, Listing


def _entrywise(read: Callable[[str], object], texts: object) -> Any:
    array = np.asarray(texts, dtype=object)
    return np.frompyfunc(lambda text: None if text is None else read(text), 1, 1)(array)


@dataclass(frozen=True, repr=False)
class Truth:
    """A method's true quantities. Each is an attribute: the nearest doubles, NaN for no entry."""

    text: str
    #: What the command prints with --json, and writes with --out.
    details: dict[str, Any]

    def _entry(self, name: str) -> Any:
        details = vars(self).get("details", {"results": {}, "settings": {}})
        entries = details["settings"] | details["results"]
        if name not in entries:
            raise AttributeError(f"there is no {name!r}; choose from {', '.join(entries)}")
        return entries[name]

    def __getattr__(self, name: str) -> Any:
        entry = self._entry(name)
        if not isinstance(entry, dict):
            return entry
        floats = np.array(entry["float"], dtype=np.float64)
        return floats if floats.ndim else float(floats)

    def fractions(self, name: str) -> Any:
        """The exact values as Fraction, with None for no entry."""
        if "exact" not in self._entry(name):
            raise DomainError(f"{name} has proven digits; take bounds() in place of fractions()")
        return self.bounds(name)[0]

    def bounds(self, name: str) -> tuple[Any, Any]:
        """Proven lower and upper bounds, shaped as by `fractions`. They are equal if exact."""
        entry = self._entry(name)
        lower, upper = (entry.get(end, entry.get("exact")) for end in ("lower", "upper"))
        return _entrywise(read_fraction, lower), _entrywise(read_fraction, upper)

    def labels(self, axis: str) -> list[str]:
        return list(self.details["axes"][axis])

    def __repr__(self) -> str:
        return self.text


@contextmanager
def _call(
    model: "ModelLike | None", positional: Mapping[str, str], options: Mapping[str, Any]
) -> Iterator[tuple[_core.Arguments, Subject | None]]:
    given = {key: value for key, value in options.items() if value is not None}
    if model is not None:
        with subject_of(model, {}, None, **given) as subject:
            yield subject.arguments, subject
        return
    listed = {name: [text] for name, text in positional.items()}
    if named := given.pop("convention", None):
        listed["--convention"] = [named] if isinstance(named, str) else list(named)
    yield arguments(listed, **given), None


def method_truth(
    name: str, model: "ModelLike | None", positional: Mapping[str, str] = {}, /, **options: Any
) -> Truth:
    """Runs the command `name` on a model or, without one, on other `positional` arguments."""
    with _call(model, positional, options) as (given, _):
        report = _core.method(given, name, None)
    return Truth(report.text().rstrip("\n"), json.loads(report.json()))


def method_verdict(
    name: str,
    rows: Any,
    model: "ModelLike | None",
    positional: Mapping[str, str] = {},
    /,
    **options: Any,
) -> CheckReport:
    """The same with --check. `rows` is a file, or an array that the judge gets in one line."""
    with _call(model, positional, options) as (given, subject):
        path = subject.labelled(rows, "rows") if subject else None
        if isinstance(rows, str | os.PathLike):
            path = os.fspath(rows)
        source = path or np.ascontiguousarray(_logs.floats(rows, "rows")).ravel()
        return CheckReport._of(_core.method(given, name, source))


def method_plan(
    name: str, model: "ModelLike | None", positional: Mapping[str, str] = {}, /, **options: Any
) -> Listing:
    """The same with --plan."""
    with _call(model, positional, {**options, "plan": True}) as (given, _):
        report = _core.method(given, name, None)
    return Listing(report.text().rstrip("\n"), json.loads(report.json()))


def method_sample(
    name: str, model: "ModelLike | None", positional: Mapping[str, str] = {}, /, **options: Any
) -> NDArray[np.float64]:
    """The same with --sample, given as `sample=`: rows of the columns that the plan lists."""
    with _call(model, positional, options) as (given, _):
        names, rows = _core.method_rows(given, name)
    return np.reshape(rows, (-1, len(names)))
