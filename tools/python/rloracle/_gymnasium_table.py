"""Reads the table that Gymnasium's toy-text environments keep in `P`."""

import hashlib
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from ._layouts import PairRows
from ._numbers import as_array, indices
from .errors import InputError

# These leave observations, actions, rewards and termination alone.
_PLAIN_WRAPPERS = {
    "HumanRendering",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "TimeLimit",
}


@dataclass
class GymnasiumTable:
    name: str
    source: str
    rows: PairRows
    start: Any
    time_limit: int | None


def _time_limit(env: Any) -> int | None:
    limits = []
    while env is not env.unwrapped:
        kind = type(env).__name__
        if kind not in _PLAIN_WRAPPERS:
            raise InputError(
                f"the wrapper {kind} may change what the table says; "
                "for the table itself, give env.unwrapped"
            )
        if kind == "TimeLimit":
            limits.append(int(env._max_episode_steps))
        env = env.env
    return min(limits, default=None)


def _entries(table: Any) -> Any:
    return table.items() if hasattr(table, "items") else enumerate(table)


def _column(values: tuple[Any, ...], name: str) -> Any:
    """Beside float32 entries, a plain 1 or 0.5 is float32 too; other mixtures go one by one."""
    array = as_array(values, name)
    if array.dtype == np.float64 and any(isinstance(value, np.float32) for value in values):
        narrow = array.astype(np.float32)
        return narrow if np.array_equal(narrow, array) else np.array(values, dtype=object)
    return array


def _rows(bare: Any) -> PairRows:
    pairs = [
        (state, action, outcomes)
        for state, by_action in _entries(bare.P)
        for action, outcomes in _entries(by_action)
    ]
    outcomes = [outcome for _, _, listed in pairs for outcome in listed]
    if not outcomes or any(len(outcome) != 4 for outcome in outcomes):
        raise InputError("P[state][action] must list (probability, next state, reward, terminated)")
    probabilities, next_states, rewards, terminated = zip(*outcomes, strict=True)
    # A Discrete space need not begin at 0. Indices count from its start, as in RecordLog.
    first_state = int(getattr(bare.observation_space, "start", 0))
    first_action = int(getattr(bare.action_space, "start", 0))
    return PairRows(
        (int(bare.observation_space.n), int(bare.action_space.n)),
        indices([pair[0] for pair in pairs], "the states of P") - first_state,
        indices([pair[1] for pair in pairs], "the actions of P") - first_action,
        np.cumsum([0, *(len(pair[2]) for pair in pairs)]),
        indices(next_states, "the next states of P") - first_state,
        _column(probabilities, "the probabilities of P"),
        _column(rewards, "the rewards of P"),
        True,
        np.array(terminated, dtype=bool),
    )


def _digest(rows: PairRows) -> str:
    columns = (rows.states, rows.actions, rows.first_outcome, rows.next_states)
    listed = [column.tolist() for column in (*columns, rows.probabilities, rows.rewards)]
    return hashlib.sha256(repr([*listed, rows.terminated.tolist()]).encode()).hexdigest()[:16]


def read_table(env: Any) -> GymnasiumTable:
    bare = env.unwrapped
    name = bare.spec.id if getattr(bare, "spec", None) else type(bare).__name__
    spaces = (getattr(bare, "observation_space", None), getattr(bare, "action_space", None))
    if not hasattr(bare, "P") or not all(hasattr(space, "n") for space in spaces):
        raise InputError(f"{name} has no table P over Discrete spaces; give its rows or arrays")
    if getattr(bare, "fickle_passenger", False):
        raise InputError(
            f"{name} with a fickle passenger makes transitions that are not in its table; "
            "make it with fickle_passenger=False"
        )
    limit = _time_limit(env)
    rows = _rows(bare)
    options = bare.spec.kwargs if getattr(bare, "spec", None) else {}
    facts = [f"Gymnasium {version('gymnasium')}", name]
    facts += [f"{key}={value!r}" for key, value in options.items() if key != "render_mode"]
    facts += [f"table {_digest(rows)}"]
    start = getattr(bare, "initial_state_distrib", None)
    return GymnasiumTable(name, ", ".join(facts), rows, start, limit)
