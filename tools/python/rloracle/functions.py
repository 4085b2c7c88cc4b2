"""Checks a function that computes returns, targets or losses against exact vectors."""

import inspect
import json
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from . import _core
from .errors import InputError
from .verdicts import CheckReport

_Argument = tuple[str, str, Sequence[int], Sequence[float]]
_Output = tuple[Sequence[int], Sequence[float]]


def _names(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _unnamed(fn: Callable[..., object], names: Iterable[str]) -> set[str]:
    """Those of the names for which fn has no parameter."""
    try:
        parameters = inspect.signature(fn).parameters
    except ValueError:  # compiled functions may have no signature
        return set()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return set()
    return set(names) - set(parameters)


def _output(result: Any) -> _Output:
    if any(narrow in str(getattr(result, "dtype", "")) for narrow in ("float16", "float8")):
        raise InputError(
            f"the function returned {result.dtype}, which is too coarse to tell a fault from "
            "rounding; run it in float32 or float64"
        )
    if hasattr(result, "detach"):
        result = result.detach().cpu()
    array = np.asarray(result.tolist() if hasattr(result, "tolist") else result)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"the result is {type(result).__name__}, not an array of real numbers")
    return array.shape, array.astype(np.float64).ravel().tolist()


def _outputs(result: Any, names: list[str]) -> list[_Output]:
    if isinstance(result, Mapping):
        return [_output(result[name]) for name in names]
    several = isinstance(result, tuple) or (isinstance(result, list) and len(names) > 1)
    return [_output(part) for part in (result if several else [result])]


def check_function(
    rule: str,
    fn: Callable[..., object],
    *,
    conventions: str | Iterable[str] = (),
    fixed: Mapping[str, float] | None = None,
    outputs: str | Iterable[str] = (),
    precision: Literal["float32", "float64"] | None = None,
    integers: bool = True,
    seed: int = 0,
    size: int = _core.standard_size,
) -> CheckReport:
    """Calls `fn` by keyword with NumPy arrays and numbers, and judges what it returns.

    `rloracle vectors --list` gives each rule's arguments and results. Several results are
    returned as a tuple or a dict; `outputs` names them if `fn` has only some.

    `conventions` declares legitimate choices, and `fixed` holds parameters or flags that `fn`
    cannot vary. `precision` is what `fn` computes in, and by default is told from its results;
    with "float32" the arrays are float32 too. `integers=False` never passes integer rewards.
    """
    described = json.loads(_core.describe_rule(rule))
    if not callable(fn):
        raise InputError(f"fn is {type(fn).__name__}; pass the function itself")
    if not (0 <= operator.index(seed) < 2**32 and 0 <= operator.index(size) < 2**32):
        raise InputError("seed and size must be whole numbers from 0 to 2^32 - 1")
    held = {name: float(value) for name, value in (fixed or {}).items()}
    chosen = _names(outputs) or list(described["outputs"])
    if unknown := set(chosen) - set(described["outputs"]):
        raise InputError(
            f"{min(unknown)!r} is no output of {rule}; "
            f"choose from {', '.join(described['outputs'])}"
        )
    spare = [name for name, entry in described["inputs"].items() if not entry["needed"]]
    left_out = _unnamed(fn, [*spare, *held])

    def call(arguments: Sequence[_Argument], single: bool) -> str | list[_Output]:
        real = np.float32 if single or precision == "float32" else np.float64
        types = {"float": real, "int": np.int64, "bool": np.bool_}
        given = {
            name: np.array(values).astype(types[kind]).reshape(shape)
            if shape
            else (int(values[0]) if kind == "int" else values[0])
            for name, kind, shape, values in arguments
            if name not in left_out
        }
        try:
            with np.errstate(all="ignore"):
                result = fn(**given)
        except Exception as error:
            return _error_text(error)
        try:
            return _outputs(result, chosen)
        except InputError:
            raise
        except (TypeError, ValueError, KeyError, RuntimeError) as error:
            return f"on reading the result, {_error_text(error)}"

    return CheckReport(
        _core.check_function(
            rule, call, seed, size, _names(conventions), held, integers, precision, chosen
        )
    )


def _error_text(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".encode(errors="replace").decode()
