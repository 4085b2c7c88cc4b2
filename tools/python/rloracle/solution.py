"""What `solve` and `iterate` return."""

from fractions import Fraction
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._numbers import fraction
from .errors import DomainError, InputError
from .model import Model

_LONGEST_REPR = 200


class _CopiedValues:
    """Stands in for the extension's Values in a pickle."""

    def __init__(self, values: _core.Values, model: Model) -> None:
        self.digits = values.digits
        self._axes = values.axes()
        self._floats = {name: values.floats(name) for name, _ in self._axes}
        self._bounds = {
            name: values.bounds(name) if values.digits else (values.fractions(name),) * 2
            for name, _ in self._axes
        }
        self._control: tuple[Any, ...] = ()
        if values.has_control():
            chosen = values.chosen_actions(model._core)
            self._control = (values.optimal_pairs(), chosen, values.loss_bound())

    def axes(self) -> Any:
        return self._axes

    def floats(self, name: str) -> Any:
        return self._floats[name]

    def fractions(self, name: str) -> Any:
        return self._bounds[name][0]

    def bounds(self, name: str) -> Any:
        return self._bounds[name]

    def has_control(self) -> bool:
        return bool(self._control)

    def optimal_pairs(self) -> Any:
        return self._control[0]

    def chosen_actions(self, _model: object) -> Any:
        return self._control[1].copy()

    def loss_bound(self) -> Any:
        return self._control[2]


class _Values:
    """Quantities as floats, fractions and bounds. str() is the command line's table."""

    def __init__(self, model: Model, result: _core.Solved | _core.Iterated) -> None:
        self.model = model
        self._result: _core.Solved | _core.Iterated | str = result
        self._values = result.values
        self._axes = dict(self._values.axes())
        self._floats: dict[str, Any] = {}

    @property
    def digits(self) -> int | None:
        """The proven digits of every value; None when all are exact."""
        return self._values.digits

    @property
    def quantities(self) -> tuple[str, ...]:
        """The names of what was computed."""
        return tuple(self._axes)

    @property
    def v(self) -> NDArray[np.float64]:
        """The values, by state."""
        return cast(NDArray[np.float64], self._attribute("v"))

    def __getitem__(self, quantity: str) -> Any:
        """The nearest doubles, with NaN for unavailable actions. The array is read-only."""
        if quantity not in self._floats:
            floats = self._shaped(quantity, self._values.floats(self._known(quantity)), np.nan)
            if isinstance(floats, np.ndarray):
                floats.flags.writeable = False
            self._floats[quantity] = floats
        return self._floats[quantity]

    def fractions(self, quantity: str = "v") -> Any:
        """The exact values as an array of Fraction, with None for unavailable actions."""
        if self.digits is not None:
            raise DomainError(
                f"this answer has {self.digits} proven digits; "
                "ask for exact=True, or take bounds() in place of fractions()"
            )
        return self._exact(quantity, self._values.fractions(self._known(quantity)))

    def bounds(self, quantity: str = "v") -> tuple[Any, Any]:
        """Proven lower and upper bounds, shaped as by `fractions`. They are equal if exact."""
        lower, upper = self._values.bounds(self._known(quantity))
        return self._exact(quantity, lower), self._exact(quantity, upper)

    def __getstate__(self) -> dict[str, Any]:
        copies = {"_values": _CopiedValues(self._values, self.model), "_result": str(self)}
        return vars(self) | copies | {"_floats": {}}

    def __str__(self) -> str:
        if isinstance(self._result, str):
            return self._result
        return self._result.text(self.model._core).rstrip("\n")

    def __repr__(self) -> str:
        lines = str(self).split("\n")
        if len(lines) > _LONGEST_REPR:
            lines[30:-10] = [f"... {len(lines) - 40} more lines; print() shows them"]
        return "\n".join(lines)

    def _known(self, quantity: str) -> str:
        if quantity not in self._axes:
            raise InputError(
                f"{quantity!r} was not computed; name it in show, or choose from "
                + ", ".join(self._axes)
            )
        return quantity

    def _attribute(self, quantity: str) -> Any:
        try:
            return self[quantity]
        except InputError as error:
            raise AttributeError(str(error)) from None

    def _exact(self, quantity: str, ratios: list[tuple[int, int]]) -> Any:
        entries = np.fromiter(map(fraction, ratios), dtype=object, count=len(ratios))
        return self._shaped(quantity, entries, None)

    def _shaped(self, quantity: str, entries: NDArray[Any], elsewhere: object) -> Any:
        if self._axes[quantity] == 2:
            return self.model._by_pair(entries, elsewhere, entries.dtype.type)
        return entries if self._axes[quantity] == 1 else entries.item()


def _array(quantity: str, meaning: str) -> Any:
    return property(lambda self: self._attribute(quantity), doc=meaning)


class Solution(_Values):
    """True values, exact or to proven digits.

    Each quantity named in `show` is an attribute and an item that holds the nearest doubles.
    `fractions` and `bounds` give more.
    """

    q: NDArray[np.float64] = _array("q", "The action values, by state and action.")
    advantage: NDArray[np.float64] = _array("advantage", "q − v, by state and action.")
    occupancy: NDArray[np.float64] = _array("occupancy", "Discounted visits, by state.")
    J: float = _array("J", "The value under the start distribution.")
    gradient: NDArray[np.float64] = _array("gradient", "Of J, in the softmax logits.")
    natural_gradient: NDArray[np.float64] = _array("natural_gradient", "F⁺∇J, like gradient.")
    variance: NDArray[np.float64] = _array("variance", "Of the return, by state.")
    episode_length: NDArray[np.float64] = _array("episode_length", "Steps to the end, by state.")
    stationary: NDArray[np.float64] = _array("stationary", "Long-run shares, by state.")
    gain: NDArray[np.float64] = _array("gain", "Reward per step in the long run, by state.")
    bias: NDArray[np.float64] = _array("bias", "The differential values, by state.")

    @property
    def policy(self) -> NDArray[np.int64]:
        """One optimal policy: an action's index by state, and -1 in a terminal state."""
        return self._control().chosen_actions(self.model._core)

    @property
    def optimal_actions(self) -> NDArray[np.bool_]:
        """By state and action: q* = v*, or with proven digits, that this was not excluded."""
        return self.model._by_pair(self._control().optimal_pairs(), False, bool)

    @property
    def loss_bound(self) -> Fraction:
        """The most that `policy` loses against the optimum; 0 in an exact solution."""
        return fraction(self._control().loss_bound())

    def _control(self) -> _core.Values:
        if not self._values.has_control():
            raise AttributeError('this is a policy\'s evaluation; solve with policy="optimal"')
        return self._values


Status = Literal["iterate", "converged", "limit_reached", "stalled"]


class Iteration(_Values):
    """Where a textbook iteration stopped. `v` holds true values only if it converged."""

    def __init__(self, model: Model, result: _core.Iterated) -> None:
        super().__init__(model, result)
        bound, shares = result.error_bound(), result.policy(model._core)
        self.status = cast(Status, result.status())
        self.iterations: int = result.iterations()
        #: No entry of v is further from the truth; None if there are no true values.
        self.error_bound: Fraction | None = bound and fraction(bound)
        #: How many states each improvement changed.
        self.changes: list[int] = result.changes()
        #: Policy iteration's last policy, as probabilities by state and action.
        self.policy = None if shares is None else model._by_pair(shares, 0, float)
