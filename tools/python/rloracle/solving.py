"""True values: `solve`, `iterate` and `golden`. Options have the command line's names."""

import os
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._feedback import Feedback
from ._numbers import Number, numbers
from ._options import PolicyLike, model_arguments
from .model import ModelLike, PathLike, StartLike, as_model
from .solution import Iteration, Solution

Show: TypeAlias = str | Iterable[str]


def solve(
    model: ModelLike,
    *,
    gamma: "Number | None" = None,
    policy: PolicyLike | None = None,
    start: "StartLike | None" = None,
    horizon: int | None = None,
    average: bool = False,
    exact: bool = False,
    digits: int | None = None,
    show: Show | None = None,
    threads: int | None = None,
) -> Solution:
    """Computes true values, exactly or to proven digits.

    Args:
        model: A Model, a file, the name of a case, or a Gymnasium environment.
        gamma: The discount, by default the model's own. The float 0.99 means 99/100.
        policy: "uniform" (the default), "optimal", one of the model's policies, a file, action
            indices by state, probabilities by state and action, or a dict by label.
        start: The start distribution, as for `Model.with_start`.
        horizon: Cuts the episode after this many steps.
        average: Asks for reward per step in the long run, in place of a discount.
        exact: Demands fractions, however long.
        digits: Asks for this many proven digits. With neither, a modest answer is exact.
        show: The quantities; by default v, q and, given a start distribution, J.
        threads: The most threads to use.
    """
    model = as_model(model).with_start(start)
    question = dict(gamma=gamma, horizon=horizon, average=average, exact=exact, digits=digits)
    given = model_arguments(model, {"policy": policy}, **question, show=show, threads=threads)
    return Solution(model, _core.solve(given, model._core))


def golden(
    model: ModelLike,
    out: PathLike,
    *,
    gamma: "Number | None" = None,
    policy: PolicyLike | None = None,
    start: "StartLike | None" = None,
    horizon: int | None = None,
    average: bool = False,
    exact: bool = False,
    digits: int | None = None,
    show: Show | None = None,
    threads: int | None = None,
) -> None:
    """Writes true values to the file `out`, which `verify` proves. The options are `solve`'s."""
    model = as_model(model).with_start(start)
    question = dict(gamma=gamma, horizon=horizon, average=average, exact=exact, digits=digits)
    start_file = start if isinstance(start, str | os.PathLike) else None  # never to be overwritten
    given = model_arguments(
        model, {"policy": policy}, **question, show=show, threads=threads, start=start_file, out=out
    )
    _core.golden(given, model._core)


def iterate(
    model: ModelLike,
    *,
    gamma: "Number | None" = None,
    policy: PolicyLike | None = None,
    steps: int | None = None,
    in_place: bool = False,
    initial: "Number | PathLike | ArrayLike | None" = None,
    improve: bool = False,
    exact: bool = False,
    digits: int | None = None,
    limit: int | None = None,
    threads: int | None = None,
) -> Iteration:
    """Runs policy evaluation, value iteration (policy="optimal") or policy iteration.

    Args:
        steps: Gives the iterate after this many sweeps or improvements, in place of the limit.
        in_place: Lets each update see the earlier ones of its sweep.
        initial: The values to start from: a number, an array by state, or a file.
        improve: Runs policy iteration from `policy`, in place of sweeps.
        limit: Gives up after this many iterations, with a warning and that `status`.

    The other options are `solve`'s.
    """
    model = as_model(model)
    is_table = np.ndim(initial) > 0  # type: ignore[arg-type]
    given = model_arguments(
        model,
        {"policy": policy},
        **dict(gamma=gamma, exact=exact, digits=digits, threads=threads),
        **dict(steps=steps, in_place=in_place, improve=improve, limit=limit),
        initial=None if is_table else initial,
    )
    if is_table:
        given.set_initial(numbers(model._by_state(initial, "initial")))
    result = Iteration(model, _core.iterate(given, model._core))
    if result.status in ("limit_reached", "stalled"):
        Feedback.notice(str(result).partition("\n")[0])
    return result
