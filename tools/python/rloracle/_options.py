"""Turns keyword arguments into the command line's options, which the extension reads."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._numbers import as_array, indices, numbers, text
from .errors import InputError
from .model import Model, PathLike

PolicyLike: TypeAlias = PathLike | Mapping[Any, Any] | Sequence[Any] | ArrayLike


def _option_text(value: object) -> str:
    if hasattr(value, "__array__"):
        value = np.asarray(value)[()]
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype in (float, int):
        return ",".join(map(str, value.tolist()))  # as below, but many times as fast
    if isinstance(value, Iterable) and not isinstance(value, str):
        entries = list(value)
        in_rows = any(np.ndim(entry) for entry in entries[:1])
        return (";" if in_rows else ",").join(map(_option_text, entries))
    return text(value)


def option_name(keyword: str) -> str:
    return "--" + keyword.rstrip("_").replace("_", "-")


def arguments(positional: Mapping[str, list[str]], **options: Any) -> _core.Arguments:
    """`step_size=0.5` is --step-size 0.5, True is a flag, and None and False are left out."""
    given, command = dict(positional), options.pop("command", "")
    if named := options.pop("convention", None):
        given["--convention"] = [named] if isinstance(named, str) else list(named)
    for name, value in options.items():
        if value is not None and value is not False and value is not np.False_:
            given[option_name(name)] = [_option_text(value)]
    result = _core.Arguments(given)
    result.command = command
    return result


def model_arguments(
    model: Model, policies: Mapping[str, PolicyLike | None], **options: object
) -> _core.Arguments:
    """The same for a command on a model, with policies in any form, by option."""
    named = {
        name: given for name, given in policies.items() if isinstance(given, str | os.PathLike)
    }
    result = arguments({"MODEL": [model._origin]}, **named, **options)
    for name, given in policies.items():
        if given is not None and name not in named:
            result.set_policy(option_name(name), core_policy(model, given))
    return result


def _dict_policy(model: Model, policy: Mapping[Any, Any]) -> _core.Policy:
    entries = [
        (state, action, share)
        for state, choice in policy.items()
        if choice is not None
        for action, share in (choice if isinstance(choice, Mapping) else {choice: 1}).items()
    ]
    return model._core.policy(
        model._state_indices(entry[0] for entry in entries),
        model._action_indices(entry[1] for entry in entries),
        [text(entry[2]) for entry in entries],
    )


def core_policy(model: Model, policy: object) -> _core.Policy:
    """From a dict by label, action indices by state, or probabilities by state and action."""
    if isinstance(policy, Mapping):
        return _dict_policy(model, policy)
    table = as_array(policy, "policy")
    states, actions = model.shape
    if table.shape == (states,) and table.dtype.kind in "OU":
        if any(isinstance(entry, str) for entry in table):
            return _dict_policy(model, dict(zip(model.states, table.tolist(), strict=True)))
        table = as_array([-1 if entry is None else entry for entry in table], "policy")
    if table.shape == (states,):
        return model._core.policy(np.arange(states), indices(table, "policy"), np.ones(states))
    if table.shape != model.shape:
        raise InputError(
            f"policy has the shape {table.shape}; expected (states,) = ({states},) for actions, "
            f"or (states, actions) = {model.shape} for probabilities"
        )
    cells = np.divmod(np.arange(table.size), actions)
    return model._core.policy(*cells, numbers(table))
